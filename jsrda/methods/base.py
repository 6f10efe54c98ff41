"""What every method offers to the experiment runner and to Python users."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from jsrda.errors import InputError
from jsrda.methods.algebra import lead_over_second
from jsrda.methods.inputs import UNLABELLED, UNPAIRED, TrainingSet, check_features, check_training
from jsrda.settings import check_parameters

__all__ = ["UNLABELLED", "UNPAIRED", "Estimator", "Method"]


class Estimator(BaseEstimator):
    """A method or one of its stages. Settings are the arguments of `__init__`; fitted attributes end in `_`."""

    def _start_fit(self) -> None:
        """Check the settings, and forget an earlier fit with the tables that were cached from it."""
        check_parameters(self)
        settings = self.get_params(deep=False)
        for name in [name for name in vars(self) if name not in settings]:
            if name.endswith("_") or isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)


class Method(Estimator):
    """A classifier for clips of a target view.

    A subclass writes `_fit`, and `_class_scores` or `_predict`; they get checked input. It asks the runner for more
    than the labelled clips by overriding what follows, for example with `uses_pairs = True`.
    """

    classes_: np.ndarray
    n_features_in_: int
    codebook_per_view: ClassVar[bool] = False
    default_encoding: ClassVar[Mapping[str, Any]] = {}  # config keys, which a config's own override

    @property
    def uses_pairs(self) -> bool:
        """Whether `fit` wants the pairs' unlabelled target clips."""
        return self.needs_pairs

    @property
    def needs_pairs(self) -> bool:
        """Whether `fit` fails without pairs."""
        return False

    @property
    def uses_queries(self) -> bool:
        """Whether `fit` wants the queries, as unlabelled and unpaired rows of the target view."""
        return False

    def usable_labels(
        self, labels: np.ndarray, paired: np.ndarray, is_target: np.ndarray, held_out: str | None
    ) -> np.ndarray:
        """A mask of the labelled clips to learn from, among those that a fold offers.

        For each clip: its class, whether it is in a pair, and whether it is from the target view of a task that has
        source views. `held_out` is the class that the fold's pairs lack, if any.
        """
        return np.ones(len(labels), bool)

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

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes): the highest score wins."""
        raise NotImplementedError(f"{type(self).__name__} must define `_class_scores` or `_predict`")

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices into `classes_`, and confidences."""
        scores = self._class_scores(features)
        return scores.argmax(axis=1), np.clip(lead_over_second(scores), 0, 1)
