"""Farnebäck's optical flow on every level, in one coarse-to-fine sweep with a median between levels."""

from typing import Any

import numpy as np

from jsrda.lanes import (
    LANES,
    VECTOR,
    Pointer,
    clamp,
    kernel,
    maximum,
    minimum,
    select,
    steps,
    traced,
    when,
)
from jsrda.trajectories.median import median_filter
from jsrda.trajectories.planes import Plane, columns_from, correlate, neighbours, replicate_ends
from jsrda.trajectories.resampling import ENLARGE, ROW_GROUP, SHRINK, resample, sample

COEFFICIENTS = 5
SCRATCH_ROWS = 112
_FIT_RADIUS, _WINDOW_RADIUS, _SIGMA = 7, 5, 1.5
_ITERATIONS = 2
_REGULARISER = 0.001
_RING = 16
_FASTEST = 1e5  # far outside any frame; keeps singular patterns from overflowing


def _gaussian(radius: int) -> np.ndarray:
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * _SIGMA**2))
    return taps / taps.sum()


@traced
def _expand(frame: Any, full: Any, level: Any, bands: Any, plan: Any, resized: Any, output: Any, scratch: Any) -> None:
    """Make the level's image, and fit c + b_x x + b_y y + a_xx x² + a_yy y² + a_xy xy around each pixel."""
    image, expansion = Plane(resized, level, scratch=True), Plane(output, level, COEFFICIENTS)
    resample(Plane(frame, full), image, bands, plan, scratch)

    offsets, smooth = np.arange(-_FIT_RADIUS, _FIT_RADIUS + 1), _gaussian(_FIT_RADIUS)
    second, fourth = smooth @ offsets**2, smooth @ offsets**4
    slope, curve = offsets * smooth / second, (offsets**2 - second) * smooth / (fourth - second**2)
    between = Plane(scratch, level, 3, scratch=True)
    for y in steps(0, image.height, 2):
        rows = [image.row(image.replicated(y + offset)) for offset in range(-_FIT_RADIUS, _FIT_RADIUS + 2)]
        for x in image.blocks():
            column = [row[x] for row in rows]
            for offset in range(2):
                for line, taps in zip(between.rows(offset), (smooth, slope, curve), strict=True):
                    line[x] = correlate(column[offset : offset + len(taps)], taps)
        for offset in range(2):
            for line in between.rows(offset):
                replicate_ends(line, image.width)
        for offset in steps(0, 2):
            for x in image.blocks():
                for line, outputs in zip(
                    between.rows(offset),
                    ({0: slope, 2: curve}, {1: smooth, 4: slope}, {3: smooth}),
                    strict=True,
                ):
                    values = neighbours(line, x, _FIT_RADIUS)
                    for channel, taps in outputs.items():
                        expansion.row(y + offset, channel)[x] = correlate(values, taps)


def _edge_weight(position: Any, size: Any) -> Any:
    distance = minimum(position, size - 1 - position)
    return select(distance < 2, 0.14, select(distance < 5, 0.4472, 1))


def _write_equations(first: Plane, second: Plane, flow: Plane, y: Any, weights: Pointer, lines: list[Pointer]) -> None:
    """Row y of the normal equations G·flow = t, before smoothing: G_xx, G_yy, G_xy, t_x, t_y."""
    row = y.to(VECTOR)
    row_weight = _edge_weight(row, first.height)
    for x in first.blocks():
        columns = columns_from(x)
        u, v = (line[x] for line in flow.rows(y))
        to_x, to_y = columns + u, row + v
        inside = (minimum(to_x, to_y) >= 0) & (to_x < first.width - 1) & (to_y < first.height - 1)
        moved = sample(second, x, y, to_x - columns, to_y - row, inside & (columns < first.width))
        here = [line[x] for line in first.rows(y)]
        weight = weights[x] * row_weight
        half = weight * 0.5
        mean = select(inside, half, weight)
        xx, yy, xy = (here[2] + moved[2]) * mean, (here[3] + moved[3]) * mean, (here[4] + moved[4]) * (mean * 0.5)
        residual_x = (here[0] - moved[0]) * half + xx * u + xy * v
        residual_y = (here[1] - moved[1]) * half + xy * u + yy * v
        lines[0][x] = xx * xx + xy * xy
        lines[1][x] = yy * yy + xy * xy
        lines[2][x] = (xx + yy) * xy
        lines[3][x] = xx * residual_x + xy * residual_y
        lines[4][x] = xy * residual_x + yy * residual_y
    for line in lines:
        replicate_ends(line, first.width)


