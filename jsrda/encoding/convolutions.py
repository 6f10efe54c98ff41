"""The loops of the series encoder: resampling a span, and pooling the responses of random kernels."""

import numpy as np

from jsrda.kernels import cached_kernel

TAPS = 5
POOLINGS = 4


@cached_kernel()
def resampled(values: np.ndarray, times: np.ndarray, steps: int) -> np.ndarray:
    """(channels, steps) from rows (n, channels) at rising times. Of a long span, each step is a local mean."""
    count, channels = values.shape
    each = -(-count // steps)
    series = np.zeros((steps, channels), np.float32)
    row = 0
    for point in range(steps * each):
        time = times[0] + (times[-1] - times[0]) * point / (steps * each - 1)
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


@cached_kernel(fastmath=True, inline="always")
def _respond(
    series: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    dilations: np.ndarray,
    kernel: int,
    mixed: np.ndarray,
    response: np.ndarray,
) -> None:
    """One kernel's response at each step. Beyond its ends the series stays as it is there."""
    steps, dilation = series.shape[1], np.uint64(dilations[kernel])
    margin = np.uint64(TAPS // 2) * dilation  # unsigned indices need no test for wrapping around, so loops vectorise
    for step in range(np.uint64(steps)):
        mixed[margin + step] = 0
    for slot in range(channels.shape[1]):
        weight, channel = weights[kernel, slot], channels[kernel, slot]
        if weight:
            for step in range(np.uint64(steps)):
                mixed[margin + step] += weight * series[channel, step]
    first, last = mixed[margin], mixed[margin + np.uint64(steps - 1)]
    for step in range(margin):
        mixed[step], mixed[margin + np.uint64(steps) + step] = first, last
    for step in range(np.uint64(steps)):
        total = np.float32(0)
        for tap in range(TAPS):
            total += taps[kernel, tap] * mixed[step + np.uint64(tap) * dilation]
        response[step] = total


@cached_kernel(fastmath=True)
def responses_at(
    clips: np.ndarray,
    places: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    dilations: np.ndarray,
) -> np.ndarray:
    """Each kernel's response at its own (clip, step) among `places`."""
    steps = clips.shape[2]
    mixed, response = np.empty(steps + TAPS * dilations.max(), np.float32), np.empty(steps, np.float32)
    found = np.empty(len(taps), np.float32)
    for kernel in range(len(taps)):
        _respond(clips[places[kernel, 0]], channels, weights, taps, dilations, kernel, mixed, response)
        found[kernel] = response[places[kernel, 1]]
    return found


@cached_kernel(fastmath=True)
def pooled(
    series: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
    dilations: np.ndarray,
    biases: np.ndarray,
) -> np.ndarray:
    """(4 × kernels): the share above the bias, the maximum, the minimum, and the excess weighted by time, −1 to 1."""
    steps = series.shape[1]
    mixed, response = np.empty(steps + TAPS * dilations.max(), np.float32), np.empty(steps, np.float32)
    ramp = np.linspace(-1, 1, steps).astype(np.float32)
    found = np.empty((POOLINGS, len(taps)), np.float32)
    for kernel in range(len(taps)):
        _respond(series, channels, weights, taps, dilations, kernel, mixed, response)
        above, late, bias = np.float32(0), np.float32(0), biases[kernel]
        highest = lowest = response[0]
        for step in range(steps):
            value = response[step]
            above += np.float32(value > bias)
            late += ramp[step] * max(value - bias, np.float32(0))
            highest, lowest = max(highest, value), min(lowest, value)
        found[0, kernel], found[1, kernel] = above / steps, highest
        found[2, kernel], found[3, kernel] = lowest, late / steps
    return found.ravel()
