"""Where tracked people are in each frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from jsrda.report.captions import Colour
from jsrda.video.mot import Track

LONGEST_GAP = 1.0  # seconds between two boxes, over which the first is held: a tracker may skip frames


class People:
    def __init__(self, tracks: Sequence[Track], times: np.ndarray) -> None:
        self._tracks, self._times = tracks, times
        self._firsts, self._lasts = np.array([track.frames[[0, -1]] for track in tracks]).T

    def at(self, frame: int) -> dict[int, np.ndarray]:
        """Each person's left, top, right and bottom."""
        boxes = {}
        for number in np.flatnonzero((self._firsts <= frame) & (frame <= self._lasts)).tolist():
            person, frames, own = self._tracks[number]
            latest = np.searchsorted(frames, frame, "right") - 1
            between = self._times.take(frames[latest : latest + 2], mode="clip")
            if frames[latest] == frame or np.ptp(between) <= LONGEST_GAP:
                boxes[person] = own[latest]
        return boxes


def outline(picture: np.ndarray, box: np.ndarray, colour: Colour, thickness: int) -> None:
    left, top, right, bottom = np.rint(box).clip(-thickness, max(picture.shape) + thickness).astype(int).tolist()
    cv2.rectangle(picture, (left, top), (right, bottom), colour, thickness)
