"""The source `arrays`: users' own features, in a .npy file for each clip."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.datasets import Dataset
from jsrda.datasets.arrays import MAX_VALUES
from jsrda.errors import InputError
from jsrda.features.columns import Columns, columns_of
from jsrda.features.inputs import clips_under
from jsrda.features.per_frame.cached import FrameRows
from jsrda.features.per_frame.measured import Measured, steady_times
from jsrda.features.per_frame.source import FrameSource
from jsrda.filenames import companion, find_array_clips
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache
from jsrda.store.registry import storable
from jsrda.video.stills import map_array

MANY_LENGTHS = 3  # an axis with so many is time; one with two may be two extractors' widths
WIDEST_SERIES = 4096  # of wider rows, `series` would see few columns, and hold gigabytes while it learns
LARGEST = 1e18  # its square must fit single precision


@dataclass
class ArraySource(FrameSource):
    """The base of `arrays` and `skeleton`, whose files stand alone or beside footage, and do not name their axes."""

    @abstractmethod
    def survey(self, files: Sequence[Path]) -> dict[str, Any]:
        """What a dataset's files show together, but not singly. It sees no labels."""

    @property
    def surveyed(self) -> dict[str, Any]:
        return self.section.get("surveyed", {})

    def file_of(self, clip: Path) -> Path:
        return companion(clip, self.name)

    def find(self, given: Any) -> list[Path]:
        return clips_under(given, find_array_clips, f"no file for `{self.name}`")

    def extract(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> list[FrameRows | InputError]:
        if not self.surveyed:
            files = []
            for path in sorted({clip.path for clip in dataset.clips}):
                with suppress(InputError):  # it is reported with its clip
                    files.append(self.file_of(path))
            self.section = self.section | {"surveyed": self.survey(files)}  # there, the cache's keys cover it
        return super().extract(clips, dataset, cache, scheduler)


@storable("arrays")
@dataclass
class Arrays(ArraySource):
    """Its form is the number of values in a row."""

    name = "arrays"
    revision = 1

    @property
    def time_axis(self) -> int | None:
        """None: each file is one vector."""
        return self.surveyed.get("time_axis", 0)

    @property
    def encoders(self) -> tuple[str, ...]:
        if self.time_axis is None:
            return ()
        return ("average",) if (self.form or 0) > WIDEST_SERIES else ("series", "average")

    @property
    def columns(self) -> Columns:
        return columns_of(self.name, self.form or 0)

    def survey(self, files: Sequence[Path]) -> dict[str, Any]:
        shapes = []
        for file in files:
            with suppress(InputError):
                shapes.append(whole_array(file).shape)
        return {"time_axis": time_axis_of(shapes)}

    def measure(self, file: Path, fps: float | None) -> Measured:
        array = whole_array(file)
        if self.time_axis is None and array.size != max(array.shape):
            raise InputError(f"{file}: its shape is {array.shape}, but the dataset has one vector for each clip")
        if self.time_axis is None or array.ndim <= max(1, self.time_axis):
            frames = array[None]
        else:
            frames = np.moveaxis(array, self.time_axis, 0)
        kind = array.dtype.newbyteorder("=") if array.itemsize < 4 else np.float32  # small types keep the cache small
        with np.errstate(over="ignore"):
            values = np.array(frames, kind, order="C").reshape(len(frames), -1)
        if (bad := np.flatnonzero(~(np.abs(values).max(axis=1).astype(float) < LARGEST))).size:
            where = f" in {len(bad):,} of its frames, from frame {bad[0]}" if len(values) > 1 else ""
            raise InputError(f"{file}: it has NaN, infinite or too large values{where}; fill or remove them")
        return Measured(values, steady_times(len(values), fps), values.shape[1])

    def rows(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        return values.astype(np.float32, copy=False)

    def describe(self, form: Any) -> str:
        return f"{form:,} values in each {'vector' if self.time_axis is None else 'frame'}"

    def check_window(self, frames: int | None, text: str) -> None:
        if self.time_axis is None:
            raise InputError("this model was fitted on one vector for each clip, which has no time, and so no windows")


def whole_array(file: Path) -> np.ndarray:
    """A .npy file's numbers, still on disk."""
    array, truncation = map_array(file)
    if truncation:
        raise InputError(truncation)
    if not array.size or not array.ndim:
        raise InputError(f"{file}: the array is empty, or one number; its shape is {array.shape}")
    if array.size > MAX_VALUES:
        raise InputError(f"{file}: it has {array.size:,} values; the limit is {MAX_VALUES:,}")
    return array


def time_axis_of(shapes: Sequence[tuple[int, ...]]) -> int | None:
    """The axis whose length differs between files, or else the first that is longer than 1. None for vectors."""
    if not shapes:
        return 0
    usual_axes = Counter(map(len, shapes)).most_common(1)[0][0]
    lengths = [set(along) for along in zip(*(shape for shape in shapes if len(shape) == usual_axes), strict=True)]
    long = [axis for axis, found in enumerate(lengths) if found != {1}]
    varying = [axis for axis in long if len(lengths[axis]) >= MANY_LENGTHS]
    if len(long) < 2:
        return 0 if varying == [0] and usual_axes > 1 else None  # (frames, 1) is one signal
    return varying[0] if varying and len(lengths[long[0]]) == 1 else long[0]
