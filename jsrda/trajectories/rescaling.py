"""The change from a clip's own pixels to those in which it is tracked."""

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.trajectories.constants import PATCH
from jsrda.trajectories.settings import TrajectorySettings

MOST_PIXELS = 4096 * 2304
LONGEST_SIDE = 8192


class Rescaling:
    """`size` is the original (width, height), and `zoom` the factor for each. Pixel centres map to pixel centres."""

    def __init__(self, width: int, height: int, settings: TrajectorySettings) -> None:
        short = max(min(width, height), 1)
        factor = settings.tracked_side(short) / short
        self.width, self.height = round(width * factor), round(height * factor)
        sizes = f"{width}×{height}" + (f" (rescaled to {self.width}×{self.height})" if factor != 1 else "")
        if min(self.width, self.height) < PATCH:
            raise InputError(f"frames of {sizes} are too small: tracking needs {PATCH} pixels a side (see min_side)")
        if self.width * self.height > MOST_PIXELS or max(self.width, self.height) > LONGEST_SIDE:
            raise InputError(
                f"frames of {sizes} are too large to track: the limits are {MOST_PIXELS:,} pixels "
                f"and {LONGEST_SIDE} a side (see min_side and max_side)"
            )
        self.size = np.array([width, height], float)
        self.zoom = np.array([self.width, self.height]) / self.size
        self._shape = height, width
        self._interpolation = cv2.INTER_CUBIC if factor > 1 else cv2.INTER_AREA
        self._matrix = np.diag([*self.zoom, 1])
        self._matrix[:2, 2] = (self.zoom - 1) / 2

    def frame(self, frame: np.ndarray, number: int, output: np.ndarray) -> None:
        """Takes the frame as it is, or as `reduced` gave it."""
        if frame.shape not in (self._shape, output.shape) or frame.dtype != np.uint8:
            raise InputError(f"frame {number} is {frame.dtype} of shape {frame.shape}, not uint8 of {self._shape}")
        cv2.resize(frame, (self.width, self.height), output, interpolation=self._interpolation)

    def reduced(self, frame: np.ndarray) -> np.ndarray:
        """The frame at its own size or the tracked one, whichever is smaller."""
        if self._interpolation == cv2.INTER_CUBIC or frame.shape == (self.height, self.width):
            return frame
        return cv2.resize(frame, (self.width, self.height), interpolation=self._interpolation)

    def adopted(self, frame: np.ndarray) -> np.ndarray:
        """The same for a frame that another rescaling may have reduced."""
        return frame if frame.shape == self._shape else cv2.resize(frame, (self.width, self.height))

    def boxes(self, boxes: np.ndarray, number: int) -> np.ndarray:
        boxes = np.asarray(boxes, float)
        if boxes.size and (boxes.shape[1:] != (4,) or not np.isfinite(boxes).all()):
            raise InputError(f"the boxes of frame {number} must be rows of 4 numbers: left, top, right, bottom")
        return np.ascontiguousarray((boxes.reshape(-1, 2) * self.zoom + self._matrix[:2, 2]).reshape(-1, 4))

    def homography(self, homography: np.ndarray, number: int) -> np.ndarray:
        homography = np.asarray(homography, float)
        if homography.shape != (3, 3) or not np.isfinite(homography).all():
            raise InputError(f"the homography that leads to frame {number} must be 3×3 finite numbers")
        return self._matrix @ homography @ np.linalg.inv(self._matrix)
