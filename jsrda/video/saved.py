"""Frames that came from Python, kept in a temporary file with their times, so that they can be read again."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from jsrda.video.source import TimedFrame

SAVED_SUFFIX = ".jsrda-frames"


def save_frames(path: Path, frames: Iterable[TimedFrame], stated_rate: float | None) -> None:
    with path.open("wb") as file:
        np.save(file, stated_rate or 0.0)
        for pixels, *span in frames:
            np.save(file, pixels)
            np.save(file, span)


class SavedFrames:
    anamorphic = False

    def __init__(self, path: Path, fps: float) -> None:
        with path.open("rb") as file:
            rate = float(np.load(file))
        self._path, self.fps, self.states_rate = path, rate or float(fps), bool(rate)

    def spans(self, start: int, end: int | None) -> Iterator[tuple[float, float]]:
        return ((time, duration) for _, time, duration in self.pictures(start, end))

    def pictures(self, start: int, end: int | None) -> Iterator[TimedFrame]:
        return islice(self._all(), start, None if end is None else end + 1)

    def _all(self) -> Iterator[TimedFrame]:
        with self._path.open("rb") as file:
            np.load(file)
            while file.tell() < os.fstat(file.fileno()).st_size:
                yield TimedFrame(np.load(file), *np.load(file).tolist())
