"""Whether and how the camera moved between two frames, and the later frame with that motion undone."""

from typing import Any

import numpy as np

from jsrda.lanes import VECTOR, apply, kernel, select, steps, traced
from jsrda.trajectories.constants import CORNER_QUALITY
from jsrda.trajectories.corners import is_boxed, strongest_corners
from jsrda.trajectories.homography import fit_homography
from jsrda.trajectories.planes import HEIGHT, ORIGIN, STRIDE, WIDTH, Plane, columns_from
from jsrda.trajectories.resampling import sample

_RIM = 5
_SUBPIXELS = 32
_PROBES = 32
# A box carried past the lens leaves about 20% of the probes still; a pan over a plain wall, under 5%.
_STILL_SHARE = 0.12
_STILL_SPREAD = 0.6


@kernel
def looks_still(
    flow: np.ndarray, scores: np.ndarray, level: np.ndarray, best: np.ndarray, boxes: np.ndarray, threshold: float
) -> bool:
    """Whether enough textured points of a coarse grid stand still, and lie all over the frame.

    A minority is enough, since a person may fill the picture. The spread tells a still background from the centre of
    a zoom, and from a person whom the camera follows.
    """
    moments = np.zeros((2, 5), np.int64)  # of all textured points, then the still ones: count, Σx, Σy, Σx², Σy²
    for row in range(_PROBES):
        y = _RIM + (level[HEIGHT] - 2 * _RIM) * (2 * row + 1) // (2 * _PROBES)
        start = level[ORIGIN] + y * level[STRIDE]
        for column in range(_PROBES):
            x = _RIM + (level[WIDTH] - 2 * _RIM) * (2 * column + 1) // (2 * _PROBES)
            textured = (scores[start + x] > CORNER_QUALITY * best[0]) & (not is_boxed(x, y, boxes))
            u, v = flow[2 * start + x], flow[2 * start + level[STRIDE] + x]
            still = textured & (u * u + v * v < threshold * threshold)
            for index, term in enumerate((1, x, y, x * x, y * y)):
                moments[0, index] += textured * term
                moments[1, index] += still * term
    if moments[1, 0] <= _STILL_SHARE * moments[0, 0]:
        return False
    for axis in 1, 2:
        overall = moments[0, axis + 2] / moments[0, 0] - (moments[0, axis] / moments[0, 0]) ** 2
        of_still = moments[1, axis + 2] / moments[1, 0] - (moments[1, axis] / moments[1, 0]) ** 2
        if of_still < _STILL_SPREAD**2 * overall:
            return False
    return True


@kernel
def _match_by_flow(corners: np.ndarray, flow: np.ndarray, level: np.ndarray) -> np.ndarray:
    matches = np.empty((4, len(corners)))
    for index in range(len(corners)):
        x, y = corners[index, 0], corners[index, 1]
        place = 2 * (level[ORIGIN] + y * level[STRIDE]) + x
        matches[0, index], matches[1, index] = x, y
        matches[2, index], matches[3, index] = x + flow[place], y + flow[place + level[STRIDE]]
    return matches


def estimate_motion(
    flow: np.ndarray, scores: np.ndarray, level: np.ndarray, best: np.ndarray, boxes: np.ndarray
) -> np.ndarray | None:
    """The homography that most of the earlier frame's corners follow, or None if too few agree."""
    matches = _match_by_flow(strongest_corners(scores, level, best, boxes), flow, level)
    homography = np.empty((3, 3))
    return homography if fit_homography(matches, float(level[WIDTH]), homography) else None


@traced
def _warp(earlier_buffer: Any, later_buffer: Any, level: Any, homography: Any, output: Any) -> None:
    earlier, later, warped = (Plane(buffer, level) for buffer in (earlier_buffer, later_buffer, output))
    entries = [[homography.item(3 * row + column) for column in range(3)] for row in range(3)]
    for y in steps(0, later.height):
        for x in later.blocks():
            columns, row = columns_from(x), y.to(VECTOR)
            to_x, to_y, depth = (columns * a + (row * b + c) for a, b, c in entries)
            to_x, to_y = to_x / depth, to_y / depth
            inside = (to_x > _RIM) & (to_x < later.width - _RIM - 1) & (to_y > _RIM) & (to_y < later.height - _RIM - 1)
            shift_x, shift_y = (
                apply("rint", shift * _SUBPIXELS) * (1 / _SUBPIXELS) for shift in (to_x - columns, to_y - row)
            )
            (grey,) = sample(later, x, y, shift_x, shift_y, inside)
            warped.row(y)[x] = select(inside, grey + 0.5, earlier.row(y)[x])


@kernel
def warp_back(
    earlier: np.ndarray, later: np.ndarray, level: np.ndarray, homography: np.ndarray, warped: np.ndarray
) -> None:
    """warped(p) = later(homography·p), or earlier(p) where that falls on the rim or outside."""
    _warp(earlier, later, level, homography, warped)
