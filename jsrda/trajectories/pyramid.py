"""The buffers for one frame size, and the per-pixel stages that fill them."""

from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from jsrda.lanes import aligned
from jsrda.trajectories.corners import score_corners
from jsrda.trajectories.flow import COEFFICIENTS, SCRATCH_ROWS, dense_flow
from jsrda.trajectories.planes import STRIDE, lay_out, level_view
from jsrda.trajectories.resampling import plan_resampling


@lru_cache(maxsize=8)
def _plan(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    return plan_resampling(lay_out(width, height)[0])


class Images:
    """A frame's 8-bit pyramid: one `buffer`, and a (height, width) view of each level."""

    def __init__(self, levels: np.ndarray, size: int) -> None:
        self.buffer = aligned(np.zeros, size, np.uint8)
        self.views = [level_view(self.buffer, level)[:, 0] for level in levels]

    def fill_from_finest(self) -> None:
        for finer, coarser in pairwise(self.views):
            cv2.resize(finer, coarser.shape[::-1], coarser, interpolation=cv2.INTER_LINEAR)


class Pyramid:
    """Holds the latest frame's polynomial expansion and corner scores."""

    def __init__(self, width: int, height: int) -> None:
        self.levels, self._size, self.cells = lay_out(width, height)
        self.scratch = aligned(np.zeros, SCRATCH_ROWS * int(self.levels[0, STRIDE]))
        self.scores, self.best_scores = aligned(np.zeros, self._size), np.zeros(len(self.levels), np.float32)
        self._earlier, self._later, self._warped = (aligned(np.zeros, COEFFICIENTS * self._size) for _ in range(3))
        self._workspace = (self.levels, *_plan(width, height), self.new_flow(), self.scratch)
        self._started = False

    def new_images(self) -> Images:
        return Images(self.levels, self._size)

    def new_flow(self) -> np.ndarray:
        return aligned(np.zeros, 2 * self._size)

    def flow_to_next(self, images: Images, flow: np.ndarray) -> None:
        """Take the next frame, and write the flow that leads to it (nothing for the first)."""
        self._earlier, self._later = self._later, self._earlier
        dense_flow(images.buffer, self._earlier, self._later, flow, *self._workspace, self._started)
        self._started = True

    def flow_to_warped(self, images: Images, flow: np.ndarray) -> None:
        """The flow of the latest pair again, with `images` in place of its later frame."""
        dense_flow(images.buffer, self._earlier, self._warped, flow, *self._workspace, True)

    def score(self, images: Images) -> None:
        score_corners(images.buffer, self.levels, self.scores, self.best_scores, self.scratch)
