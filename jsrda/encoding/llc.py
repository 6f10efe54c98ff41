"""Locality-constrained linear coding: each row as a blend of its nearest words, pooled by the maximum."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from jsrda.encoding.bag import BagEncoder
from jsrda.encoding.base import unit
from jsrda.encoding.codebook import fit_codebook
from jsrda.encoding.search import MAX_NEIGHBOURS, WordIndex, index_words, nearest_words, padded, squared_distance
from jsrda.features.columns import Columns
from jsrda.kernels import cached_kernel
from jsrda.store.registry import storable


@storable("llc", "columns_", "codebook_")
@dataclass(eq=False, repr=False)
class LLC(BagEncoder):
    """A k-means codebook of the joined descriptors; a clip's vector holds each word's largest absolute weight."""

    _tables = ("_index",)

    words: Annotated[int, Ge(1), Le(100_000)] = 2000
    neighbours: Annotated[int, Ge(1), Le(MAX_NEIGHBOURS)] = 5
    # A smaller ridge would drown in the float32 rounding of the distances.
    ridge: Annotated[float, Ge(1e-6), Le(1e6)] = 1e-4
    iterations: Annotated[int, Ge(1), Le(1000)] = 10

    def dimensions_for(self, columns: Columns) -> int:
        return self.words

    def _fitted_dimensions(self) -> int:
        return len(self.codebook_)

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        parts = [samples[:, part] for part in self._parts(self._source)]
        self.codebook_ = fit_codebook(parts, self.words, self.iterations, random)
        self._index = index_words(self.codebook_)

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        pooled = np.zeros(self.dimensions, np.float32)
        for chunk in chunks:
            rows = padded(*(chunk[:, part] for part in self._parts(self._source)))
            nearest, weights = local_codes(self._index, rows, min(self.neighbours, self.dimensions), self.ridge)
            np.maximum.at(pooled, nearest.ravel(), np.abs(weights).ravel())
        return unit(pooled)

    @cached_property
    def _index(self) -> WordIndex:
        return index_words(self.codebook_)


def local_codes(index: WordIndex, rows: np.ndarray, neighbours: int, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """The nearest words of `padded` rows and their weights, each (n, neighbours).

    With C the Gram matrix of (word − row), the weights solve (C + ridge·tr C·I)w = 1 and are scaled to sum to 1.
    """
    nearest, distances = nearest_words(index, rows, neighbours)
    weights = np.empty_like(distances)
    _solve_weights(index.words, nearest, distances, float(ridge), weights)
    return nearest, weights


@cached_kernel(fastmath=True, error_model="numpy")
def _solve_weights(
    words: np.ndarray, nearest: np.ndarray, distances: np.ndarray, ridge: float, weights: np.ndarray
) -> None:
    count = nearest.shape[1]
    gram, solution = np.empty((count, count)), np.empty(count)
    for row in range(len(nearest)):
        trace = 1e-30  # a row that equals all its words gets equal weights
        for i in range(count):
            trace += distances[row, i]
        # The upper triangle, by the law of cosines. No term exceeds 2·tr C, so rounding stays far below the ridge.
        for i in range(count):
            gram[i, i], solution[i] = distances[row, i] + ridge * trace, 1
            for j in range(i + 1, count):
                between = squared_distance(words, nearest[row, i], words, nearest[row, j])
                gram[i, j] = (np.float64(distances[row, i]) + distances[row, j] - between) / 2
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
