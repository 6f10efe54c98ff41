"""Any scikit-learn classifier as a method."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.methods.algebra import lead_over_second
from jsrda.methods.base import Method
from jsrda.methods.inputs import TrainingSet


@dataclass(eq=False, repr=False)
class PlainClassifier(Method):
    """Fits a clone of a scikit-learn classifier or pipeline on the labelled clips, with no regard to views.

    The confidence is its highest probability, or else tanh of its decision function's lead over the second class,
    or else NaN.
    """

    classifier: Any

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        from sklearn.base import clone

        self.classifier_ = clone(self.classifier)
        self._call("fit", data.features[data.labelled], data.classes[data.labels[data.labelled]])

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not len(features):  # scikit-learn refuses an empty table
            return np.empty(0, int), np.empty(0)
        predicted = np.ravel(self._call("predict", features))
        if not np.isin(predicted, self.classes_).all():
            raise InputError(f"{type(self.classifier).__name__} is no classifier: it predicts values that are no class")
        return np.searchsorted(self.classes_, predicted), self._confidences(features)

    def _confidences(self, features: np.ndarray) -> np.ndarray:
        if hasattr(self.classifier_, "predict_proba"):
            return np.max(self._call("predict_proba", features), axis=1)
        if hasattr(self.classifier_, "decision_function"):
            scores = np.asarray(self._call("decision_function", features))
            # Its scale is unknown, and tanh keeps the order of leads that clipping would make equal.
            return np.tanh(np.abs(scores) if scores.ndim == 1 else lead_over_second(scores))
        return np.full(len(features), np.nan)

    def _call(self, name: str, features: np.ndarray, *labels: np.ndarray) -> Any:
        try:
            # A copy, because a step with `copy=False` would change the rows that other methods get.
            return getattr(self.classifier_, name)(features.copy(), *labels)
        except ValueError as error:
            raise InputError(f"{type(self.classifier).__name__}: {' '.join(str(error).split())}") from error
