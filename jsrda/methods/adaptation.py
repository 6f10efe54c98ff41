"""JSRDA's third stage, which is JGSA with any number of sources: a projection per domain into one space."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from annotated_types import Ge, Gt, Le

from jsrda.errors import InputError
from jsrda.methods.adaptation_spaces import Subspace, dual_subspace, primal_subspace
from jsrda.methods.algebra import class_means, leading_eigenpairs, solve_positive, squared_distances, squared_lengths
from jsrda.methods.base import Estimator
from jsrda.methods.inputs import check_features
from jsrda.methods.neighbours import NearestNeighbour
from jsrda.store.registry import storable

Kernel = Literal["rbf", "linear", "primal"]
Iterations = Annotated[int, Ge(1), Le(1000)]
Dimensions = Annotated[int, Ge(1)]
RIDGE = 1e-6


@dataclass(eq=False, repr=False, kw_only=True)
class AdaptationSettings:
    """The settings of `DistributionAdaptation`, which JSRDA and JGSA inherit. The defaults are JSRDA's."""

    beta: Annotated[float, Ge(0)] = 0.1
    dimensions: Dimensions = 1000
    iterations: Iterations = 2
    kernel: Kernel = "rbf"
    kernel_width: Annotated[float, Gt(0)] = 1.0
    closeness: Annotated[float, Gt(0)] = 1.0
    target_variance: Annotated[float, Gt(0)] = 1.0
    balance_mmd: bool = False


