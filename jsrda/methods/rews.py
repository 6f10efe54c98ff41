"""REWS: a graph-preserving projection, and an SVM whose training clips are weighted by likeness to the queries."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from annotated_types import Ge, Gt

from jsrda.errors import InputError
from jsrda.methods.adaptation import Iterations
from jsrda.methods.algebra import leading_eigenpairs, solve_positive, squared_lengths, unit_rows
from jsrda.methods.baselines import SVM, SVMMethod, fit_pca_svm
from jsrda.methods.inputs import TrainingSet
from jsrda.methods.linear import Cost, LinearSVM, Variance
from jsrda.store.registry import storable

if TYPE_CHECKING:
    from scipy import sparse

SHORTEST_ROW = 1e-8


@storable(
    "rews", "classes_", "n_features_in_", "components_", "projection_", "weights_", "classifier_", "pseudo_labels_"
)
@dataclass(eq=False, repr=False)
class REWS(SVMMethod):
    """Starts from method `svm`, then renews in turn the projection, the weights and the queries' pseudo-labels.

    `regularisation` is the paper's λ. Without `weights` only the projection is used.
    """

    neighbours: Annotated[int, Ge(1)] = 4
    beta: Annotated[float, Ge(0)] = 0.7
    regularisation: Annotated[float, Gt(0)] = 2.0
    dimensions: Annotated[int, Ge(1)] = 150
    iterations: Iterations = 7
    weights: bool = True
    variance: Variance = 0.99
    cost: Cost = None

    uses_queries = True
    default_encoding = SVM.default_encoding

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        if not len(data.target_sample):
            raise InputError(
                "REWS weighs its training clips by unlabelled clips of the target view, and was given none"
            )
        self.components_, classifier, training = fit_pca_svm(data, self.variance, self.cost, memo)
        queries = self.components_.transform(data.features[data.target_sample])
        labels, split = data.labels[data.labelled], len(training)
        rows = np.vstack([training, queries])
        problem = ProjectionProblem(rows)
        guesses = classifier.predict_with_score(queries)[0]
        inverse_penalties = np.ones(len(rows))
        guesses_in_graph = None

        for _ in range(self.iterations):
            if guesses_in_graph is None or (guesses_in_graph != guesses).any():
                laplacian = graph_laplacian(rows, np.concatenate([labels, guesses]), self.neighbours)
                roughness, guesses_in_graph = problem.roughness(self.beta * laplacian), guesses
            coefficients, self.projection_ = problem.solve(
                roughness, inverse_penalties / self.regularisation, self.dimensions
            )
            inverse_penalties = 2 * np.maximum(np.sqrt(squared_lengths(coefficients)), SHORTEST_ROW)
            projected = unit_rows(rows @ self.projection_)
            self.weights_ = np.ones(split)
            if self.weights:
                self.weights_ = vote_weights(projected[:split], labels, projected[split:], guesses, self.neighbours)
            classifier = LinearSVM(classifier.cost_).fit(projected[:split], labels, self.weights_)
            guesses = classifier.predict_with_score(projected[split:])[0]
        self.classifier_, self.pseudo_labels_ = classifier, data.classes[guesses]

    def _embed(self, features: np.ndarray) -> np.ndarray:
        return unit_rows(self.components_.transform(features) @ self.projection_)


class ProjectionProblem:
    """KHK·P = (KLK + G)·P·Θ for the largest Θ, with K = XXᵀ, a diagonal G, and Pᵀ(KLK + G)P = I.

    With Q an orthonormal basis of X's columns and T = QᵀG⁻¹Q, every solution with Θ > 0 is P = G⁻¹Q·T⁻¹·A. Then
    KP = KQ·A and PᵀGP = AᵀT⁻¹A, so the problem has only as many unknowns as X has columns.
    """

    def __init__(self, rows: np.ndarray) -> None:
        from scipy.linalg import qr

        self.basis, self.triangle = qr(rows, mode="economic", check_finite=False)
        self.images = rows @ self.triangle.T  # KQ, centred next: neither H nor L sees the mean
        self.images -= self.images.mean(axis=0)
        self.variance = self.images.T @ self.images

    def roughness(self, laplacian: "sparse.csr_array") -> np.ndarray:
        """QᵀKLKQ."""
        return self.images.T @ (laplacian @ self.images)

    def solve(self, roughness: np.ndarray, inverse_penalties: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """P (rows, at most `count`) and XᵀP, which projects any row, given the diagonal of G⁻¹."""
        weighted = self.basis * np.sqrt(inverse_penalties)[:, None]
        penalty = solve_positive(weighted.T @ weighted, np.eye(len(roughness)))
        vectors = leading_eigenpairs(self.variance, count, roughness + penalty)[1]
        return self.basis @ (penalty @ vectors) * inverse_penalties[:, None], self.triangle.T @ vectors


def graph_laplacian(rows: np.ndarray, labels: np.ndarray, neighbours: int) -> "sparse.csr_array":
    """D − W, where W holds the cosine, if positive, of unit rows of one label of which either is near the other."""
    from scipy import sparse

    starts, ends, values = [], [], []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        block = rows[members]
        similar = block @ block.T
        np.fill_diagonal(similar, -np.inf)
        is_near = np.zeros(similar.shape, bool)
        np.put_along_axis(is_near, _most_similar(similar, neighbours), True, axis=1)
        graph = np.where(is_near | is_near.T, np.maximum(similar, 0), 0)
        laplacian = np.diag(graph.sum(axis=1)) - graph
        start, end = laplacian.nonzero()
        starts.append(members[start])
        ends.append(members[end])
        values.append(laplacian[start, end])
    entries = np.concatenate(values), (np.concatenate(starts), np.concatenate(ends))
    return sparse.csr_array(entries, shape=(len(rows), len(rows)))


def vote_weights(
    training: np.ndarray, labels: np.ndarray, queries: np.ndarray, guesses: np.ndarray, neighbours: int
) -> np.ndarray:
    """Weights of mean 1, in proportion to the votes of the queries for their nearest training rows of their class."""
    votes = np.zeros(len(training))
    for label in np.unique(guesses):
        members = np.flatnonzero(labels == label)
        nearest = _most_similar(queries[guesses == label] @ training[members].T, neighbours)
        votes[members] = np.bincount(nearest.ravel(), minlength=len(members))
    voted = np.isin(labels, guesses)  # the other classes keep the weight 1, or the SVM would forget them
    return np.where(voted, votes / votes[voted].mean(), 1.0)


def _most_similar(similar: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-similar, axis=1, kind="stable")[:, :count]
