"""How much happens in a recording at each moment: the one thing that any two cameras see alike."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from jsrda.errors import InputError
from jsrda.features.base import Source
from jsrda.features.per_frame.array_source import ArraySource
from jsrda.video import Damaged, open_video
from jsrda.video.retiming import LONGEST_GAP

TICK = 0.1  # seconds
MOST_DAYS = 7  # on a recording's clock; every tick takes memory, also in a pause
_SIDE, _CELL = 48, 4  # pixels; reducing frames to this side averages their noise away
_LAG = 0.15  # seconds between the compared samples: slow motion then outgrows the noise, and repeated frames differ
_COARSE, _COARSE_LAG = 32, 0.35  # pixels a side, too few to average a sensor's noise away; seconds
_BLOCK = 600  # changes, about a minute, from which each cell's noise is judged
_CELL_QUANTILE, _NOISE_QUANTILE = 0.25, 0.05
_MARGIN = 3  # times a cell's noise, beyond which its change counts
_RESTLESS, _LEAST_NOISE = 4, 0.05  # times the noise of most cells; in squared grey levels


@dataclass(frozen=True, eq=False)
class Motion:
    amounts: np.ndarray  # in each tick, beyond the noise; about 1 while something happens
    damage: str | None = None
    pauses: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # (n, 2) seconds without frames

    @property
    def seconds(self) -> float:
        return len(self.amounts) * TICK

    def within(self, spans: np.ndarray) -> np.ndarray:
        """The mean amount in each of these (n, 2) spans of seconds."""
        totals = np.interp(spans / TICK, np.arange(len(self.amounts) + 1), np.cumsum([0, *self.amounts]))
        return np.ptp(totals, axis=1) / np.ptp(spans / TICK, axis=1)

    def is_filmed(self, seconds: np.ndarray) -> np.ndarray:
        return np.searchsorted([0, *self.pauses.ravel(), self.seconds], seconds, side="right") % 2 == 1


def motion_of(source: Source, path: Path, fps: float | None) -> Motion:
    times, middles, changes, squares, damage = [], [], [], [], None
    earlier = deque[tuple[float, np.ndarray]]()
    try:
        for time, sample in _samples(source, path, source.default_fps if fps is None else fps):
            if time > MOST_DAYS * 86400:
                raise InputError(f"{path}: its clock spans more than {MOST_DAYS} days; give a shorter part of it")
            lag = _COARSE_LAG if sample.ndim == 2 and max(sample.shape) <= _COARSE else _LAG
            while len(earlier) > 1 and time - earlier[1][0] > lag:
                earlier.popleft()
            if earlier:
                middles.append((earlier[0][0] + time) / 2)
                changes.append(_by_cell((sample - earlier[0][1]) ** 2))
            if len(changes) == 2 * _BLOCK:  # so the last block is never short
                squares.append(_beyond_noise(np.array(changes[:_BLOCK])))
                del changes[:_BLOCK]
            times.append(time)
            earlier.append((time, sample))
    except Damaged as error:
        damage = str(error)
    if not changes:
        return Motion(np.zeros(1), damage)
    squares.append(_beyond_noise(np.array(changes)))
    smooth = ndimage.median_filter(np.concatenate(squares), 5)  # a codec's key frame is a jump in two changes
    amounts = np.sqrt(np.maximum(smooth - np.quantile(smooth, _NOISE_QUANTILE), 0))
    # Weighted by itself, the mean does not depend on how much of the recording is idle.
    amounts /= np.average(amounts, weights=amounts) if amounts.any() else 1
    ticks, intervals = np.arange(TICK / 2, max(times[-1], TICK) + TICK / 2, TICK), np.diff(times)
    pauses = np.column_stack([times[:-1], times[1:]])[intervals > max(LONGEST_GAP, 3 * np.median(intervals))]
    motion = Motion(np.interp(ticks, middles, amounts), damage, pauses)
    motion.amounts[~motion.is_filmed(ticks)] = 0
    return motion


def _by_cell(squares: np.ndarray) -> np.ndarray:
    if squares.ndim == 2 and min(squares.shape) >= 2 * _CELL:
        squares = cv2.resize(squares, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA)
    return squares.ravel()


def _beyond_noise(changes: np.ndarray) -> np.ndarray:
    """(changes, cells) → one number for each. A cell that is never still, as in a burnt-in clock, counts for less."""
    means = changes.mean(axis=1)
    noise = np.quantile(changes[means >= 0.01 * np.median(means)], _CELL_QUANTILE, axis=0)  # frozen frames have none
    usual = _RESTLESS * np.quantile(noise, 0.75) + _LEAST_NOISE
    return np.mean(np.maximum(changes - _MARGIN * noise, 0) / np.maximum(noise / usual, 1), axis=1, dtype=float)


def _samples(source: Source, path: Path, fps: float | None) -> Iterator[tuple[float, np.ndarray]]:
    """About one for each tick: small pictures, or the numbers of a source that reads none."""
    frames: Iterator[tuple[np.ndarray, float]]
    if isinstance(source, ArraySource):
        measured = source.measure(source.file_of(path), fps)
        values = np.nan_to_num(measured.values[:].reshape(len(measured.values), -1).astype(np.float32))
        frames = zip(values / (values.std(axis=0) + 1e-9), measured.times, strict=False)
    else:
        frames = (frame[:2] for frame in open_video(path, fps=fps).timed_frames())
    latest = -np.inf
    for frame, time in frames:
        if time - latest > 0.75 * TICK:
            yield (latest := time), _reduced(frame) if frame.ndim == 2 else frame


def _reduced(frame: np.ndarray) -> np.ndarray:
    """Without its mean, which a flickering lamp or the camera's exposure changes."""
    scale = min(1, _SIDE / min(frame.shape))
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0) - np.float32(small.mean())
