"""The classifier inside `bridge`: ridge regression after whitening by the pairs, in its dual and its primal form."""

from dataclasses import dataclass

import numpy as np

from jsrda.errors import InputError
from jsrda.methods.algebra import reciprocal, solve_positive, squared_lengths

_BLOCK = 4096  # rows


@dataclass(frozen=True)
class RidgeSolution:
    """A clip's scores are its row of the table that was solved on, times `weights`, plus `intercepts`."""

    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.weights + self.intercepts


def whitened_ridge(
    gram: np.ndarray,
    rows: np.ndarray,
    outputs: np.ndarray,
    pairs: np.ndarray,
    whitening: float | None,
    regularisation: float,
) -> RidgeSolution:
    """Regress `outputs` (len(rows), classes) on these rows of the Gram matrix.

    `pairs` is (views, n) row numbers, the target last. With D the source-minus-target differences, products become
    xᵀ(I − Dᵀ(DDᵀ + whitening·I)⁻¹D)y, which shrinks the directions in which one performance differs between cameras.
    The training rows are then centred and brought to length 1.
    """
    sources, targets = _sides(pairs)
    kernel = gram[np.ix_(rows, rows)]
    shrinkage = None
    if whitening is not None and len(sources):
        differences = gram[sources] - gram[targets]
        shrinkage = solve_positive(differences[:, sources] - differences[:, targets], differences[:, rows], whitening)
        kernel -= differences[:, rows].T @ shrinkage

    means = kernel.mean(axis=0)
    kernel += means.mean() - means - means[:, None]
    scales = reciprocal(np.sqrt(np.maximum(kernel.diagonal(), 0)), least=1e-6)
    kernel *= scales * scales[:, None]
    prior = outputs.mean(axis=0)
    weights = scales[:, None] * solve_positive(kernel, outputs - prior, regularisation)
    weights -= weights.mean(axis=0)  # from weights of centred rows to weights of the rows themselves

    duals = np.zeros((len(gram), outputs.shape[1]))
    duals[rows] = weights
    if shrinkage is not None:
        removed = shrinkage @ weights
        np.subtract.at(duals, sources, removed)
        np.add.at(duals, targets, removed)
    return RidgeSolution(duals, prior - means @ weights)


def whitened_ridge_on_features(
    features: np.ndarray,
    rows: np.ndarray,
    outputs: np.ndarray,
    pairs: np.ndarray,
    whitening: float | None,
    regularisation: float,
) -> RidgeSolution:
    """The same classifier from the features themselves, in memory that grows with the square of their number instead.

    That product is xᵀP⁻¹y with P = I + DᵀD / whitening, so the weights are (ZᵀZ + regularisation·P)⁻¹ZᵀY for the
    centred rows Z of length 1.
    """
    from scipy.linalg import cholesky, solve_triangular

    width, factor = features.shape[1], None
    system = np.eye(width)
    if whitening is not None and pairs[:-1].size:
        sources, targets = _sides(pairs)
        for block in _blocks(len(sources)):
            differences = (features[sources[block]] - features[targets[block]]) / whitening**0.5
            system += differences.T @ differences
        try:
            factor = cholesky(system, check_finite=False).astype(features.dtype)
        except np.linalg.LinAlgError:
            raise InputError("the pairs are too many for so little whitening: raise bridge.whitening") from None
    system *= regularisation

    mean = sum(features[rows[block]].sum(axis=0, dtype=float) for block in _blocks(len(rows))) / len(rows)
    prior, right = outputs.mean(axis=0), np.zeros((width, outputs.shape[1]))
    for block in _blocks(len(rows)):
        unit = features[rows[block]] - np.asarray(mean, features.dtype)
        whitened = unit if factor is None else solve_triangular(factor, unit.T, "T", check_finite=False).T
        unit *= reciprocal(np.sqrt(squared_lengths(whitened)), least=1e-6)[:, None]
        system += unit.T @ unit
        right += unit.T @ (outputs[block] - prior)
    weights = solve_positive(system, right)
    return RidgeSolution(weights, prior - mean @ weights)


def _sides(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every source row of the pairs, and beside each its twin."""
    return pairs[:-1].ravel(), np.tile(pairs[-1], len(pairs) - 1)


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]
