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


@storable("average", "columns_", "centre_", "scales_")
@dataclass(eq=False, repr=False)
class Average(OrderedEncoder):
    """Each column's mean over time and its linear trend, standardised over the training clips, at length 1."""

    trend: Annotated[float, Ge(0), Le(10)] = 0.3  # the trend's weight

    def dimensions_for(self, columns: Columns) -> int:
        return 2 * len(channels_of(columns))

    def _learn(self, clips: Iterator[np.ndarray], columns: Columns, random: np.random.Generator) -> None:
        self.centre_, self.scales_ = standardiser(np.array([self._line(rows) for rows in clips]))
        self.scales_[len(self.scales_) // 2 :] *= self.trend

    def _vector(self, rows: np.ndarray) -> np.ndarray:
        return unit((self._line(rows) - self.centre_) * self.scales_)

    def _line(self, rows: np.ndarray) -> np.ndarray:
        """The means, then the least-squares slopes."""
        values, times = rows[:, channels_of(self._source)], times_of(rows, self._source)
        means, times = values.mean(axis=0, dtype=np.float64).astype(np.float32), times - times.mean()
        return np.concatenate([means, times @ (values - means) / (times @ times or 1)])
