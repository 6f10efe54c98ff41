"""Blurring and resizing as two banded matrix products, and bilinear sampling, all without gathers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jsrda.lanes import (
    HAS_AVX512,
    INDEX,
    LANES,
    Pointer,
    Variable,
    aligned,
    apply,
    maximum,
    permute,
    repeat_while,
    select,
    steps,
    when,
)
from jsrda.trajectories.planes import HEIGHT, SCALES, WIDTH, Plane, neighbours

SHRINK, ENLARGE = range(2)
ROW_GROUP = 4


def _blur_taps(scale: float) -> np.ndarray:
    if scale == 1:
        return np.array([0.25, 0.5, 0.25])
    sigma = (scale - 1) / 2
    radius = max(round(5 * sigma) // 2, 1)
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    return taps / taps.sum()


def _band(source: int, target: int, taps: np.ndarray, group: int) -> np.ndarray:
    """Correlation with `taps` (reflect-101), then a bilinear resize, along one axis.

    Row g serves `group` outputs: a vector whose first lane is the first input used, then (inputs, group) weights.
    """
    outputs = np.arange(-(-target // group) * group)
    position = np.clip((outputs + 0.5) * source / target - 0.5, 0, source - 1)
    below = position.astype(np.int64)
    inputs = np.stack([below, np.minimum(below + 1, source - 1)], 1)[:, :, None] + np.arange(len(taps)) - len(taps) // 2
    inputs = (source - 1 - abs(source - 1 - abs(inputs))).reshape(-1, group, 2 * len(taps))
    weights = np.stack([1 - (position - below), position - below], 1)[:, :, None] * taps
    span = np.ptp(inputs, axis=(1, 2)).max() + 1
    first = np.minimum(inputs.min(axis=(1, 2)), source - span)
    band = np.zeros((len(inputs), LANES + span * group))
    band[:, 0] = first
    places = LANES + (inputs - first[:, None, None]) * group + np.arange(group)[:, None]
    np.add.at(band, (np.arange(len(inputs))[:, None, None], places), weights.reshape(inputs.shape))
    return band


def _diagonal(band: np.ndarray) -> np.ndarray:
    """A band along x without its zeros, if it does not shrink: then a vector of inputs holds a tap for every output.

    After the first input come each output's offset from it, and then the weights from there on, (taps, LANES).
    """
    weights = band[:, LANES:].reshape(len(band), -1, LANES)
    used, inputs = weights != 0, np.arange(weights.shape[1])[:, None]
    starts = np.minimum(used.argmax(axis=1), LANES - 1)[:, None]
    count = (used * inputs - starts).max() + 1
    starts = np.minimum(starts, len(inputs) - count)
    taps = np.take_along_axis(weights, starts + inputs[:count], axis=1)
    return np.hstack([band[:, :LANES], starts[:, 0], taps.reshape(len(band), -1)])


def plan_resampling(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every level's bands in one buffer, and their (start, row length): (levels, SHRINK or ENLARGE, y or x, 2).

    SHRINK makes the level's image from the full frame; ENLARGE makes its first flow from the next coarser one.
    """
    plans = np.zeros((len(levels), 2, 2, 2), np.int64)
    bands, size = [], 0
    for index, level in enumerate(levels):
        coarser = levels[min(index + 1, len(levels) - 1)]
        for axis, (side, group, gain) in enumerate([(HEIGHT, ROW_GROUP, SCALES[1]), (WIDTH, LANES, 1)]):
            for kind, source, taps in (SHRINK, levels[0], _blur_taps(SCALES[index])), (ENLARGE, coarser, [gain]):
                band = _band(source[side], level[side], np.array(taps, float), group)
                if HAS_AVX512 and side == WIDTH and source[side] <= level[side]:
                    band = _diagonal(band)
                plans[index, kind, axis] = size, band.shape[1]
                bands.append(np.pad(band.ravel(), (0, -band.size % LANES)))
                size += len(bands[-1])
    return np.concatenate(bands, out=aligned(np.zeros, size)), plans


