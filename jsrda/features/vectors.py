"""The user's ready-made vectors, one for each clip."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.datasets import Dataset
from jsrda.datasets.features import read_vectors
from jsrda.errors import InputError
from jsrda.features.base import Blocks, ClipRows, Recording, Source, Value
from jsrda.features.columns import Columns, columns_of
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache, key_for
from jsrda.store.registry import storable


@storable("vectors")
@dataclass(frozen=True)
class Vectors(Source):
    width: int
    name, encoders = "vectors", ()
    has_time = False

    @property
    def columns(self) -> Columns:
        return columns_of(self.name, self.width)

    def extract(self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, *_: object) -> list["_TableRow"]:
        """Each view's vectors pass through the cache as one table, so that a job need not carry them."""
        rows = {}
        for view in {clip.view for clip in clips}:
            numbers = [clip.row for clip in clips if clip.view == view]
            table = np.asarray(dataset.features)[np.array(numbers)]
            key = key_for("vectors", table.shape, hashlib.sha256(table.data).hexdigest())
            cache.remember("vectors", key, table.view)
            for index, number in enumerate(numbers):
                rows[number] = _TableRow(hashlib.sha256(table[index] + 0).hexdigest(), key, index)  # -0.0 + 0 is 0.0
        return [rows[clip.row] for clip in clips]

    def find(self, given: Any) -> Any:
        return given

    def inputs(
        self, given: Any, fps: float | None, boxes: Path | None, scheduler: Scheduler = ONE_CORE
    ) -> list[Callable[[], Recording]]:
        """Each row of an array, or of some files."""
        is_array = hasattr(given, "shape") or not all(isinstance(each, str | Path) for each in given)
        tables = [("row", given)] if is_array else [(str(path), Path(path)) for path in given]
        inputs: list[Callable[[], Recording]] = []
        for name, table in tables:
            inputs += [partial(_Row, f"{name}[{n}]", row) for n, row in enumerate(read_vectors(table, self.width))]
        return inputs

    def check_window(self, frames: int | None, text: str) -> None:
        raise InputError("this model was fitted on ready-made vectors, which have no time, and so no windows")


@dataclass(frozen=True)
class _TableRow(ClipRows):
    key: str
    table: str
    index: int
    count, stretched = 1, False

    def read(self, cache: Cache, use: Callable[[Iterator[np.ndarray]], Value], chosen: object = None) -> Value:
        return use(iter([_table(cache, self.table)[self.index, None]]))


@lru_cache(maxsize=1)  # a view's rows are read one after another
def _table(cache: Cache, key: str) -> np.ndarray:
    return cache.require("vectors", key)


@dataclass
class _Row(Recording):
    name: str
    vector: np.ndarray

    def whole(self) -> Blocks:
        return [self.vector[None]]
