"""How much happens in a recording at each moment: the one thing that any two cameras see alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from jsrda.features.base import Source
from jsrda.features.per_frame.array_source import ArraySource
from jsrda.video import Damaged, open_video

TICK = 0.1  # seconds
_SIDE = 48  # pixels; reducing frames to this averages their noise away
_NOISE_QUANTILE = 0.05


@dataclass(frozen=True, eq=False)
class Motion:
    amounts: np.ndarray  # in each tick, beyond the noise; about 1 while something happens
    damage: str | None = None

    @property
    def seconds(self) -> float:
        return len(self.amounts) * TICK

    def within(self, spans: np.ndarray) -> np.ndarray:
        """The mean amount in each of these (n, 2) spans of seconds."""
        totals = np.interp(spans / TICK, np.arange(len(self.amounts) + 1), np.cumsum([0, *self.amounts]))
        return np.ptp(totals, axis=1) / np.ptp(spans / TICK, axis=1)


def motion_of(source: Source, path: Path, fps: float | None) -> Motion:
    times, changes, earlier, damage = [], [], None, None
    try:
        for time, sample in _samples(source, path, source.default_fps if fps is None else fps):
            if earlier is not None:
                changes.append((sample - earlier).var())
            times.append(time)
            earlier = sample
    except Damaged as error:
        damage = str(error)
    if not changes:
        return Motion(np.zeros(1), damage)
    squares = ndimage.median_filter(changes, 3)  # a codec's key frames are single jumps
    amounts = np.sqrt(np.maximum(squares - np.quantile(squares, _NOISE_QUANTILE), 0))
    # Weighted by itself, the mean does not depend on how much of the recording is idle.
    amounts /= np.average(amounts, weights=amounts) if amounts.any() else 1
    middles = np.convolve(times, [0.5, 0.5], "valid")
    return Motion(np.interp(np.arange(TICK / 2, times[-1] + TICK / 2, TICK), middles, amounts), damage)


def _samples(source: Source, path: Path, fps: float | None) -> Iterator[tuple[float, np.ndarray]]:
    """About one for each tick: small pictures, or the numbers of a source that reads none."""
    frames: Iterator[tuple[np.ndarray, float]]
    if isinstance(source, ArraySource):
        measured = source.measure(source.file_of(path), fps)
        values = np.nan_to_num(measured.values.reshape(len(measured.values), -1).astype(np.float32))
        frames = zip(values / (values.std(axis=0) + 1e-9), measured.times, strict=False)
    else:
        frames = (frame[:2] for frame in open_video(path, fps=fps).timed_frames())
    latest = -np.inf
    for frame, time in frames:
        if time - latest > 0.75 * TICK:
            yield (latest := time), _reduced(frame) if frame.ndim == 2 else frame


def _reduced(frame: np.ndarray) -> np.ndarray:
    scale = min(1, _SIDE / min(frame.shape))
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)
