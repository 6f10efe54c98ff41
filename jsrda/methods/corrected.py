"""A fitted method as `jsrda adapt` leaves it."""

from dataclasses import dataclass

import numpy as np

from jsrda.methods.base import Method
from jsrda.store.registry import storable


@storable("corrected")
@dataclass(eq=False, repr=False)
class Corrected(Method):
    """The scores of a fitted method, plus a linear function of the features."""

    method: Method
    coefficients: np.ndarray  # (features, classes)
    intercepts: np.ndarray

    def __post_init__(self) -> None:
        self.classes_, self.n_features_in_ = self.method.classes_, self.method.n_features_in_

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        return uncorrected_scores(self.method, features) + features @ self.coefficients + self.intercepts


def uncorrected_scores(method: Method, features: np.ndarray) -> np.ndarray:
    """(rows, classes), also for one class or two."""
    return np.asarray(method._class_scores(features), float)
