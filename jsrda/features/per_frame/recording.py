"""The rows of a new file, whole or span by span."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.video import frame_times

if TYPE_CHECKING:
    from jsrda.features.per_frame.source import FrameSource


class MeasuredRecording(Recording):
    def __init__(self, source: "FrameSource", clip: Path, fps: float | None) -> None:
        self._source, self._clip, self._given_fps, self._file = source, clip, fps, source.file_of(clip)
        self._measured = source.measure(self._file, fps)
        if error := source.mismatch(self._file, self._measured.form):
            raise error
        clock = self._measured.times
        self.name, self.times = str(clip), clock[:-1].tolist()
        self.fps = round(1 / float(np.median(np.diff(clock)) or clock[-1] / len(self.times)), 6)

    def whole(self) -> Blocks | None:
        return self.span(0, len(self.times) - 1)

    def progress(self) -> Iterator[int]:
        if self._file != self._clip:
            self._measured.along(frame_times(self._clip, self._given_fps), self._file, self._clip)
        yield len(self.times)

    def span(self, first: int, last: int) -> Blocks | None:
        values = self._measured.values[first : last + 1]
        if self._source.is_too_faint(values):
            return None
        rows = self._source.rows(values, self._measured.times[first : last + 1])
        return [rows] if len(rows) else None

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        return self.times[first], float(self._measured.times[last + 1])

    @property
    def damage(self) -> InputError | None:
        return InputError(self._measured.damage) if self._measured.damage else None