@storable(
    "distribution-adaptation",
    "columns_",
    "width_",
    "pseudo_labels_",
    "rows_",
    "coefficients_",
    "shares_",
    "projections_",
)
class DistributionAdaptation(AdaptationSettings, Estimator):
    """Projections F_i of the sources and F_t of the target that maximise the first trace against the second:

        Σ_i  β·F_iᵀ Sb_i F_i + μ·F_tᵀ St F_t
        Σ_i  MMD(i, t) + λ‖F_i − F_t‖² + β·F_iᵀ Sw_i F_i + μ‖F_t‖²

    λ is `closeness` and μ is `target_variance`. The MMD per class uses 1-NN pseudo-labels for the target.
    """

    def fit(self, sources: Sequence[np.ndarray], labels: Sequence[np.ndarray], target: np.ndarray) -> Self:
        """Rows and labels for each source, and the target's rows. None may be empty."""
        self.fit_transform(sources, labels, target)
        return self

    def fit_transform(
        self, sources: Sequence[np.ndarray], labels: Sequence[np.ndarray], target: np.ndarray
    ) -> np.ndarray:
        """The projections of all rows, in the order given: (rows, at most `dimensions`)."""
        self._start_fit()
        target = check_features(target)
        sources = [check_features(source, target.shape[1]) for source in sources]
        sizes_given = [len(source) for source in sources]
        if not sources or 0 in (*sizes_given, len(target)) or sizes_given != [len(part) for part in labels]:
            raise InputError("adaptation needs rows in the target and in every source, and a label for each source row")
        self.columns_ = np.any([part.any(axis=0) for part in (*sources, target)], axis=0)  # sparse codes use few
        self.columns_[0] = True  # never none
        rows = np.concatenate([part.compress(self.columns_, axis=1) for part in (*sources, target)], dtype=float)
        domains = np.repeat(np.arange(len(sources) + 1), [*sizes_given, len(target)])
        classes, source_labels = np.unique(np.concatenate(labels), return_inverse=True)
        split = len(source_labels)
        group_keys, groups, sizes = np.unique(
            np.column_stack([domains[:split], source_labels]), axis=0, return_inverse=True, return_counts=True
        )
        groups = groups.ravel()
        coupling = self._coupling(len(sources))

        is_primal = self.kernel != "rbf" and len(coupling) * rows.shape[1] <= len(rows)
        if is_primal:
            space = primal_subspace(rows, domains, groups, coupling, self.beta)
        else:
            space = dual_subspace(self._fit_kernel(rows), domains, groups, coupling, self.beta)
        guesses = NearestNeighbour().fit(rows[:split], source_labels).predict_with_score(rows[split:])[0]
        directions, projected, guesses = self._iterate(space, group_keys, sizes, source_labels, guesses)
        self.pseudo_labels_ = classes[guesses]

        solution = space.solutions @ directions
        shares = np.linalg.inv(coupling)[:, domains]
        if self.kernel == "rbf":
            self.rows_, self.coefficients_, self.shares_ = rows, solution, shares
        elif is_primal:
            self.projections_ = solution.reshape(len(coupling), rows.shape[1], solution.shape[1])
        else:
            self.projections_ = np.stack([rows.T @ (solution * share[:, None]) for share in shares])
        return projected

    def transform(self, rows: np.ndarray, domain: int = -1) -> np.ndarray:
        """Project rows of the source with that index, or by default of the target."""
        rows = np.asarray(check_features(rows, len(self.columns_)), float)
        used = rows.compress(self.columns_, axis=1)
        if self.kernel != "rbf":
            return used @ self.projections_[domain]
        distances = squared_distances(used, self.rows_, self._squares)
        distances += squared_lengths(rows.compress(~self.columns_, axis=1))[:, None]
        kernel = np.exp(distances / -self.width_)
        return (kernel * self.shares_[domain]) @ self.coefficients_

    @cached_property
    def _squares(self) -> np.ndarray:
        return squared_lengths(self.rows_)

    def _coupling(self, sources: int) -> np.ndarray:
        """Σ_i λ‖F_i − F_t‖² + μ‖F_t‖² as a quadratic form over the domains."""
        coupling = np.diag([self.closeness] * sources + [sources * (self.closeness + self.target_variance)])
        coupling[-1, :-1] = coupling[:-1, -1] = -self.closeness
        return coupling + RIDGE * np.eye(sources + 1)

    def _fit_kernel(self, rows: np.ndarray) -> np.ndarray:
        if self.kernel != "rbf":
            return rows @ rows.T
        squares = squared_lengths(rows)
        kernel = squared_distances(rows, rows, squares)
        # The floor keeps rounding from being blown up into structure when all rows are equal.
        self.width_ = float(self.kernel_width * max(kernel.mean(), 1e-4 * squares.mean(), 1e-300))
        kernel *= -1 / self.width_
        return np.exp(kernel, out=kernel)

    def _iterate(
        self, space: Subspace, group_keys: np.ndarray, sizes: np.ndarray, source_labels: np.ndarray, guesses: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The directions in the space's basis, the projected rows and the last pseudo-labels.

        group_keys: (groups, 2), the source and class of each class mean; sizes: its number of rows.
        With the numerator UᵀU, the eigenvectors are B⁻¹Uᵀv/√θ for the eigenpairs (θ, v) of U B⁻¹ Uᵀ.
        The MMD adds one rank to B for each gap between means, and enters B⁻¹ by Woodbury.
        """
        source_of, class_of = group_keys.T
        membership = (source_of == np.unique(source_of)[:, None]) * sizes
        source_sizes = membership.sum(axis=1)
        source_means = membership / source_sizes[:, None] @ space.means
        target_mean = space.target.mean(axis=0)

        spread = space.target - target_mean
        if len(spread) > spread.shape[1]:
            spread = np.linalg.qr(spread, mode="r")
        between = (space.means - source_means[source_of]) * np.sqrt(self.beta * sizes)[:, None]
        numerator = np.vstack([between, np.sqrt(len(source_sizes) * self.target_variance) * spread])
        solved = numerator @ space.inverse
        fixed = solved @ numerator.T
        # Rounding in the scatter is relative to the mean, so equal rows must not leave directions behind.
        scale = float(target_mean @ space.inverse @ target_mean) * 1e-2 * self.target_variance

        marginal_weights = class_weights = np.ones(len(source_sizes))
        if self.balance_mmd:
            marginal_weights = 1 / (1 / source_sizes + 1 / len(guesses))
            class_weights = marginal_weights / np.bincount(source_of)
        marginal_gaps = (source_means - target_mean) * np.sqrt(marginal_weights)[:, None]

        for _ in range(self.iterations):
            class_gaps = space.means - class_means(guesses, class_of) @ space.target
            class_gaps *= np.sqrt(class_weights[source_of])[:, None]
            gaps = np.vstack([marginal_gaps, class_gaps[np.isin(class_of, guesses)]])
            crossed = gaps @ solved.T
            correction = solve_positive(gaps @ space.inverse @ gaps.T, crossed, 1.0)
            values, vectors = leading_eigenpairs(fixed - crossed.T @ correction, self.dimensions, scale=scale)
            directions = (numerator.T - gaps.T @ correction) @ (vectors / np.sqrt(values))
            projected = space.embedding @ directions
            classifier = NearestNeighbour().fit(projected[: len(source_labels)], source_labels)
            previous, guesses = guesses, classifier.predict_with_score(projected[len(source_labels) :])[0]
            if np.array_equal(previous, guesses):
                break
        return directions, projected, guesses
