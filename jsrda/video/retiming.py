"""Frames at any times → frames at a steady rate."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

# Rates this close give the same labels, and frames that are left alone stay sharp.
_TOLERANCE = 0.1
# After a longer pause, as a motion-triggered recorder makes, there is no telling what happened in between.
LONGEST_GAP = 1.1  # seconds
_BLENDED_STEPS = 0.7  # frames closer than this barely differ, so a blend shows no double image
_SMALLEST_FLOW_SIDE = 32


def steps_between(seconds: float, fps: float) -> float:
    """How many frames at `fps` an interval is worth."""
    steps = seconds * fps
    return 1.0 if abs(steps - 1) <= _TOLERANCE or seconds > max(LONGEST_GAP, 4 / fps) else steps


def retimed(frames: Iterable[tuple[np.ndarray, float]], fps: float) -> Iterator[tuple[np.ndarray, float]]:
    """From (uint8 frame, seconds) to (frame, position among the given frames). Footage at this rate passes as it is."""
    stream = iter(frames)
    if (first := next(stream, None)) is None:
        return
    earlier, since = first
    yield earlier, 0.0
    due = 1.0  # steps from `earlier` to the next frame that is wanted
    for position, (later, time) in enumerate(stream):
        # Live footage may change its scale, and there is nothing between frames of two sizes.
        steps = steps_between(time - since, fps) if later.shape == earlier.shape else 1
        between = _Between(earlier, later, follow_motion=steps > _BLENDED_STEPS)
        if steps == 1:  # back in step with the footage
            due = 1.0
        # Timestamps are rounded, so a frame that is nearly due is taken as it is.
        while due < steps - _TOLERANCE / 2:
            yield between.at(due / steps), position + due / steps
            due += 1
        if due <= steps + _TOLERANCE / 2:
            yield later, position + 1.0
            due += 1
        earlier, since, due = later, time, due - steps


class _Between:
    """Pictures between two frames. A plain blend would fade a limb out in one place and in at another."""

    def __init__(self, earlier: np.ndarray, later: np.ndarray, follow_motion: bool) -> None:
        self._earlier, self._later = earlier, later
        self._follow_motion = follow_motion and min(earlier.shape) >= _SMALLEST_FLOW_SIDE
        self._flow: np.ndarray | None = None

    def at(self, share: float) -> np.ndarray:
        earlier, later = self._earlier, self._later
        if self._follow_motion:
            earlier, later = self._moved(earlier, -share), self._moved(later, 1 - share)
        return cv2.addWeighted(earlier, 1 - share, later, share, 0)

    def _moved(self, frame: np.ndarray, share: float) -> np.ndarray:
        if self._flow is None:
            # Not the tracker's flow, which loses a limb that crosses half its own length between two frames.
            search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
            search.setFinestScale(0 if min(frame.shape) < 96 else 1)
            self._flow = search.calc(self._earlier, self._later, None)  # type: ignore[call-overload]
        flags = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP
        return cv2.remap(frame, self._flow * np.float32(share), None, flags, borderMode=cv2.BORDER_REPLICATE)


def stretch(frames: list[np.ndarray], count: int) -> Iterator[np.ndarray]:
    """Blend neighbours in time. Repeating frames instead would make the motion stop and start."""
    for time in np.linspace(0, len(frames) - 1, count):
        before, weight = int(time), time % 1
        yield cv2.addWeighted(frames[before], 1 - weight, frames[min(before + 1, len(frames) - 1)], weight, 0)
