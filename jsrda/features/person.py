"""Where a tracked person is in each frame."""

import numpy as np

from jsrda.video.mot import Track

LONGEST_GAP = 2.0  # seconds without a box that are bridged; in a longer gap the person is away
_JITTER = 0.3  # seconds over which boxes are averaged
_POSTURE = 10.0  # seconds within which somebody who crouches or sits is taken to keep their full size


class Person:
    """`frames` are those in which they are there. Each has a steadied box, and the person's full size in pixels."""

    def __init__(self, track: Track, fps: float) -> None:
        self.number, self.first, self.last = track.person, int(track.frames[0]), int(track.frames[-1])
        breaks = np.flatnonzero(np.diff(track.frames) > 1 + LONGEST_GAP * fps) + 1
        visits = map(_visit, np.split(track.frames, breaks), np.split(track.boxes, breaks), [fps] * (len(breaks) + 1))
        self.frames, self.boxes, self.sizes = map(np.concatenate, zip(*visits, strict=True))
        self.size = float(np.median(self.sizes))

    def nearest(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of these, a place in `frames`, and whether the person is there just then."""
        places = np.minimum(np.searchsorted(self.frames, frames), len(self.frames) - 1)
        return places, self.frames[places] == frames

    def boxes_in(self, first: int, last: int) -> np.ndarray:
        return self.boxes[slice(*np.searchsorted(self.frames, [first, last + 1]))]


def _visit(frames: np.ndarray, boxes: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    every = np.arange(frames[0], frames[-1] + 1)
    boxes = np.column_stack([np.interp(every, frames, side) for side in boxes.T])
    boxes = uniform_filter1d(boxes, 2 * round(_JITTER * fps / 2) + 1, axis=0, mode="nearest")
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    return every, boxes, maximum_filter1d(sizes, 2 * round(_POSTURE * fps / 2) + 1, mode="nearest")
