"""The nearest-neighbour classifier."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from jsrda.methods.algebra import reciprocal, squared_distances, squared_lengths
from jsrda.methods.base import Estimator
from jsrda.store.registry import storable

TIE = 1e-11  # as a share of the squared lengths: above rounding, which varies with the size of the batch
BATCH = 1024


@storable("nearest-neighbour", "rows_", "labels_")
@dataclass(eq=False, repr=False)
class NearestNeighbour(Estimator):
    """1-NN by Euclidean distance. Of equally near rows the first wins."""

    def fit(self, rows: np.ndarray, labels: np.ndarray) -> Self:
        self._start_fit()
        self.rows_, self.labels_ = np.asarray(rows, float), labels
        return self

    @cached_property
    def _squares(self) -> np.ndarray:
        return squared_lengths(self.rows_)

    def predict_with_score(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Labels, and 1 − (distance to the nearest row)/(distance to the nearest row of another class)."""
        labels, scores = np.empty(len(rows), self.labels_.dtype), np.empty(len(rows))
        for start in range(0, len(rows), BATCH):
            batch = slice(start, start + BATCH)
            labels[batch], scores[batch] = self._decide(np.asarray(rows[batch], float))
        return labels, scores

    def class_scores(self, rows: np.ndarray, classes: int) -> np.ndarray:
        """(rows, classes): minus the distance to the nearest row with each label from 0, or −∞ if there is none."""
        distances = squared_distances(np.asarray(rows, float), self.rows_, self._squares)
        nearest = [distances[:, self.labels_ == label].min(axis=1, initial=np.inf) for label in range(classes)]
        return -np.sqrt(np.column_stack(nearest))

    def _decide(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances = squared_distances(rows, self.rows_, self._squares)
        nearest = distances.min(axis=1)
        tied = nearest + TIE * (nearest + squared_lengths(rows))
        labels = self.labels_[(distances <= tied[:, None]).argmax(axis=1)]
        rival = np.where(self.labels_ == labels[:, None], np.inf, distances).min(axis=1)
        return labels, np.where(rival > tied, 1 - np.sqrt(nearest * reciprocal(rival)), 0)