def resample(source: Plane, target: Plane, bands: Pointer, plan: Pointer, scratch: Pointer) -> None:
    down, down_length, across, across_length = (plan.item(field) for field in range(4))
    between = [scratch + source.stride * row for row in range(ROW_GROUP)]
    for y in steps(0, target.height, ROW_GROUP):
        for channel in steps(0, source.channels):
            band = bands + (down + y // ROW_GROUP * down_length)
            first = band.item(0).to(INDEX)
            for x in source.blocks():
                sums = [Variable(0) for _ in between]
                for tap in steps(0, (down_length - LANES) // ROW_GROUP):
                    pixels = source.row(first + tap, channel)[x]
                    for row, total in enumerate(sums):
                        total.value += pixels * band.item(tap * ROW_GROUP + (LANES + row))
                for line, total in zip(between, sums, strict=True):
                    line[x] = total.value
            for x in target.blocks():
                band, sums = bands + (across + x // LANES * across_length), [Variable(0) for _ in between]
                if not HAS_AVX512:
                    _add_across(sums, between, band, across_length, is_diagonal=False)
                else:
                    with when(source.width > target.width):
                        _add_across(sums, between, band, across_length, is_diagonal=False)
                    with when(source.width <= target.width):
                        _add_across(sums, between, band, across_length, is_diagonal=True)
                for row, total in enumerate(sums):
                    target.row(y + row, channel)[x] = total.value


def _add_across(sums: list[Variable], lines: list[Pointer], band: Pointer, length: Any, *, is_diagonal: bool) -> None:
    first, header = band.item(0).to(INDEX), 1 + is_diagonal
    for tap in steps(0, length // LANES - header):
        weights = band[(tap + header) * LANES]
        for line, total in zip(lines, sums, strict=True):
            total.value += weights * (
                permute(line[first + tap], band[LANES]) if is_diagonal else line.item(first + tap)
            )


def sample(plane: Plane, x: Any, y: Any, shift_x: Any, shift_y: Any, inside: Any) -> list[Any]:
    """Each channel, interpolated at the 16 pixels from (x, y) on plus their shifts. Lanes not `inside` give 0.

    Neighbouring pixels move alike, so a round serves every lane whose shift is within a pixel of a whole shift, from
    3 × 3 plain loads. One round is usually enough.
    """
    sums = [Variable(0) for _ in range(plane.channels)]
    waiting = Variable(inside)

    def serve(part_x: Any, part_y: Any, top: Any, read: Callable[[Pointer], list[Any]]) -> None:
        served = waiting.value & (maximum(abs(part_x), abs(part_y)) <= 1)
        across, down = ([maximum(0 - part, 0), 1 - abs(part), maximum(part, 0)] for part in (part_x, part_y))
        for channel, total in enumerate(sums):
            rows = [_weighted(read(plane.row(top + row, channel)), across) for row in range(3)]
            total.value = select(served, _weighted(rows, down), total.value)
        waiting.value &= ~served

    # Most of a frame barely moves, and this round's loads need not wait for the shifts.
    with when((maximum(abs(shift_x), abs(shift_y)) <= 1).bits() > 0):
        serve(shift_x, shift_y, y - 1, lambda row: neighbours(row, x, 1))
    with repeat_while(lambda: waiting.value.bits() > 0):
        leader = waiting.value.first_true()
        whole_x, whole_y = (apply("rint", shift.lane(leader)) for shift in (shift_x, shift_y))
        left, top = x + whole_x.to(INDEX) - 1, y + whole_y.to(INDEX) - 1
        serve(shift_x - whole_x, shift_y - whole_y, top, lambda row: [row[left + column] for column in range(3)])
    return [total.value for total in sums]


def _weighted(values: list[Any], weights: list[Any]) -> Any:
    return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2]
