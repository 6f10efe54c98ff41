"""What every method offers to the experiment runner and to Python users."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

UNLABELLED = -1
UNPAIRED = -1


class Method(BaseEstimator):
    """A classifier for clips of a target view. Subclasses are dataclasses whose fields are their settings.

    Fitted state lives in attributes that end in `_` and holds only arrays, numbers, strings, None, lists of
    those, and this package's own estimators, so that a model can be stored without pickle.
    """

    classes_: np.ndarray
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

        y: a class number per row, or UNLABELLED.
        views: each row's view; None for a single view. `target` is the view that `predict` will be asked about.
        takes: rows with the same number show one performance; UNPAIRED, or None for all rows, where unknown.
            A take with a row in every view is a pair.
        memo: fits on the very same arguments may share one dict, to reuse the stages whose settings agree.
        """
        raise NotImplementedError

    def predict_with_score(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each target clip's class, and a confidence between 0 and 1. No row affects another."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_with_score(X)[0]
