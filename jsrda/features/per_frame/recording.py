"""The rows of a new file, whole or span by span."""

from array import array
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
        self._source, file = source, source.file_of(clip)
        self._measured = source.measure(file, fps)
        if error := source.mismatch(file, self._measured.form):
            raise error
        self._clock, self._misfit = self._measured.times, None
        if file != clip:  # the footage beside it keeps the time
            try:
                self._clock = self._measured.along(frame_times(clip, fps), file, clip).times
            except InputError as misfit:
                self._misfit = misfit
        self.name, self.times = str(clip), array("d", self._clock[:-1].astype(float).tobytes())
        self.fps = round(1 / float(np.median(np.diff(self._clock)) or self._clock[-1] / len(self.times)), 6)

    def whole(self) -> Blocks | None:
        return self.span(0, len(self.times) - 1)

    def progress(self) -> Iterator[int]:
        if self._misfit:  # a whole clip may have any number of rows
            raise self._misfit
        yield len(self.times)

    def span(self, first: int, last: int) -> Blocks | None:
        frames = slice(first, last + 1)
        return self._source.clear_rows(self._measured.values[frames], self._measured.times[frames])

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        return self.times[first], float(self._clock[last + 1])

    @property
    def damage(self) -> InputError | None:
        return InputError(self._measured.damage) if self._measured.damage else None
