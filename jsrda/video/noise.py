"""Measuring sensor noise, and removing it. Clean frames pass unchanged.

Optical flow takes noise for motion: it makes trajectories along still edges, and swamps the descriptors of slow ones.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

# A standard deviation, in grey levels. A still scene gives trajectories from about 1; IXMAS has 0.5.
CLEAN = 0.75
_CLEAN_IN_MOTION = 2.0  # fine texture under a moving camera passes for a little noise, and a little does no harm there
_EVEN = 3.0  # noise may be this much stronger in variance where the picture is brighter or busier
_SEGMENT = 32  # frames that share a measurement, since noise follows the light
_SAMPLES = 3  # measurements in a segment
_BLOCK = 8
_LAPLACE = np.array([1, -2, 1], np.float32) / np.sqrt(np.float32(6))  # keeps the variance of white noise
_REACH = 4  # frames on each side that a frame is averaged with
_HALVED_VARIANCE = (70 / 256) ** 2  # the share of white noise's variance that `cv2.pyrDown` leaves
_MOST_CORRELATED = 20.0  # enlarged and compressed noise leave up to this many times more
# These are in units of the squared difference that noise alone makes between two frames.
_TOLERANCE = 4.0
_STILL, _MOVING = 2.0, 5.0
_SLOWEST_UPDATE = 0.05  # a still region follows the light, and too slowly to carry a trajectory


@dataclass(frozen=True)
class Noise:
    deviation: float  # of a pixel, in grey levels
    difference: float  # the mean squared difference that it makes between two halved frames
    coarseness: float  # 1 if each pixel has its own noise; more if it is enlarged or compressed


def measured(frames: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, Noise | None]]:
    """Each uint8 frame with the noise around its time; None where it is clean."""
    stream, segment = iter(frames), list[np.ndarray]()
    while new := list(islice(stream, _SEGMENT)):
        segment = [*segment, *new][-_SEGMENT:]  # a short last segment is measured with what came before
        noise = _measure(segment)
        yield from ((frame, noise) for frame in new)


def measured_live(frames: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, Noise | None]]:
    """The same from the frames that came before, so that only the first few have to wait."""
    stream, interval = iter(frames), _SEGMENT // 2
    segment = deque(islice(stream, interval), _SEGMENT)
    noise = _measure([*segment])
    yield from ((frame, noise) for frame in segment)
    for count, frame in enumerate(stream, 1):
        segment.append(frame)
        if count % interval == 0:
            noise = _measure([*segment])
        yield frame, noise


def _measure(frames: Sequence[np.ndarray]) -> Noise | None:
    if len(frames) < 3 or min(frames[0].shape) < _BLOCK:
        return None
    starts = np.linspace(0, len(frames) - 3, 2 * _SAMPLES + 1).astype(int)[1::2]
    flicker, grain = np.median([_deviations(*frames[start : start + 3]) for start in starts], axis=0).tolist()
    if flicker <= CLEAN:
        return None
    pairs = [(frames[start], frames[min(start + _REACH, len(frames) - 1)]) for start in starts]
    if sum(_camera_is_still(*pair) for pair in pairs) > _SAMPLES // 2:
        deviation = flicker
    elif (deviation := min(flicker, grain)) <= _CLEAN_IN_MOTION:
        return None
    white = 2 * deviation**2 * _HALVED_VARIANCE
    quiet = min(_lower_quartile(squared_change(*map(halved, pair))) for pair in pairs)
    difference = float(np.clip(1.5 * quiet, white, _MOST_CORRELATED * white))
    return Noise(
        deviation, difference, float(np.clip(flicker / max(grain, 1e-6), 1, 16)) if deviation == flicker else 1.0
    )


def _deviations(before: np.ndarray, frame: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """In the quietest quarter of the picture: what changes from frame to frame, and from pixel to pixel as well.

    Both are the deviation of white noise. Enlarged or compressed noise shows only in the first, and so does a pan.
    """
    flicker = cv2.addWeighted(before, _LAPLACE[0], after, _LAPLACE[2], 0, dtype=cv2.CV_32F) + _LAPLACE[1] * frame
    grain = cv2.sepFilter2D(flicker, -1, _LAPLACE, _LAPLACE)
    in_time, in_space = _block_means(flicker**2), _block_means(grain**2)
    exposed = _exposed(frame, in_time)
    if exposed.mean() < 0.25:
        return 0.0, 0.0
    return np.sqrt(_lower_quartile(in_time[exposed])), np.sqrt(_lower_quartile(in_space[exposed]))


def _exposed(frame: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The blocks that are not black bars or burnt out, and so without noise whatever the sensor."""
    brightness = _block_means(frame)
    return (change > 1e-3) | ((brightness > 17) & (brightness < 250))


