"""What the network sees of one tracked person: for each span a crop that stands still, and holds all their boxes."""

from collections.abc import Iterator

import cv2
import numpy as np

from jsrda.features.base import Blocks
from jsrda.features.network.footage import Excerpt
from jsrda.features.network.recording import ViewedRecording
from jsrda.features.network.viewer import Viewer
from jsrda.features.person import Person
from jsrda.video import TimedFrame
from jsrda.video.mot import Track

_MARGIN = 0.05  # of the person's size, on each side
_NARROWEST = 0.75  # width over height


class ViewedPerson(ViewedRecording):
    def __init__(self, viewer: Viewer, excerpt: Excerpt, track: Track) -> None:
        super().__init__(viewer, excerpt)
        self.person = Person(track, self.fps)
        self._shrink = min(1, self._sampling.side / self.person.size)
        self._area = self._crop = self._around(self.person.boxes)

    def span(self, first: int, last: int) -> Blocks:
        self._crop = self._around(self.person.boxes_in(first, last))
        return super().span(first, last)

    def _around(self, boxes: np.ndarray) -> np.ndarray:
        """Two corners, (x, y) each."""
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        extent = np.maximum(
            high - low + 2 * _MARGIN * self.person.size, [_NARROWEST * self.person.size, self.person.size]
        )
        return np.maximum([(low + high - extent) / 2, (low + high + extent) / 2], 0).round()

    def _frames(self) -> Iterator[TimedFrame]:
        """Only where the person ever is, and no finer than the network can see."""
        for frame in super()._frames():
            area = _cropped(frame.pixels, self._area)
            size = [max(1, round(side * self._shrink)) for side in area.shape[1::-1]]
            yield frame._replace(pixels=cv2.resize(area, size, interpolation=cv2.INTER_AREA))

    def _to_hold(self, picture: np.ndarray) -> np.ndarray:
        return picture

    def _resized(self, picture: np.ndarray) -> np.ndarray:
        return super()._resized(_cropped(picture, (self._crop - self._area[0]) * self._shrink))


def _cropped(picture: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """At least a pixel."""
    left, top = np.clip(corners[0], 0, np.array(picture.shape[1::-1]) - 1).astype(int)
    right, bottom = np.maximum(corners[1], [left + 1, top + 1]).astype(int)
    return picture[top:bottom, left:right]
