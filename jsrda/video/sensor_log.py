"""The CSV log of a thermal array: a row per frame."""

from collections.abc import Iterator
from itertools import islice
from math import isqrt
from pathlib import Path

import numpy as np

from jsrda.video.source import PictureBlock, TimedFrame, check_range

LOG_SUFFIXES = frozenset({".csv", ".tsv"})


class SensorLog:
    states_rate, anamorphic = True, False

    def __init__(self, path: Path, fps: float) -> None:
        self._path = path
        with path.open() as file:
            self.fps = float(1 / np.diff(np.loadtxt(islice(file, 2, 66), delimiter=",", usecols=0)).mean())

    def spans(self, start: int, end: int | None) -> Iterator[tuple[float, float]]:
        return ((frame.time, frame.duration) for frame in self.pictures(start, end))

    def pictures(self, start: int, end: int | None) -> Iterator[TimedFrame]:
        for block in self.blocks(start, end):
            yield from map(TimedFrame, block.pixels, block.times.tolist(), block.durations.tolist())

    def blocks(self, start: int, end: int | None) -> Iterator[PictureBlock]:
        table = np.loadtxt(self._path, delimiter=",", skiprows=2, ndmin=2)
        check_range(self._path, start, end, len(table))
        times, side = table[:, 0] - table[0, 0], isqrt(table.shape[1] - 2)
        durations = np.diff(times, append=times[-1] + 1 / self.fps)
        kept = slice(start, None if end is None else end + 1)
        yield PictureBlock(table[kept, 2:].astype(np.float32).reshape(-1, side, side), times[kept], durations[kept])