@traced
def _iterate(first_buffer: Any, second_buffer: Any, level: Any, rough: Any, scratch: Any) -> None:
    """Improve the flow in place. Rows of equations wait in a ring, smoothed along x, until their window is full."""
    first, second = Plane(first_buffer, level, COEFFICIENTS), Plane(second_buffer, level, COEFFICIENTS)
    flow, ring = Plane(rough, level, 2, scratch=True), Plane(scratch, level, COEFFICIENTS, scratch=True)
    window, fresh = _gaussian(_WINDOW_RADIUS), ring.rows(_RING)
    for x in flow.blocks():
        scratch[x] = _edge_weight(columns_from(x), flow.width)
    for y in steps(-2 * ROW_GROUP, flow.height, ROW_GROUP):
        ahead = y + _WINDOW_RADIUS
        for row in steps(maximum(ahead, 0), minimum(ahead + ROW_GROUP, flow.height)):
            _write_equations(first, second, flow, row, scratch, fresh)
            for x in flow.blocks():
                for line, smoothed in zip(fresh, ring.rows(row & _RING - 1), strict=True):
                    smoothed[x] = correlate(neighbours(line, x, _WINDOW_RADIUS), window)
        with when(y >= 0):
            offsets = range(-_WINDOW_RADIUS, _WINDOW_RADIUS + ROW_GROUP)
            rows = [ring.row(flow.replicated(y + offset) & _RING - 1) for offset in offsets]
            for x in flow.blocks():
                sums = []
                for channel in range(COEFFICIENTS):
                    column = [line[x + flow.stride * channel] for line in rows]
                    sums.append([correlate(column[row : row + len(window)], window) for row in range(ROW_GROUP)])
                for row, (xx, yy, xy, target_x, target_y) in enumerate(zip(*sums, strict=True)):
                    inverse = 1 / (maximum(xx * yy - xy * xy, 0) + _REGULARISER)
                    flow.row(y + row, 0)[x] = clamp((yy * target_x - xy * target_y) * inverse, -_FASTEST, _FASTEST)
                    flow.row(y + row, 1)[x] = clamp((xx * target_y - xy * target_x) * inverse, -_FASTEST, _FASTEST)


@traced
def _enlarge(flow: Any, coarser: Any, level: Any, bands: Any, plan: Any, rough: Any, scratch: Any) -> None:
    resample(Plane(flow, coarser, 2), Plane(rough, level, 2, scratch=True), bands, plan, scratch)


@traced
def _clear(level: Any, rough: Any) -> None:
    flow = Plane(rough, level, 2, scratch=True)
    for x in steps(0, flow.height * flow.stride * 2, LANES):
        flow.row(0)[x] = 0


@traced
def _filter(rough: Any, level: Any, flow: Any, scratch: Any) -> None:
    source = Plane(rough, level, 2, scratch=True)
    for y in steps(0, source.height):
        for line in source.rows(y):
            replicate_ends(line, source.width)
    median_filter(source, Plane(flow, level, 2), scratch)


@kernel
def dense_flow(
    frame: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    flow: np.ndarray,
    levels: np.ndarray,
    bands: np.ndarray,
    plans: np.ndarray,
    rough: np.ndarray,
    scratch: np.ndarray,
    has_first: bool,
) -> None:
    """Write the expansion of `frame` to `second` and, if there is a `first` expansion, the flow from it to `flow`."""
    for index in range(len(levels) - 1, -1, -1):
        level = levels[index]
        _expand(frame, levels[0], level, bands, plans[index, SHRINK], rough, second, scratch)
        if has_first:
            if index == len(levels) - 1:
                _clear(level, rough)
            else:
                _enlarge(flow, levels[index + 1], level, bands, plans[index, ENLARGE], rough, scratch)
            for _ in range(_ITERATIONS):
                _iterate(first, second, level, rough, scratch)
            _filter(rough, level, flow, scratch)
