"""The encoder for rows that are good descriptions already, such as a network's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from jsrda.encoding.base import unit
from jsrda.encoding.ordered import OrderedEncoder, channels_of, standardiser, times_of
from jsrda.features.columns import Columns
from jsrda.store.registry import storable

# In deviations. A column that hardly varies in training must not make up most of a new clip's vector.
_FURTHEST = 3


@storable("average", "columns_", "centre_", "scales_")
@dataclass(eq=False, repr=False)
class Average(OrderedEncoder):
    """Each column's mean, linear trend and spread over time, standardised over the training clips.

    Each of the three is scaled to its weight within each of the source's parts, so a wide part counts no more.
    """

    trend: Annotated[float, Ge(0), Le(10)] = 0.75  # the means weigh 1
    spread: Annotated[float, Ge(0), Le(10)] = 1.0

    def dimensions_for(self, columns: Columns) -> int:
        return 3 * len(channels_of(columns))

    def _learn(self, clips: Iterator[np.ndarray], columns: Columns, random: np.random.Generator) -> None:
        self.centre_, self.scales_ = standardiser(np.array([self._statistics(rows) for rows in clips]))

    def _vector(self, rows: np.ndarray) -> np.ndarray:
        scores = np.clip((self._statistics(rows) - self.centre_) * self.scales_, -_FURTHEST, _FURTHEST)
        ends = np.cumsum([part.stop - part.start for part in self._source.parts.values()])
        weighted = zip(scores.reshape(3, -1), (1, self.trend, self.spread), strict=True)
        return unit(
            np.concatenate([weight * unit(part) for row, weight in weighted for part in np.split(row, ends[:-1])])
        )

    def _statistics(self, rows: np.ndarray) -> np.ndarray:
        """The means, then the least-squares slopes, then the standard deviations."""
        values, times = rows[:, channels_of(self._source)], times_of(rows, self._source)
        means, times = values.mean(axis=0, dtype=np.float64).astype(np.float32), times - times.mean()
        centred = values - means
        spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=np.float64) / len(rows)).astype(np.float32)
        return np.concatenate([means, times @ centred / (times @ times or 1), spreads])
