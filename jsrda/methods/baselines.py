"""Plain classifiers to compare the papers' methods with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Gt

from jsrda.methods.algebra import lead_over_second, solve_positive
from jsrda.methods.base import UNLABELLED, EmbeddingMethod, Method
from jsrda.methods.inputs import TrainingSet
from jsrda.methods.linear import KERNEL_BYTES, Cost, LinearSVM, PrincipalComponents, Variance
from jsrda.store.registry import storable


class SVMMethod(EmbeddingMethod):
    """It ends in a `LinearSVM`."""

    def least_memory(self, labelled: int, unlabelled: int) -> int:
        return KERNEL_BYTES * labelled**2


@storable("source-only", "classes_", "n_features_in_", "classifier_")
@dataclass(eq=False, repr=False)
class SourceOnly(SVMMethod):
    """A linear SVM on the labelled clips, with no regard to views."""

    cost: Cost = None

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        self.classifier_ = LinearSVM(self.cost).fit(data.features[data.labelled], data.labels[data.labelled])


@storable("svm", "classes_", "n_features_in_", "components_", "classifier_")
@dataclass(eq=False, repr=False)
class SVM(SVMMethod):
    """REWS's baseline and starting point: PCA, rows of length 1, and a linear SVM."""

    variance: Variance = 0.99
    cost: Cost = None

    default_encoding: ClassVar[Mapping[str, Any]] = {"llc": {"words": 4000}}

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        self.components_, self.classifier_, _ = fit_pca_svm(data, self.variance, self.cost, memo)

    def _embed(self, features: np.ndarray) -> np.ndarray:
        return self.components_.transform(features)


def fit_pca_svm(
    data: TrainingSet, variance: float, cost: float | None, memo: dict[Any, Any]
) -> tuple[PrincipalComponents, LinearSVM, np.ndarray]:
    """The PCA, the SVM, and the reduced labelled rows that it was trained on."""
    key = ("svm", variance, cost)
    if key not in memo:
        components = PrincipalComponents(variance)
        reduced = components.fit_transform(data.features[data.labelled])
        memo[key] = components, LinearSVM(cost).fit(reduced, data.labels[data.labelled]), reduced
    return memo[key]


@storable("through-pairs", "classes_", "n_features_in_", "coefficients_", "intercepts_")
@dataclass(eq=False, repr=False)
class ThroughPairs(Method):
    """A ridge classifier on the labelled clips and on the other clips of their takes, which inherit the label."""

    regularisation: Annotated[float, Gt(0)] = 1.0

    uses_pairs = True

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        known = data.twin_labels != UNLABELLED
        rows = data.features[known].astype(float)
        labels = data.twin_labels[known]
        targets = np.where(labels[:, None] == np.arange(len(data.classes)), 1.0, -1.0)
        # Classes weigh the same, or one that lacks pairs, and so has half the clips, would seldom be predicted.
        weights = len(labels) / len(data.classes) / np.bincount(labels)[labels]
        mean, prior = np.average(rows, 0, weights), np.average(targets, 0, weights)
        rows = (rows - mean) * np.sqrt(weights)[:, None]
        targets = (targets - prior) * np.sqrt(weights)[:, None]
        if len(rows) < rows.shape[1]:
            self.coefficients_ = rows.T @ solve_positive(rows @ rows.T, targets, self.regularisation)
        else:
            self.coefficients_ = solve_positive(rows.T @ rows, rows.T @ targets, self.regularisation)
        self.intercepts_ = prior - mean @ self.coefficients_

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.coefficients_ + self.intercepts_

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The confidence is the lead as a share of the gap between the regression's targets, −1 and 1."""
        scores = self._class_scores(features)
        return scores.argmax(axis=1), np.clip(lead_over_second(scores, lone_rival=-1) / 2, 0, 1)
