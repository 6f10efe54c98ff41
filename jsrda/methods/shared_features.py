"""JSRDA's first stage: a marginalised denoising autoencoder that rebuilds each view of a take from the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from jsrda.methods.algebra import solve_positive
from jsrda.methods.base import Estimator
from jsrda.methods.inputs import check_features, check_pairs
from jsrda.store.registry import storable

Noise = Annotated[float, Ge(0), Lt(1)]
Layers = Annotated[int, Ge(1), Le(100)]
RIDGE = 1e-5
FLOAT32_CONDITION = 2e4  # the worst condition number that is solved in float32


@storable("shared-features", "factors_")
@dataclass(eq=False, repr=False)
class SharedFeatures(Estimator):
    """Maps x to [tanh(Wx), x]. With the clips of all views as the columns of X, and q = 1 − noise,

        W = q·X S Xᵀ (q²·XXᵀ + q(1−q)·diag(XXᵀ) + 10⁻⁵·I)⁻¹

    S joins the views u ≠ v of each take by exp(−‖xᵘ − xᵛ‖² / (2·bandwidth)). A further layer does the same to
    the tanh output of the one before.
    """

    noise: Noise = 0.6
    layers: Layers = 1
    bandwidth: Annotated[float, Gt(0)] = 2.0

    def fit(self, pairs: np.ndarray) -> Self:
        """pairs: (views, takes, columns)."""
        self.fit_transform(pairs)
        return self

    def fit_transform(self, pairs: np.ndarray) -> np.ndarray:
        """(views, takes, columns) → (views, takes, 2·columns), in float32 if the pairs are."""
        self._start_fit()
        pairs = check_pairs(pairs)
        self.factors_: list[list[np.ndarray]] = []  # per layer, the matrices whose product is Wᵀ
        # Scaled by its diagonal, the system has a condition number of at most 1 + columns·q/noise.
        is_well_posed = pairs.shape[2] * (1 - self.noise) < FLOAT32_CONDITION * self.noise
        hidden = np.asarray(pairs, pairs.dtype if is_well_posed else float)
        for _ in range(self.layers):
            factors, mapped = self._fit_layer(hidden)
            self.factors_.append(factors)
            hidden = np.tanh(mapped, out=mapped).reshape(hidden.shape)
        return np.concatenate([hidden, pairs], axis=2, dtype=pairs.dtype)

    def transform(self, rows: np.ndarray) -> np.ndarray:
        """(rows, columns) → (rows, 2·columns), for clips of any view."""
        hidden = np.asarray(check_features(rows, len(self.factors_[0][0])), float)
        for factors in self._float64_factors:
            for factor in factors:
                hidden = hidden @ factor
            hidden = np.tanh(hidden)
        return np.hstack([hidden, rows])

    @cached_property
    def _float64_factors(self) -> list[list[np.ndarray]]:
        """In float64, since rounding depends on how many rows are transformed together."""
        return [[np.asarray(factor, float) for factor in factors] for factors in self.factors_]

    def _fit_layer(self, pairs: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """The factors of Wᵀ, and Wx for the training rows."""
        kept = 1 - self.noise
        rows = pairs.reshape(-1, pairs.shape[2])
        wanted = self._blend_other_views(pairs).reshape(rows.shape)
        diagonal = (kept * self.noise * np.einsum("ij,ij->j", rows, rows) + RIDGE) / kept**2
        wanted /= kept
        if len(rows) >= rows.shape[1]:
            mapping = solve_positive(rows.T @ rows, rows.T @ wanted, diagonal)
            return [mapping], rows @ mapping

        # Woodbury: Wᵀ = D⁻¹X·(I + XᵀD⁻¹X)⁻¹·wanted. The second factor is also what the fit leaves unexplained.
        scale = diagonal**-0.5
        scaled = rows * scale
        unexplained = solve_positive(scaled @ scaled.T, wanted, 1.0)
        scaled *= scale
        wanted -= unexplained
        return [scaled.T, unexplained], wanted

    def _blend_other_views(self, pairs: np.ndarray) -> np.ndarray:
        """XS, in the shape of `pairs`."""
        by_take = pairs.transpose(1, 0, 2)
        products = by_take @ by_take.transpose(0, 2, 1)
        squares = np.einsum("tvv->tv", products)
        distances = np.maximum(squares[:, :, None] + squares[:, None, :] - 2 * products, 0)
        affinity = np.exp(-distances.astype(float) / (2 * self.bandwidth)).astype(pairs.dtype) * ~np.eye(
            len(pairs), dtype=bool
        )
        blended = np.empty(pairs.shape, pairs.dtype)
        np.matmul(affinity, by_take, out=blended.transpose(1, 0, 2))
        return blended
