"""The linear SVM and the PCA that REWS and the baselines share."""

from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Self

import numpy as np
from annotated_types import Gt, Le

from jsrda.methods.algebra import leading_eigenpairs, unit_rows
from jsrda.methods.base import Estimator
from jsrda.store.registry import storable

Cost = Annotated[float, Gt(0), Le(1e6)] | None
Variance = Annotated[float, Gt(0), Le(1)]
COSTS = (0.1, 1.0, 10.0, 100.0)
FOLDS = 3
SOLVER_STEPS = 1_000_000  # libsvm may otherwise never finish on huge features that it cannot separate


@storable("principal-components", "mean_", "factors_")
@dataclass(eq=False, repr=False)
class PrincipalComponents(Estimator):
    """The fewest principal components that hold a share of the variance; each output row is scaled to length 1."""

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
    """scikit-learn's one-against-one `SVC`, kept as a hyperplane per pair of classes.

    Without a `cost`, C is the smallest of 0.1, 1, 10 and 100 that does best in 3-fold validation.
    """

    cost: Cost = None

    def fit(self, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> Self:
        self._start_fit()
        rows = np.asarray(rows, float)
        if weights is not None:  # SVC drops rows of no weight, and then numbers its support vectors without them
            rows, labels, weights = rows[weights > 0], labels[weights > 0], weights[weights > 0]
        self.classes_, labels = np.unique(labels, return_inverse=True)
        kernel = rows @ rows.T
        self.cost_ = _choose_cost(kernel, labels) if self.cost is None else self.cost
        duals, self.intercepts_ = _solve(kernel, labels, self.cost_, weights)
        self.coefficients_ = rows.T @ duals
        return self

    def predict_with_score(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Labels, and the winner's narrowest margin over another class, cut to between 0 and 1."""
        winners, margins = _vote(rows @ self.coefficients_ + self.intercepts_, len(self.classes_))
        return self.classes_[winners], np.clip(margins, 0, 1)


def _solve(
    kernel: np.ndarray, labels: np.ndarray, cost: float, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Dual coefficients (rows, pairs of classes) and intercepts. A positive value favours a pair's first class."""
    from sklearn import config_context
    from sklearn.svm import SVC

    classes = labels.max() + 1
    first, second = np.triu_indices(classes, 1)
    duals = np.zeros((len(labels), len(first)))
    if classes == 1:
        return duals, np.zeros(0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        # A seed keeps SVC from drawing on NumPy's global generator; the solution does not depend on it.
        svc = SVC(C=cost, kernel="precomputed", max_iter=SOLVER_STEPS, random_state=0).fit(kernel, labels, weights)
    # A support vector has one coefficient for each class but its own, in order.
    own = labels[svc.support_]
    rank = np.arange(classes - 1)[:, None]
    pair_of = np.zeros((classes, classes), int)
    pair_of[first, second] = pair_of[second, first] = np.arange(len(first))
    sign = -1 if classes == 2 else 1  # scikit-learn turns a two-class model round
    duals[svc.support_, pair_of[own, rank + (rank >= own)]] = sign * svc.dual_coef_
    return duals, sign * svc.intercept_


def _vote(decisions: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The first class that wins most of its contests, and its narrowest margin."""
    first, second = np.triu_indices(classes, 1)
    votes = np.zeros((len(decisions), classes), int)
    np.add.at(votes, (np.arange(len(decisions))[:, None], np.where(decisions > 0, first, second)), 1)
    winners = votes.argmax(axis=1)
    margins = np.where(first == winners[:, None], decisions, np.where(second == winners[:, None], -decisions, np.inf))
    return winners, margins.min(axis=1, initial=np.inf)


def _choose_cost(kernel: np.ndarray, labels: np.ndarray) -> float:
    # Each class is cut into runs, so that neighbouring clips, which often share an actor, stay together.
    folds = np.full(len(labels), -1)
    for label in range(labels.max() + 1):
        members = np.flatnonzero(labels == label)
        if len(members) > 1:  # a class's only clip always trains
            folds[members] = np.arange(len(members)) * FOLDS // len(members)
    if folds.max() < 0:
        return COSTS[-1]
    correct = np.zeros(len(COSTS), int)
    for fold in np.unique(folds[folds >= 0]):
        train, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        inner, outer = kernel[np.ix_(train, train)], kernel[np.ix_(held, train)]
        for index, cost in enumerate(COSTS):
            duals, intercepts = _solve(inner, labels[train], cost)
            correct[index] += np.sum(_vote(outer @ duals + intercepts, labels.max() + 1)[0] == labels[held])
    # Ties go to the larger cost: under a small one every clip is a support vector, and weights can then sink a class.
    return COSTS[np.flatnonzero(correct == correct.max())[-1]]
