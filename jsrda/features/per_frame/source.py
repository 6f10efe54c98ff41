"""The base of `heat`, `skeleton` and `arrays`."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from jsrda.datasets import Dataset
from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording, Source, least_clarity
from jsrda.features.per_frame.cached import FrameRows, extract_all
from jsrda.features.per_frame.measured import Measured
from jsrda.features.per_frame.recording import MeasuredRecording
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache


@dataclass
class FrameSource(Source):
    section: dict[str, Any]  # of the config
    form: Any = None  # the commonest among the first files that are extracted
    fps: float | None = None  # of files that state none
    faintest: float | None = None  # new input of a lower `clarity` shows nobody; a dataset's clips all get rows

    revision: ClassVar[int]  # raise it when `measure` gives other results
    quick = True

    @property
    def encoders(self) -> tuple[str, ...]:
        return ("series",)

    @abstractmethod
    def measure(self, file: Path, fps: float | None) -> Measured:
        """It must not depend on `form`."""

    @abstractmethod
    def rows(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """(n, columns.width) float32, from a span's values and its frames' start times. n is 0 if it shows nothing."""

    def clear_rows(self, values: np.ndarray, times: np.ndarray) -> Blocks | None:
        """The `rows` of a span of new input, if it shows somebody."""
        rows = self.rows(values, times)
        return [rows] if len(rows) and (self.faintest is None or self.clarity(rows) >= self.faintest) else None

    @property
    def default_fps(self) -> float | None:
        return self.fps

    def for_steps(self) -> Self:
        return replace(self, faintest=None)

    def describe(self, form: Any) -> str:
        """For the message about a file that is unlike the others, after "it has"."""
        return str(form)

    def mismatch(self, file: Path, form: Any) -> InputError | None:
        if form == self.form:
            return None
        return InputError(f"{file}: it has {self.describe(form)}, but the dataset has {self.describe(self.form)}")

    def extract(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> list[FrameRows | InputError]:
        self.fps = dataset.fps
        found = extract_all(self, clips, dataset.excerpt, cache, scheduler)
        if self.form is None and (forms := Counter(each.form for each in found if isinstance(each, FrameRows))):
            self.form = forms.most_common(1)[0][0]
        if self.faintest is None and (clarities := [each.clarity for each in found if isinstance(each, FrameRows)]):
            self.faintest = least_clarity(clarities)
        return [each if isinstance(each, InputError) else self.mismatch(each.file, each.form) or each for each in found]

    def faults(self, dataset: Dataset, cache: Cache, scheduler: Scheduler, *, decode: bool) -> list[str]:
        return [
            str(each) for each in self.extract(dataset.clips, dataset, cache, scheduler) if isinstance(each, InputError)
        ]

    def summary(self, clips: Sequence[FrameRows]) -> str:
        counts = sorted(clip.count for clip in clips)
        median, empty = counts[len(counts) // 2], counts.count(0)
        return (
            f"{len(counts):,} clips, {sum(counts):,} rows of {self.name}: median {median:,}, {empty} clips with none."
        )

    def inputs(
        self, clips: Sequence[Path], fps: float | None, boxes: Path | None, scheduler: Scheduler = ONE_CORE
    ) -> list[Callable[[], Recording]]:
        return [partial(MeasuredRecording, self, clip, self.fps if fps is None else fps) for clip in clips]
