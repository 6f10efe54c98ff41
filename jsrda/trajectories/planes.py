"""How a pyramid lies in one flat buffer, and the row access that the vector kernels share.

A level's rows are `stride` elements apart, with the channels of a row one after the other. Spare rows and columns
surround every level, so that kernels may read and write whole vectors and groups of rows. They hold arbitrary finite
numbers.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jsrda.lanes import HAS_AVX512, LANES, REGISTER_LANES, VECTOR, Pointer, clamp, round_up, shuffle, steps, straddle
from jsrda.trajectories.constants import GRID_PITCH, MOST_LEVELS, PATCH

WIDTH, HEIGHT, STRIDE, ORIGIN, FIRST_CELL = range(5)
SPARE_ROWS = 5
_SIGMA = 1.5
SCALES = np.cumprod([1] + [np.sqrt(2)] * (MOST_LEVELS - 1), dtype=np.float32)


def lay_out(width: int, height: int) -> tuple[np.ndarray, int, int]:
    """The table of levels (levels, 5), the elements in a buffer of one channel, and the number of grid cells."""
    levels, size, cells = [], 0, 0
    for index, scale in enumerate(SCALES):
        if min(width, height) ** 2 < PATCH**2 * 2**index:
            break
        level_width, level_height = (round(float(np.float32(side) / scale)) for side in (width, height))
        stride = round_up(level_width, LANES) + LANES
        levels.append((level_width, level_height, stride, size + SPARE_ROWS * stride, cells))
        size += (level_height + 2 * SPARE_ROWS) * stride
        cells += (level_width // GRID_PITCH) * (level_height // GRID_PITCH)
    return np.array(levels, dtype=np.int64), size, cells


def level_view(buffer: np.ndarray, level: np.ndarray, channels: int = 1) -> np.ndarray:
    """One level of a buffer as (height, channels, width)."""
    width, height, stride, origin, _ = level.tolist()
    rows = buffer[origin * channels : (origin + height * stride) * channels]
    return rows.reshape(height, channels, stride)[:, :, :width]


class Plane:
    """One level of a buffer, inside traced code. All levels of a `scratch` buffer share its start, to stay cached."""

    def __init__(self, buffer: Pointer, level: Pointer, channels: int = 1, scratch: bool = False) -> None:
        self.width, self.height, self.stride = (level.item(field) for field in (WIDTH, HEIGHT, STRIDE))
        self.channels = channels
        self._start = buffer + (self.stride * SPARE_ROWS if scratch else level.item(ORIGIN)) * channels

    def row(self, y: Any, channel: int = 0) -> Pointer:
        return self._start + (y * self.channels + channel) * self.stride

    def rows(self, y: Any) -> list[Pointer]:
        return [self.row(y, channel) for channel in range(self.channels)]

    def replicated(self, y: Any) -> Any:
        return clamp(y, 0, self.height - 1)

    def blocks(self) -> Iterator[Any]:
        return steps(0, self.width, LANES)

    def registers(self) -> Iterator[Any]:
        """The same columns, a register at a time: for loops that hold more vectors than would fit as blocks."""
        return steps(0, self.stride - LANES, REGISTER_LANES)


def columns_from(x: Any) -> Any:
    return x.to(VECTOR) + list(range(LANES))


def replicate_ends(row: Pointer, width: Any) -> None:
    half = LANES // 2
    row[-half] = shuffle([row.read(0, 1)], [0] * half)
    row[width] = shuffle([row.read(width - 1, 1)], [0] * half)


def neighbours(row: Pointer, x: Any, radius: int, lanes: int = LANES) -> list[Any]:
    """The vectors at x − radius … x + radius."""
    if HAS_AVX512:  # shifting three aligned loads beats loads that all straddle cache lines
        return shifted([row[x - LANES], row[x], row[x + LANES]], radius)
    return [(row + x).read(shift, lanes) for shift in range(-radius, radius + 1)]


def shifted(vectors: Sequence[Any], radius: int) -> list[Any]:
    left, middle, right = vectors
    before = [straddle(left, middle, LANES - shift) for shift in range(radius, 0, -1)]
    return [*before, middle, *(straddle(middle, right, shift) for shift in range(1, radius + 1))]


def gaussian(radius: int) -> np.ndarray:
    """Farnebäck's weights, for both the fit and the window."""
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * _SIGMA**2))
    return taps / taps.sum()


def correlate(values: Sequence[Any], taps: np.ndarray) -> Any:
    """Σ taps[i]·values[i], for taps that are symmetric or antisymmetric."""
    radius = len(taps) // 2
    symmetric = taps[0] == taps[-1]
    terms = [values[radius] * taps[radius]] if symmetric else []
    for offset in range(1, radius + 1):
        after, before = values[radius + offset], values[radius - offset]
        terms.append((after + before if symmetric else after - before) * taps[radius + offset])
    return sum(terms[1:], terms[0])
