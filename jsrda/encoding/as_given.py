"""The encoder for sources with one ready-made row for each clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from jsrda.encoding.base import Encoder, ReadRows
from jsrda.errors import InputError
from jsrda.features.columns import TRAJECTORIES, Columns
from jsrda.store.registry import storable


@storable("as-given", "columns_")
@dataclass(eq=False, repr=False)
class AsGiven(Encoder):
    """A clip's vector is its one row, at the length that it has."""

    learns: ClassVar[bool] = False

    def dimensions_for(self, columns: Columns) -> int:
        return columns.width

    def fit_lazily(self, counts: Sequence[int], read: ReadRows, columns: Columns = TRAJECTORIES) -> Self:
        self._set_columns(columns, any_rows=any(counts))
        return self

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        rows = [row for chunk in chunks for row in chunk]
        if len(rows) > 1:
            raise InputError(f"{self._source.name} must give one row for each clip, not {len(rows)}")
        return rows[0] if rows else np.zeros(self.dimensions)
