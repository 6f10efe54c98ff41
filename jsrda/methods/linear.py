"""The linear SVM and the PCA that REWS and the baselines share."""

from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Gt, Le

from jsrda.methods.algebra import contiguous_folds, leading_eigenpairs, unit_rows
from jsrda.methods.base import Estimator
from jsrda.store.registry import storable

Cost = Annotated[float, Gt(0), Le(1e6)] | None
Variance = Annotated[float, Gt(0), Le(1)]
COSTS = (0.1, 1.0, 10.0, 100.0)
FOLDS = 3
KERNEL_BYTES = 8  # for every two rows, at the least
SOLVER_STEPS = 1_000_000  # libsvm may otherwise never finish on huge features that it cannot separate


@storable("principal-components", "mean_", "factors_")
@dataclass(eq=False, repr=False)
class PrincipalComponents(Estimator):
    """The fewest principal components that hold a share of the variance; each output row is scaled to length 1.

    With fewer rows than columns it works on the Gram matrix, which scikit-learn's `PCA` cannot: see the benchmark.
    """

    variance: Variance = 0.99

    def fit(self, rows: np.ndarray) -> Self:
        self.fit_transform(rows)
        return self

    def fit_transform(self, rows: np.ndarray) -> np.ndarray:
        self._start_fit()
        self.mean_ = rows.mean(axis=0, dtype=float)
        centred = rows - self.mean_
        is_wide = len(rows) < rows.shape[1]
        scatter = centred @ centred.T if is_wide else centred.T @ centred
        values, vectors = leading_eigenpairs(scatter, len(scatter), scale=1e-10 * self.mean_ @ self.mean_)
        count = np.searchsorted(np.cumsum(values), self.variance * values.sum()) + 1
        lengths, vectors = np.sqrt(values[:count]), vectors[:, :count]
        # The components are the product of the factors. Forming it would cost as much as a transform.
        self.factors_ = [centred.T, vectors / lengths] if is_wide else [vectors]
        return unit_rows(scatter @ self.factors_[1] if is_wide else centred @ vectors)

    def transform(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(reduce(np.matmul, self.factors_, rows - self.mean_))


@storable("linear-svm", "classes_", "cost_", "intercepts_", "coefficients_")
@dataclass(eq=False, repr=False)
class LinearSVM(Estimator):
    """scikit-learn's one-against-one `SVC`, kept as a hyperplane per pair of classes, which needs no pickle.

    Without a `cost`, C is whichever of 0.1, 1, 10 and 100 does best in 3-fold validation; ties go to the largest.
    """

    cost: Cost = None

    def fit(self, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> Self:
        from sklearn import config_context

        self._start_fit()
        rows = np.asarray(rows, float)
        if weights is not None:  # SVC drops rows of no weight, and then numbers its support vectors without them
            rows, labels, weights = rows[weights > 0], labels[weights > 0], weights[weights > 0]
        self.classes_, labels = np.unique(labels, return_inverse=True)
        kernel = rows @ rows.T
        if len(self.classes_) == 1:  # which SVC refuses
            self.cost_, self.intercepts_, self.coefficients_ = self.cost or COSTS[-1], np.zeros(0), rows.T[:, :0].copy()
            return self
        with config_context(assume_finite=True, skip_parameter_validation=True):
            self.cost_ = self.cost or _choose_cost(kernel, labels)
            duals, self.intercepts_ = _hyperplanes(_svc(self.cost_).fit(kernel, labels, weights))
        self.coefficients_ = rows.T @ duals
        return self

    def predict_with_score(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Labels, and the winner's narrowest margin over another class, cut to between 0 and 1."""
        winners, margins = _vote(rows @ self.coefficients_ + self.intercepts_, len(self.classes_))
        return self.classes_[winners], np.clip(margins[np.arange(len(rows)), winners], 0, 1)

    def class_scores(self, rows: np.ndarray, classes: int) -> np.ndarray:
        """(rows, classes): each class's narrowest margin over another."""
        return _vote(rows @ self.coefficients_ + self.intercepts_, classes)[1]


def _svc(cost: float) -> Any:
    from sklearn.svm import SVC

    # A seed keeps SVC from drawing on NumPy's global generator; the solution does not depend on it.
    return SVC(C=cost, kernel="precomputed", max_iter=SOLVER_STEPS, random_state=0)


def _hyperplanes(svc: Any) -> tuple[np.ndarray, np.ndarray]:
    """Dual coefficients (rows, pairs of classes) and intercepts. A positive value favours a pair's first class."""
    classes = len(svc.classes_)
    first, second = np.triu_indices(classes, 1)
    pair_of = np.zeros((classes, classes), int)
    pair_of[first, second] = pair_of[second, first] = np.arange(len(first))
    # Support vectors come sorted by class. Each has one coefficient for each class but its own, in order.
    own, rank = np.repeat(np.arange(classes), svc.n_support_), np.arange(classes - 1)[:, None]
    sign = -1 if classes == 2 else 1  # scikit-learn turns a two-class model round
    duals = np.zeros((svc.shape_fit_[0], len(first)))
    duals[svc.support_, pair_of[own, rank + (rank >= own)]] = sign * svc.dual_coef_
    return duals, sign * svc.intercept_


def _vote(decisions: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The first class that wins most of its contests, and each class's narrowest margin (rows, classes)."""
    first, second = np.triu_indices(classes, 1)
    margins = np.full((len(decisions), classes, classes), np.inf)
    margins[:, first, second], margins[:, second, first] = decisions, -decisions
    wins = np.where(np.tri(classes, dtype=bool), margins >= 0, margins > 0)  # as in libsvm, 0 favours the later class
    return wins.sum(axis=2).argmax(axis=1), margins.min(axis=2)


def _choose_cost(kernel: np.ndarray, labels: np.ndarray) -> float:
    from sklearn.model_selection import PredefinedSplit, cross_val_score

    folds = PredefinedSplit(contiguous_folds(labels, FOLDS))
    if not folds.get_n_splits():
        return COSTS[-1]
    correct = [
        cross_val_score(_svc(cost), kernel, labels, cv=folds, scoring=_count_correct, error_score="raise").sum()
        for cost in COSTS
    ]
    # Ties go to the larger cost: under a small one every clip is a support vector, and weights can then sink a class.
    return max(zip(correct, COSTS, strict=True))[1]


def _count_correct(svc: Any, kernel: np.ndarray, labels: np.ndarray) -> int:
    """By the vote that the stored model will use: `svc.predict` rounds differently on a boundary."""
    duals, intercepts = _hyperplanes(svc)
    return np.sum(_vote(kernel @ duals + intercepts, len(svc.classes_))[0] == labels)
