"""REWS: a graph-preserving projection, and an SVM whose training clips are weighted by their likeness to the queries."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt
from scipy import sparse
from scipy.linalg import cholesky, qr, solve_triangular

from jsrda.errors import InputError
from jsrda.methods.adaptation import Iterations
from jsrda.methods.algebra import leading_eigenpairs, squared_lengths, unit_rows
from jsrda.methods.base import Method
from jsrda.methods.baselines import fit_plain_svm
from jsrda.methods.inputs import TrainingSet
from jsrda.methods.linear import Cost, LinearSVM, Variance

SHORTEST_ROW = 1e-8


@dataclass(eq=False, repr=False)
class REWS(Method):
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

    @property
    def uses_queries(self) -> bool:
        return True

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        if not len(data.unlabelled_target):
            raise InputError(
                "REWS weighs its training clips by unlabelled clips of the target view, and was given none"
            )
        self.components_, classifier, training = fit_plain_svm(data, self.variance, self.cost, memo)
        queries = self.components_.transform(data.features[data.unlabelled_target])
        labels, split = data.labels[data.labelled], len(training)
        rows = np.vstack([training, queries])
        problem = ProjectionProblem(rows)
        guesses = classifier.predict_with_score(queries)[0]
        inverse_penalties = np.ones(len(rows))

        for _ in range(self.iterations):
            laplacian = graph_laplacian(rows, np.concatenate([labels, guesses]), self.neighbours)
            coefficients, self.projection_ = problem.solve(
                self.beta * laplacian, inverse_penalties / self.regularisation, self.dimensions
            )
            inverse_penalties = 2 * np.maximum(np.sqrt(squared_lengths(coefficients)), SHORTEST_ROW)
            projected = unit_rows(rows @ self.projection_)
            self.weights_ = np.ones(split)
            if self.weights:
                self.weights_ = vote_weights(projected[:split], labels, projected[split:], guesses, self.neighbours)
            classifier = LinearSVM(classifier.cost_).fit(projected[:split], labels, self.weights_)
            guesses = classifier.predict_with_score(projected[split:])[0]
        self.classifier_, self.pseudo_labels_ = classifier, data.classes[guesses]

    def _predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.classifier_.predict_with_score(unit_rows(self.components_.transform(features) @ self.projection_))


class ProjectionProblem:
    """KHK·P = (KLK + G)·P·Θ for the largest Θ, with K = XXᵀ, a diagonal G, and Pᵀ(KLK + G)P = I.

    Every solution with Θ > 0 lies in the span of G⁻¹X. In a basis V of it with VᵀGV = I, the problem has only as
    many unknowns as X has columns.
    """

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self.orthonormal, self.triangle = qr(rows, mode="economic", check_finite=False)

    def solve(self, laplacian: Any, inverse_penalties: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        """P (rows, at most `dimensions`) and XᵀP, which projects any row, given L and the diagonal of G⁻¹."""
        if not self.rows.shape[1]:  # all training clips are the same
            return self.rows, self.triangle
        weighted = self.orthonormal * np.sqrt(inverse_penalties)[:, None]
        factor = cholesky(weighted.T @ weighted, lower=True, check_finite=False)  # V = G⁻¹·orthonormal·factor⁻ᵀ
        to_features = self.triangle.T @ factor  # XᵀV
        images = self.rows @ to_features  # KV, centred next: neither H nor L sees the mean
        images -= images.mean(axis=0)
        denominator = images.T @ (laplacian @ images) + np.eye(len(factor))
        vectors = leading_eigenpairs(images.T @ images, dimensions, denominator)[1]
        coefficients = self.orthonormal @ solve_triangular(factor, vectors, trans="T", lower=True, check_finite=False)
        return coefficients * inverse_penalties[:, None], to_features @ vectors


def graph_laplacian(rows: np.ndarray, labels: np.ndarray, neighbours: int) -> sparse.csr_array:
    """D − W, where W holds the cosine, if positive, of unit rows of one label of which either is near the other."""
    starts, ends, cosines = [], [], []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        similar = rows[members] @ rows[members].T
        np.fill_diagonal(similar, -np.inf)
        nearest = _most_similar(similar, neighbours)
        starts.append(np.repeat(members, nearest.shape[1]))
        ends.append(members[nearest].ravel())
        cosines.append(np.take_along_axis(similar, nearest, axis=1).ravel())
    edges = np.maximum(np.concatenate(cosines), 0), (np.concatenate(starts), np.concatenate(ends))
    graph = sparse.csr_array(edges, shape=(len(rows), len(rows)))
    graph = graph.maximum(graph.T)
    return sparse.csr_array(sparse.diags_array(graph.sum(axis=1)) - graph)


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
