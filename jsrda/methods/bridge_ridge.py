"""The classifier inside `bridge`: ridge regression after whitening by the pairs, worked on the Gram matrix."""

from dataclasses import dataclass

import numpy as np

from jsrda.methods.algebra import reciprocal, solve_positive


@dataclass(frozen=True)
class RidgeSolution:
    """A clip's scores are its products with all rows, times `duals` (rows, classes), plus `intercepts`."""

    duals: np.ndarray
    intercepts: np.ndarray

    def scores(self, products: np.ndarray) -> np.ndarray:
        return products @ self.duals + self.intercepts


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
    sources, targets = pairs[:-1].ravel(), np.tile(pairs[-1], len(pairs) - 1)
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
