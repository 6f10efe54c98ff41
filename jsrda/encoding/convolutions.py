"""The loops of the series encoder: resampling a span, and pooling the responses of random kernels."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from jsrda.kernels import cached_kernel
from jsrda.lanes import LANES, VECTOR, Pointer, Variable, kernel, maximum, minimum, select, shuffle, steps, traced

TAPS = 5
POOLINGS = 4
MOST_CHANNELS = 6  # of one kernel
DILATIONS = (1, 2, 4)
_MARGIN = TAPS // 2 * max(DILATIONS)


@cached_kernel()
def resampled(values: np.ndarray, times: np.ndarray, length: int) -> np.ndarray:
    """(channels, length) from rows (n, channels) at rising times. Of a long span, each step is a local mean."""
    count, channels = values.shape
    each = -(-count // length)
    series = np.zeros((length, channels), np.float32)
    row = 0
    for point in range(length * each):
        time = times[0] + (times[-1] - times[0]) * point / (length * each - 1)
        while row < count - 2 and times[row + 1] < time:
            row += 1
        after = min(row + 1, count - 1)
        gap = times[after] - times[row]
        share = np.float32((time - times[row]) / gap if gap > 0 else 0)
        for channel in range(channels):
            series[point // each, channel] += values[row, channel] + share * (
                values[after, channel] - values[row, channel]
            )
    return np.ascontiguousarray(series.T) / np.float32(each)


@kernel
def _on_cache_lines(rows: int, length: int) -> np.ndarray:
    memory = np.zeros(rows * length + LANES, np.float32)
    start = -np.int64(memory.ctypes.data) // memory.itemsize % LANES
    return memory[start : start + rows * length].reshape(rows, length)


@kernel
def _padded(series: np.ndarray) -> np.ndarray:
    """Beyond its ends the series stays as it is there. The rows are whole vectors long."""
    channels, count = series.shape
    padded = _on_cache_lines(channels, -(-count // LANES) * LANES + 2 * _MARGIN)
    for channel in range(channels):
        padded[channel, :_MARGIN], padded[channel, _MARGIN + count :] = series[channel, 0], series[channel, -1]
        for step in range(np.uint64(count)):
            padded[channel, np.uint64(_MARGIN) + step] = series[channel, step]
    return padded


@traced
def _mix(padded: Any, channels: Any, weights: Any, number: Any, mixed: Any, slot: Any) -> None:
    rows = [padded.row(channels.row(number).item(index)) for index in range(MOST_CHANNELS)]
    factors = [weights.row(number).item(index) for index in range(MOST_CHANNELS)]
    for step in steps(0, padded.shape[1], LANES):
        terms = [row[step] * factor for row, factor in zip(rows, factors, strict=True)]
        mixed.row(slot)[step] = sum(terms[1:], terms[0])


def _response(mixed: Pointer, taps: Pointer, dilation: Any, step: Any) -> Any:
    terms = [mixed[step + _MARGIN + dilation * (tap - TAPS // 2)] * taps.item(tap) for tap in range(TAPS)]
    return sum(terms[1:], terms[0])


@traced
def _respond_at(mixed: Any, taps: Any, dilations: Any, number: Any, step: Any, found: Any) -> None:
    block = _response(mixed, taps.row(number), dilations.item(number), step & -LANES)
    found.set_item(number, block.lane(step & LANES - 1))


@kernel
def responses_at(
    clips: np.ndarray,
    places: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    dilations: np.ndarray,
) -> np.ndarray:
    """Each kernel's response at its own (clip, step) among `places`."""
    found, own = np.empty(len(taps), np.float32), np.arange(MOST_CHANNELS).reshape(1, -1)
    for number in range(len(taps)):
        padded = _padded(clips[places[number, 0]][channels[number]])
        mixed = np.empty((1, padded.shape[1]), np.float32)
        _mix(padded, own, weights[number : number + 1], 0, mixed, 0)
        _respond_at(mixed, taps, dilations, number, places[number, 1], found)
    return found


@traced
def _pool(mixed: Any, slot: Any, taps: Any, dilations: Any, biases: Any, number: Any, count: Any, sums: Any) -> None:
    """One kernel's four poolings, each still spread over the lanes."""
    above, highest, lowest, late = Variable(0), Variable(-np.inf), Variable(np.inf), Variable(0)
    bias, slope = biases.item(number), 2 / (count - 1).to(VECTOR)
    for step in steps(0, count, LANES):
        places = step.to(VECTOR) + list(range(LANES))
        response, inside = _response(mixed.row(slot), taps.row(number), dilations.item(number), step), places < count
        exceeds = inside & (response > bias)
        above.value += select(exceeds, 1, 0)
        late.value += select(exceeds, response - bias, 0) * (places * slope - 1)
        highest.value = select(inside, maximum(highest.value, response), highest.value)
        lowest.value = select(inside, minimum(lowest.value, response), lowest.value)
    for pooling, total in enumerate((above, highest, lowest, late)):
        sums.row(pooling)[slot * LANES] = total.value


def _across_lanes(vectors: list[Any], combine: Callable[[Any, Any], Any]) -> Any:
    """Lane i combines all lanes of vector i."""
    while len(vectors) > 1:
        pairs = [vectors[start : start + 2] for start in range(0, len(vectors), 2)]
        vectors = [combine(*(shuffle(pair, range(odd, 2 * LANES, 2)) for odd in (0, 1))) for pair in pairs]
    return vectors[0]


@traced
def _finish(sums: Any, count: Any, found: Any, first: Any) -> None:
    for pooling, combine in enumerate((operator.add, maximum, minimum, operator.add)):
        total = _across_lanes([sums.row(pooling)[slot * LANES] for slot in range(LANES)], combine)
        found.row(pooling)[first] = total / count if combine is operator.add else total


@kernel
def pooled(
    series: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    dilations: np.ndarray,
    biases: np.ndarray,
) -> np.ndarray:
    """(4, kernels): the share above the bias, the maximum, the minimum, and the excess weighted by time, −1 to 1."""
    padded, count, kernels = _padded(series), series.shape[1], len(taps)
    mixed, sums = _on_cache_lines(LANES, padded.shape[1]), _on_cache_lines(POOLINGS, LANES * LANES)
    found = np.empty((POOLINGS, max(kernels, LANES)), np.float32)
    for start in range(0, kernels, LANES):
        first = min(start, found.shape[1] - LANES)  # the last group overlaps the one before
        # Apart, since a load that straddles two fresh stores would wait for them.
        for slot in range(min(LANES, kernels)):
            _mix(padded, channels, weights, first + slot, mixed, slot)
        for slot in range(min(LANES, kernels)):
            _pool(mixed, slot, taps, dilations, biases, first + slot, count, sums)
        _finish(sums, count, found, first)
    return found[:, :kernels]
