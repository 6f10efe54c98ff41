"""A step's rows → a short vector, which can be summed over any span."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from jsrda.encoding.base import Encoder
from jsrda.features.columns import Columns
from jsrda.store.registry import storable

WIDTH = 192
_NEGLIGIBLE = 1e-4  # of the largest eigenvalue


@storable("step-encoder")
@dataclass(frozen=True, eq=False)
class StepEncoder:
    """An encoder, and the principal axes of its vectors. They are not centred, so an idle step stays zero."""

    encoder: Encoder
    axes: np.ndarray  # (encoder.dimensions, at most WIDTH)
    faintest: float | None = None  # a window of a lower clarity is idle

    @classmethod
    def fitted(cls, encoder: Encoder, windows: Sequence[np.ndarray], columns: Columns) -> Self:
        from scipy.linalg import eigh

        counts = [len(rows) for rows in windows]
        encoder = encoder.for_steps(columns).fit_lazily(counts, lambda index, chosen: windows[index][chosen], columns)
        vectors = encoder.transform([*windows])
        values, mixes = eigh(vectors @ vectors.T, subset_by_index=(max(0, len(vectors) - WIDTH), len(vectors) - 1))
        scales = np.divide(1, np.sqrt(np.abs(values)), np.zeros_like(values), where=values > _NEGLIGIBLE * values[-1])
        return cls(encoder, np.ascontiguousarray(vectors.T @ (mixes * scales), np.float32))

    @property
    def source_name(self) -> str:
        return self.encoder.columns_["name"]

    def transform(self, windows: Sequence[np.ndarray]) -> np.ndarray:
        """(windows, width)."""
        vectors, busy = np.zeros((len(windows), self.axes.shape[1]), np.float32), [len(rows) > 0 for rows in windows]
        if any(busy):
            vectors[busy] = self.encoder.transform([rows for rows in windows if len(rows)]) @ self.axes
        return vectors
