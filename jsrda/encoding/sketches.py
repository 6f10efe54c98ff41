"""Sketches: short 8-bit stand-ins for rows and words, which are never much farther apart than those are.

A sketch holds a point's coordinates on some orthonormal axes, and its distance from the space that they span. That
brings no two points farther apart. Rounding then moves each by a known error.
"""

import math
from typing import NamedTuple

import numpy as np

from jsrda.encoding.products import product, widened
from jsrda.encoding.scores import ROW_TYPE, TILE_ROWS, WORD_OFFSET
from jsrda.kernels import cached_kernel
from jsrda.lanes import aligned, round_up

# Covers the float32 rounding of a sum of products, relative to the squared lengths that it is computed from.
SLACK = 1e-5
WIDTHS = (64, 96, 128, 160, 192)
# Axes that hold less of the words' variance leave too many words to be measured in full.
VARIANCE_SHARE = 0.91
FEWEST_WORDS = 512  # fewer take less time to score in full than a row takes to project
_AXIS_WORDS = 1000  # the axes are learned from so many


class Space(NamedTuple):
    """Where sketches lie. It decides how fast a search is, and never what an exact one finds."""

    centre: np.ndarray  # (padded d,)
    axes: np.ndarray | None  # (padded d, width), whose last column is zero; None to keep every column
    sketch_centre: np.ndarray  # subtracted before rounding
    width: int  # of a sketch, without padding


class Sketches(NamedTuple):
    """Each is about step·levels. Zeros follow, up to whole tiles."""

    levels: np.ndarray  # (padded n, width), integers up to ±127
    steps: np.ndarray
    offsets: np.ndarray  # what WORD_OFFSET adds to a product with the levels
    norms: np.ndarray  # squared lengths
    errors: np.ndarray  # how far rounding has moved each, at most


def whole_space(words: np.ndarray, width: int) -> Space:
    """For padded words of `width` columns."""
    centre = words.mean(axis=0)
    return Space(centre, None, centre, width)


def principal_space(words: np.ndarray, columns: int) -> Space:
    """The narrowest that suits these padded words, and so any others of their kind."""
    whole = whole_space(words, columns)
    widths = [width for width in WIDTHS if 2 * width <= columns]
    if len(words) < FEWEST_WORDS or not widths:
        return whole
    centred = words[:: -(-len(words) // _AXIS_WORDS)].astype(np.float64) - whole.centre
    # A step of subspace iteration is enough for axes that need not be the best, and far quicker than `eigh`.
    axes = centred[np.linspace(0, len(centred) - 1, widths[-1]).astype(int)].T
    scatter = centred.T @ centred
    axes = np.linalg.qr(scatter @ (scatter @ axes))[0]
    held = np.cumsum((axes * (scatter @ axes)).sum(axis=0))
    width = next((width for width in widths if held[width - 2] > VARIANCE_SHARE * scatter.trace()), None)
    if width is None:
        return whole
    # A rotation evens out the coordinates' sizes, so that they are rounded more finely.
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((width - 1, width - 1)))[0]
    sketch_centre = np.zeros(width, np.float32)
    sketch_centre[-1] = math.sqrt(max(scatter.trace() - held[width - 2], 0) / len(centred))
    return Space(whole.centre, widened(axes[:, : width - 1] @ rotation), sketch_centre, width)


def sketched(space: Space, points: np.ndarray) -> tuple[Sketches, Sketches]:
    """The sketches of padded points in this space, and those that keep every column."""
    whole = _rounded(points, space.centre)
    if space.axes is None:
        return whole, whole
    centred = points - space.centre
    projected, errors = product(centred, space.axes), np.empty(len(points), np.float32)
    _append_remainders(centred, projected, errors)
    short = _rounded(projected, space.sketch_centre)
    short.errors[: len(points)] += errors
    return short, whole


def warm_up() -> None:
    """Compile the kernels that only a large codebook reaches."""
    point = np.zeros((1, WIDTHS[0]), np.float32)
    sketched(Space(point[0], widened(np.zeros((WIDTHS[0], WIDTHS[0]))), point[0], WIDTHS[0]), point)


def _rounded(points: np.ndarray, centre: np.ndarray) -> Sketches:
    count = round_up(len(points), TILE_ROWS)
    sketches = Sketches(aligned(np.zeros, (count, len(centre)), ROW_TYPE), *np.zeros((4, count), np.float32))
    _round(points, centre, *sketches)
    return sketches


@cached_kernel(fastmath=True, error_model="numpy")
def _append_remainders(centred: np.ndarray, projected: np.ndarray, errors: np.ndarray) -> None:
    """Each point's distance from the axes' span, by Pythagoras, which is inexact where that distance is small."""
    for row in range(len(centred)):
        whole = within = np.float32(0)
        for column in range(centred.shape[1]):
            whole += centred[row, column] * centred[row, column]
        for column in range(projected.shape[1]):
            within += projected[row, column] * projected[row, column]
        projected[row, -1] = remainder = np.sqrt(max(whole - within, np.float32(0)))
        errors[row] = SLACK * whole / max(remainder, math.sqrt(SLACK * whole), 1e-30) + SLACK * math.sqrt(whole)


@cached_kernel(fastmath=True, error_model="numpy")
def _round(
    points: np.ndarray,
    centre: np.ndarray,
    levels: np.ndarray,
    steps: np.ndarray,
    offsets: np.ndarray,
    norms: np.ndarray,
    errors: np.ndarray,
) -> None:
    for row in range(len(points)):
        # Sizes sort as their bits do, and only a maximum of integers is vectorised.
        bits = np.float32(1e-18).view(np.int32)
        for column in range(len(centre)):
            bits = max(bits, np.float32(abs(points[row, column] - centre[column])).view(np.int32))
        largest = np.int32(bits).view(np.float32)
        step, inverse = largest / np.float32(127), np.float32(127) / largest
        total = norm = error = np.float32(0)
        for column in range(len(centre)):
            value = points[row, column] - centre[column]
            level = np.rint(value * inverse)
            levels[row, column] = np.int32(level)
            total += level
            norm += level * level
            error += (value - level * step) * (value - level * step)
        steps[row], offsets[row], norms[row] = step, WORD_OFFSET * total, norm * step * step
        errors[row] = math.sqrt(error)
