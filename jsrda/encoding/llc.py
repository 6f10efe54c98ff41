"""Locality-constrained linear coding: each row as a blend of its nearest words, pooled by the maximum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from jsrda.encoding.bag import BagEncoder
from jsrda.encoding.base import unit
from jsrda.encoding.codebook import fit_codebook
from jsrda.encoding.distances import AT_ONCE, measure, padded
from jsrda.encoding.search import MAX_NEIGHBOURS, WordIndex, index_words, nearest_words
from jsrda.encoding.sketches import Sketches, Space, principal_space, sketched
from jsrda.features.columns import Columns
from jsrda.kernels import cached_kernel
from jsrda.store.registry import storable


@storable("llc", "columns_", "codebook_")
@dataclass(eq=False, repr=False)
class LLC(BagEncoder):
    """A k-means codebook of the joined descriptors; a clip's vector holds each word's largest absolute weight."""

    _tables = ("_searchable",)

    words: Annotated[int, Ge(1), Le(100_000)] = 2000
    neighbours: Annotated[int, Ge(1), Le(MAX_NEIGHBOURS)] = 5
    # A smaller ridge would drown in the float32 rounding of the distances.
    ridge: Annotated[float, Ge(1e-6), Le(1e6)] = 1e-4
    iterations: Annotated[int, Ge(1), Le(1000)] = 10

    def dimensions_for(self, columns: Columns) -> int:
        return self.words

    def join(self, others: Sequence[BagEncoder]) -> None:
        """In one space, a row needs one sketch for all codebooks."""
        kind = self.descriptors, self.words
        if leader := next((o for o in others if isinstance(o, LLC) and (o.descriptors, o.words) == kind), None):
            self._searchable = _Searchable(self.codebook_, leader._searchable.space)

    def _fitted_dimensions(self) -> int:
        return len(self.codebook_)

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        parts = [samples[:, part] for part in self._parts(self._source)]
        self.codebook_ = fit_codebook(parts, self.words, self.iterations, random)
        self._searchable = _Searchable(self.codebook_)

    def _empty_totals(self) -> np.ndarray:
        return np.zeros(self.dimensions, np.float32)

    def _add(self, totals: np.ndarray, chunk: np.ndarray, memo: dict[Any, Any]) -> None:
        index = self._searchable.index
        if (key := id(index.space)) not in memo:
            rows = padded(*(chunk[:, part] for part in self._parts(self._source)))
            memo[key] = rows, sketched(index.space, rows)
        rows, sketches = memo[key]
        nearest, weights = local_codes(index, rows, min(self.neighbours, len(totals)), self.ridge, sketches)
        np.maximum.at(totals, nearest.ravel(), np.abs(weights).ravel())

    def _vector(self, totals: np.ndarray) -> np.ndarray:
        return unit(totals)

    @cached_property
    def _searchable(self) -> "_Searchable":
        return _Searchable(self.codebook_)


class _Searchable:
    """A codebook's index, made when it is first needed: until then, it may still be given another's space."""

    def __init__(self, codebook: np.ndarray, space: Space | None = None) -> None:
        self._codebook, self._given = codebook, space

    @cached_property
    def space(self) -> Space:
        return self._given or principal_space(padded(self._codebook), self._codebook.shape[1])

    @cached_property
    def index(self) -> WordIndex:
        return index_words(padded(self._codebook), self.space)


def local_codes(
    index: WordIndex, rows: np.ndarray, neighbours: int, ridge: float, sketches: tuple[Sketches, Sketches] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest words of `padded` rows and their weights, each (n, neighbours).

    With C the Gram matrix of (word − row), the weights solve (C + ridge·tr C·I)w = 1 and are scaled to sum to 1.
    """
    nearest, distances = nearest_words(index, rows, neighbours, sketches=sketches)
    weights = np.empty_like(distances)
    _solve_weights(index.words, nearest, distances, float(ridge), weights)
    return nearest, weights


@cached_kernel(fastmath=True, error_model="numpy")
def _solve_weights(
    words: np.ndarray, nearest: np.ndarray, distances: np.ndarray, ridge: float, weights: np.ndarray
) -> None:
    count = nearest.shape[1]
    gram, solution = np.empty((count, count)), np.empty(count)
    between = np.empty(count + AT_ONCE, np.float32)
    for row in range(len(nearest)):
        trace = 1e-30  # a row that equals all its words gets equal weights
        for i in range(count):
            trace += distances[row, i]
        # The upper triangle, by the law of cosines. No term exceeds 2·tr C, so rounding stays far below the ridge.
        for i in range(count):
            gram[i, i], solution[i] = distances[row, i] + ridge * trace, 1
            measure(words, nearest[row, i], words, nearest, row * count + i + 1, (row + 1) * count, between)
            for j in range(i + 1, count):
                gram[i, j] = (np.float64(distances[row, i]) + distances[row, j] - between[j - i - 1]) / 2
        # The matrix is positive definite: elimination needs no pivoting.
        for i in range(count):
            for j in range(i + 1, count):
                factor = gram[i, j] / gram[i, i]
                solution[j] -= factor * solution[i]
                for k in range(j, count):
                    gram[j, k] -= factor * gram[i, k]
        total = 0.0
        for i in range(count - 1, -1, -1):
            for j in range(i + 1, count):
                solution[i] -= gram[i, j] * solution[j]
            solution[i] /= gram[i, i]
            total += solution[i]
        for i in range(count):
            weights[row, i] = solution[i] / total
