"""A clip's frames as a person should see them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from jsrda.video import Damaged, frame_times, open_video
from jsrda.video.grey import luminance


class Footage:
    """Of a damaged recording, the frames that decode."""

    def __init__(self, path: Path, fps: float | None) -> None:
        self.path, self._given_fps = path, fps
        self.fps = open_video(path, fps=fps).fps
        self.damage: str | None = None  # known once `frames` has ended

    def times(self) -> np.ndarray:
        return frame_times(self.path, self._given_fps)

    def frames(self) -> Iterator[np.ndarray]:
        """RGB uint8. Pictures of 8 bits stay as they are; a sensor's values get the grey mapping."""
        greys = open_video(self.path, fps=self._given_fps).frames()  # it decodes nothing until it is asked
        try:
            for picture, _, _ in open_video(self.path, fps=self._given_fps).pictures():
                if picture.dtype != np.uint8:
                    picture = _as_bright_as(next(greys), picture)
                yield cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if picture.ndim == 2 else cv2.COLOR_BGR2RGB)
        except Damaged as error:
            self.damage = str(error)

    def is_damaged(self) -> bool:
        for _ in self.frames():
            pass
        return self.damage is not None


def _as_bright_as(grey: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """uint8, with the picture's hues if it has any."""
    if picture.ndim == 2:
        return grey
    with np.errstate(all="ignore"):
        values = picture.astype(np.float32)
        hues = np.nan_to_num(values / luminance(values)[..., None], nan=1, posinf=1, neginf=1)
        return np.clip(np.rint(hues * grey[..., None]), 0, 255).astype(np.uint8)
