"""What the encoders of rows in time order share: learning from whole clips, and standardising."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Ge, Le

from jsrda.encoding.base import Encoder, ReadRows
from jsrda.encoding.clips import checked, finite, is_table
from jsrda.features.columns import TRAJECTORIES, Columns, columns_of
from jsrda.settings import check_parameters

# A deviation this far below the values' size is float32 rounding.
_CONSTANT = 1e-5


@dataclass(eq=False, repr=False)
class OrderedEncoder(Encoder):
    """Treats a clip as a series. Its rows are evenly spaced, unless a column holds their time."""

    max_clips: Annotated[int, Ge(1), Le(100_000)] = 1000
    seed: Annotated[int, Ge(0)] = 0

    def fit(self, clips: Iterable[np.ndarray], y: Any = None, columns: Columns = TRAJECTORIES) -> Self:
        """Unless `columns` describes them, all columns are values."""
        if columns is TRAJECTORIES and not is_table(clips):
            clips = list(clips)
            if clips and np.ndim(clips[0]) == 2:
                columns = columns_of("features", np.shape(clips[0])[1])
        return super().fit(clips, y, columns)

    def fit_transform(self, clips: Iterable[np.ndarray], y: Any = None, columns: Columns = TRAJECTORIES) -> np.ndarray:
        clips = clips if is_table(clips) else list(clips)
        return self.fit(clips, y, columns).transform(clips)

    def fit_lazily(self, counts: Sequence[int], read: ReadRows, columns: Columns = TRAJECTORIES) -> Self:
        """Learn from all rows of `max_clips` random clips."""
        check_parameters(self)
        random = np.random.default_rng(self.seed)
        chosen = np.sort(random.permutation(np.flatnonzero(counts))[: self.max_clips])
        self._set_columns(replace(columns, mirror=None), any_rows=len(chosen) > 0)  # a file cannot hold a function
        clips = (finite(checked(read(index, np.arange(counts[index])), columns), columns) for index in chosen)
        self._learn(clips, columns, random)
        return self

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        held = list(chunks)
        return self._vector(np.concatenate(held)) if held else np.zeros(self.dimensions)

    def _learn(self, clips: Iterator[np.ndarray], columns: Columns, random: np.random.Generator) -> None:
        """Set the fitted state from finite float32 clips: at least one, and none empty."""
        raise NotImplementedError

    def _vector(self, rows: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def channels_of(columns: Columns) -> np.ndarray:
    """The numbers of the columns that hold values rather than a row's position."""
    return np.concatenate([np.arange(part.start, part.stop) for part in columns.parts.values()])


def times_of(rows: np.ndarray, columns: Columns) -> np.ndarray:
    """From 0 to 1."""
    if "time" in columns.positions:
        return rows[:, columns.positions["time"]]
    return (np.arange(len(rows)) / max(len(rows) - 1, 1)).astype(np.float32)  # `linspace` takes ten times as long


def standardiser(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and one over its deviation; 0 for a constant column."""
    means = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = table - means
    deviations = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=np.float64) / len(table))
    varies = deviations > _CONSTANT * np.abs(means)
    return means, np.divide(1, deviations, out=np.zeros_like(deviations), where=varies).astype(np.float32)
