"""Encoded clips as the cache holds them: at a reduced precision, and without their zeros if those are many."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_LEVELS = 127
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class StoredVectors:
    values: np.ndarray  # (clips, dimensions): float16, or int8 that count a row's `steps`
    steps: np.ndarray | None = None
    fit: str | None = None  # a digest of the fitted encoder; format 1 has none

    @classmethod
    def of(cls, halves: np.ndarray, fit: str | None, *, in_bytes: bool) -> Self:
        """From float16 vectors. A byte serves for values of about one size."""
        if not in_bytes:
            return cls(halves, None, fit)
        values, steps = np.empty(halves.shape, np.int8), np.empty(len(halves), np.float32)
        for start in range(0, len(halves), _ROWS_AT_ONCE):
            rows = halves[(some := slice(start, start + _ROWS_AT_ONCE))].astype(np.float32)
            steps[some] = np.abs(rows).max(axis=1) / _LEVELS
            values[some] = np.rint(rows / np.where(steps[some], steps[some], 1)[:, None])
        return cls(values, steps, fit)

    @classmethod
    def from_entry(cls, entry: np.ndarray | dict[str, Any], *, in_bytes: bool) -> Self:
        if isinstance(entry, np.ndarray):  # format 1; it then gives the same values as a new entry
            return cls.of(entry, None, in_bytes=in_bytes)
        values = entry["values"]
        if "nonzero" in entry:
            nonzero = np.unpackbits(entry["nonzero"], axis=1, count=entry["dimensions"]).view(bool)
            values = np.zeros(nonzero.shape, values.dtype)
            values.ravel()[np.flatnonzero(nonzero)] = entry["values"]
        return cls(values, entry["steps"], entry["fit"])

    def as_entry(self) -> dict[str, Any]:
        entry, nonzero = {"values": self.values, "steps": self.steps, "fit": self.fit}, self.values != 0
        if np.count_nonzero(nonzero) > 0.75 * nonzero.size:
            return entry
        sparse = {"values": self.values[nonzero], "nonzero": np.packbits(nonzero, axis=1)}
        return entry | sparse | {"dimensions": self.dimensions}

    @property
    def dimensions(self) -> int:
        return self.values.shape[1]

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        return self.values[chosen] if self.steps is None else self.values[chosen] * self.steps[chosen, None]
