"""What every method offers to the experiment runner and to Python users."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from jsrda.errors import InputError
from jsrda.methods.inputs import UNLABELLED, UNPAIRED, TrainingSet, check_features, check_training
from jsrda.settings import check_parameters

__all__ = ["UNLABELLED", "UNPAIRED", "Estimator", "Method"]


class Estimator(BaseEstimator):
    """A method or one of its stages. Subclasses are dataclasses whose fields are their settings.

    Fitted state lives in attributes that end in `_` and holds only arrays, numbers, strings, None, lists of
    those, and this package's own estimators, so that a model can be stored without pickle.
    """

    def _start_fit(self) -> None:
        """Check the settings, and forget an earlier fit with the tables that were cached from it."""
        check_parameters(self)
        settings = self.get_params(deep=False)
        for name in [name for name in vars(self) if name not in settings]:
            if name.endswith("_") or hasattr(type(self), name):
                delattr(self, name)


class Method(Estimator):
    """A classifier for clips of a target view. A subclass writes `_fit` and `_predict`, which get checked input."""

    classes_: np.ndarray
    n_features_in_: int
    codebook_per_view: ClassVar[bool] = False

    @property
    def uses_pairs(self) -> bool:
        """Whether `fit` wants the pairs' unlabelled target clips."""
        return False

    @property
    def needs_pairs(self) -> bool:
        """Whether `fit` fails without pairs."""
        return False

    @property
    def uses_queries(self) -> bool:
        """Whether `fit` wants the queries, as unlabelled and unpaired rows of the target view."""
        return False

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        views: np.ndarray | None = None,
        takes: np.ndarray | None = None,
        target: Any = None,
        memo: dict[Any, Any] | None = None,
    ) -> Self:
        """Learn from clips in rows.

        y: a class per row, or UNLABELLED. With classes as text, None and "" also mean unlabelled.
        views: each row's view; None for a single view. `target` is the view that `predict` will be asked about.
        takes: rows with the same value show one performance; UNPAIRED, or None for all rows, where unknown.
            A take with a row in every view is a pair.
        memo: fits on the very same arguments may share one dict, to reuse the stages whose settings agree.
        """
        self._start_fit()
        data = check_training(X, y, views, takes, target)
        if self.needs_pairs and not data.pairs.size:
            cause = "no take has a clip in every view" if data.target else "there is only one view"
            raise InputError(f"{type(self).__name__} needs takes seen from the source and target views, but {cause}")
        self._fit(data, {} if memo is None else memo)
        self.classes_, self.n_features_in_ = data.classes, data.features.shape[1]
        return self

    def predict_with_score(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each target clip's class, and a confidence between 0 and 1. No row affects another."""
        check_is_fitted(self, "classes_")
        labels, scores = self._predict(check_features(X, self.n_features_in_))
        return self.classes_[labels], scores

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_with_score(X)[0]

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        raise NotImplementedError

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices into `classes_`, and confidences."""
        raise NotImplementedError