def _camera_is_still(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Noise changes a textured block no more than a plain one, and leaves its texture. A moving camera does neither."""
    first, second = earlier.astype(np.float32), later.astype(np.float32)
    change = _block_means((first - second) ** 2) / 2
    texture = _block_means(first * first) - _block_means(first) ** 2
    exposed = _exposed(earlier, change)
    change, texture = change[exposed], texture[exposed]
    if not len(change):
        return True
    on_texture = _lower_quartile(change[texture >= np.quantile(texture, 0.8)])
    return on_texture <= _EVEN * _lower_quartile(change) and float(change.mean()) < float(first.var()) / 2


def _block_means(picture: np.ndarray) -> np.ndarray:
    rows, columns = (side // _BLOCK for side in picture.shape)
    return cv2.resize(picture[: rows * _BLOCK, : columns * _BLOCK], (columns, rows), interpolation=cv2.INTER_AREA)


def _lower_quartile(values: np.ndarray) -> float:
    return float(np.partition(values, values.size // 4, axis=None)[values.size // 4])


def halved(frame: np.ndarray) -> np.ndarray:
    return cv2.pyrDown(frame.astype(np.float32, copy=False))


def squared_change(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The mean squared difference around each pixel of two halved frames."""
    difference = first - second
    # Zeros beyond the border, since a mirrored one would count its noise twice.
    return cv2.GaussianBlur(difference * difference, (5, 5), 1, borderType=cv2.BORDER_CONSTANT)


class _Average:
    """A frame, and the weighted sum of its neighbours in time where they show the same."""

    def __init__(self, frame: np.ndarray, noise: Noise | None) -> None:
        self.frame, self.noise = frame, noise
        if noise:
            self.values = frame.astype(np.float32)
            self.total, self.halved = self.values.copy(), halved(self.values)
            self.weights, self.change = np.ones_like(self.halved), np.zeros_like(self.halved)

    def meet(self, other: "_Average") -> None:
        if not (self.noise and other.noise):
            return
        change = squared_change(self.halved, other.halved) / np.float32(self.noise.difference)
        weights = np.exp(np.minimum(1 - change, 0).clip(-80) / np.float32(_TOLERANCE))
        enlarged = self.enlarged(weights)
        for one, neighbour in (self, other), (other, self):
            cv2.accumulateProduct(neighbour.values, enlarged, one.total)
            one.weights += weights
            np.maximum(one.change, change, out=one.change)

    def enlarged(self, values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, self.frame.shape[::-1])


def denoised(frames: Iterable[tuple[np.ndarray, Noise | None]]) -> Iterator[np.ndarray]:
    """Each `measured` frame, averaged over time where that blurs nothing, and held still where only noise moves."""
    shown = None
    for average in _averages(frames):
        if average.noise is None:
            shown = None
            yield average.frame
            continue
        # What moves has few neighbours to be averaged with, so it is smoothed in space too.
        blur = min(0.3 + 0.14 * np.sqrt(average.noise.deviation), 1.2) * average.noise.coarseness**0.3
        picture = cv2.GaussianBlur(average.total / average.enlarged(average.weights), (0, 0), blur)
        if shown is not None:
            update = ((average.change - _STILL) / (_MOVING - _STILL)).clip(_SLOWEST_UPDATE, 1)
            picture = shown + average.enlarged(update) * (picture - shown)
        shown = picture
        yield cv2.convertScaleAbs(picture)


def _averages(frames: Iterable[tuple[np.ndarray, Noise | None]]) -> Iterator[_Average]:
    recent: deque[_Average] = deque()
    for frame, noise in frames:
        newest = _Average(frame, noise)
        for earlier in recent:
            newest.meet(earlier)
        recent.append(newest)
        if len(recent) > _REACH:
            yield recent.popleft()
    yield from recent
