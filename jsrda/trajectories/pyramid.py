"""The buffers for one frame size, and the per-pixel stages that fill them."""

from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from jsrda.lanes import LANES, aligned
from jsrda.trajectories.corners import score_corners
from jsrda.trajectories.flow import dense_flow
from jsrda.trajectories.planes import STRIDE, lay_out, level_view
from jsrda.trajectories.refinement import COEFFICIENTS, SCRATCH_ROWS
from jsrda.trajectories.resampling import plan_resampling
from jsrda.trajectories.tiles import LEAST_TILED_SIDE, TILE_ROWS, TILED_LEVELS


@lru_cache(maxsize=8)
def _plan(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    return plan_resampling(lay_out(width, height)[0])


class Images:
    """A frame's 8-bit pyramid: one `buffer`, and a (height, width) view of each level."""

    def __init__(self, levels: np.ndarray, buffer: np.ndarray) -> None:
        self.buffer = buffer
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
        self._earlier, self._later, self._warped = aligned(np.zeros, (3, COEFFICIENTS * self._size))
        flags = np.zeros(self._size // (LANES * TILE_ROWS), np.int64)
        self._workspace = (self.levels, *_plan(width, height), flags, *self.new_flows(1), self.scratch)
        self._started, self._tiled_levels = False, TILED_LEVELS * (min(width, height) >= LEAST_TILED_SIDE)

    def new_images(self, count: int) -> list[Images]:
        return [Images(self.levels, buffer) for buffer in aligned(np.zeros, (count, self._size), np.uint8)]

    def new_flows(self, count: int) -> list[np.ndarray]:
        """In one allocation, which is large enough for huge pages: small ones cost a short clip a tenth more time."""
        return list(aligned(np.zeros, (count, 2 * self._size)))

    def flow_to_next(self, images: Images, flow: np.ndarray) -> None:
        """Take the next frame, and write the flow that leads to it (nothing for the first)."""
        self._earlier, self._later = self._later, self._earlier
        dense_flow(images.buffer, self._earlier, self._later, flow, *self._workspace, self._started, self._tiled_levels)
        self._started = True

    def flow_to_warped(self, images: Images, flow: np.ndarray) -> None:
        """The flow of the latest pair again, with `images` in place of its later frame."""
        dense_flow(images.buffer, self._earlier, self._warped, flow, *self._workspace, True, self._tiled_levels)

    def score(self, images: Images) -> None:
        score_corners(images.buffer, self.levels, self.scores, self.best_scores, self.scratch)
