"""Farnebäck's optical flow on every level, in one coarse-to-fine sweep with a median between levels.

A fine level is refined only in the tiles where the coarser one saw motion. Elsewhere its flow is zero.
"""

from typing import Any

import numpy as np

from jsrda.lanes import LANES, REGISTER_LANES, kernel, steps, traced, when
from jsrda.trajectories.median import median_filter
from jsrda.trajectories.planes import Plane, correlate, gaussian, neighbours, replicate_ends
from jsrda.trajectories.refinement import COEFFICIENTS, refine
from jsrda.trajectories.resampling import ENLARGE, SHRINK, resample
from jsrda.trajectories.tiles import Tiles

_FIT_RADIUS = 7
_ITERATIONS = 2


@traced
def _expand(frame: Any, full: Any, level: Any, bands: Any, plan: Any, resized: Any, output: Any, scratch: Any) -> None:
    """Make the level's image, and fit c + b_x x + b_y y + a_xx x² + a_yy y² + a_xy xy around each pixel."""
    image, expansion = Plane(resized, level, scratch=True), Plane(output, level, COEFFICIENTS)
    resample(Plane(frame, full), image, bands, plan, scratch)

    offsets, smooth = np.arange(-_FIT_RADIUS, _FIT_RADIUS + 1), gaussian(_FIT_RADIUS)
    second, fourth = smooth @ offsets**2, smooth @ offsets**4
    slope, curve = offsets * smooth / second, (offsets**2 - second) * smooth / (fourth - second**2)
    between = Plane(scratch, level, 3, scratch=True)
    for y in steps(0, image.height, 2):
        rows = [image.row(image.replicated(y + offset)) for offset in range(-_FIT_RADIUS, _FIT_RADIUS + 2)]
        for x in image.registers():
            column = [row.load(x) for row in rows]
            for offset in range(2):
                for line, taps in zip(between.rows(offset), (smooth, slope, curve), strict=True):
                    line[x] = correlate(column[offset : offset + len(taps)], taps)
        for offset in range(2):
            for line in between.rows(offset):
                replicate_ends(line, image.width)
        for offset in steps(0, 2):
            for x in image.registers():
                for line, outputs in zip(
                    between.rows(offset),
                    ({0: slope, 2: curve}, {1: smooth, 4: slope}, {3: smooth}),
                    strict=True,
                ):
                    values = neighbours(line, x, _FIT_RADIUS, REGISTER_LANES)
                    for channel, taps in outputs.items():
                        expansion.row(y + offset, channel)[x] = correlate(values, taps)


@traced
def _enlarge(flow: Any, coarser: Any, level: Any, bands: Any, plan: Any, rough: Any, scratch: Any) -> None:
    resample(Plane(flow, coarser, 2), Plane(rough, level, 2, scratch=True), bands, plan, scratch)


@traced
def _clear(level: Any, rough: Any) -> None:
    flow = Plane(rough, level, 2, scratch=True)
    for x in steps(0, flow.height * flow.stride * 2, LANES):
        flow.row(0)[x] = 0


@traced
def _choose_tiles(rough: Any, level: Any, flags: Any, tiled: Any) -> None:
    flow = Plane(rough, level, 2, scratch=True)
    with when(tiled > 0):
        Tiles(flags, flow).mark_moving(flow)
    with when(tiled < 1):
        Tiles(flags, flow).mark_all()


@traced
def _filter(rough: Any, level: Any, flags: Any, flow: Any, scratch: Any) -> None:
    source = Plane(rough, level, 2, scratch=True)
    for y in steps(0, source.height):
        for line in source.rows(y):
            replicate_ends(line, source.width)
    median_filter(source, Plane(flow, level, 2), Tiles(flags, source), scratch)


@kernel
def dense_flow(
    frame: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    flow: np.ndarray,
    levels: np.ndarray,
    bands: np.ndarray,
    plans: np.ndarray,
    flags: np.ndarray,
    rough: np.ndarray,
    scratch: np.ndarray,
    has_first: bool,
    tiled_levels: int,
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
            _choose_tiles(rough, level, flags, int(index < min(tiled_levels, len(levels) - 1)))
            for _ in range(_ITERATIONS):
                refine(first, second, level, flags, rough, scratch)
            _filter(rough, level, flags, flow, scratch)
