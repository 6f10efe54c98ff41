"""The part of distribution adaptation that pseudo-labels do not change, solved once.

Stack the projections, and place each sample in its own domain's block. The denominator without the MMD is then
B₀ = coupling ⊗ I + β·Sw. The numerator and the MMD are built from the sources' class means and the target's samples
alone, so B₀⁻¹ is needed only on their span. A `Subspace` is a basis of that span.

Rows come sorted: the sources' first, in `groups` of one domain and class, then the target's.
"""

from dataclasses import dataclass

import numpy as np

from jsrda.methods.algebra import class_means, solve_positive


@dataclass(frozen=True)
class Subspace:
    means: np.ndarray  # (groups, basis): the coordinates of the sources' class means
    target: np.ndarray  # (target rows, basis)
    inverse: np.ndarray  # (basis, basis): the products under B₀⁻¹
    embedding: np.ndarray  # (rows, basis): each sample's product with B₀⁻¹·(basis vector)
    solutions: np.ndarray  # B₀⁻¹·(basis vector), in columns: stacked projections, or coefficients of the samples


def primal_subspace(
    rows: np.ndarray, domains: np.ndarray, groups: np.ndarray, coupling: np.ndarray, beta: float
) -> Subspace:
    """For few columns: the basis is that of the stacked projections themselves."""
    sources, columns = len(groups), rows.shape[1]
    placed = np.zeros((len(rows), len(coupling), columns))
    placed[np.arange(len(rows)), domains] = rows
    stacked = placed.reshape(len(rows), -1)
    means = class_means(groups, np.unique(groups)) @ stacked[:sources]
    within = stacked[:sources] - means[groups]
    fixed = np.kron(coupling, np.eye(columns)) + beta * (within.T @ within)
    inverse = solve_positive(fixed, np.eye(len(fixed)))
    return Subspace(means, stacked[sources:], inverse, stacked @ inverse, inverse)


def dual_subspace(
    kernel: np.ndarray, domains: np.ndarray, groups: np.ndarray, coupling: np.ndarray, beta: float
) -> Subspace:
    """The basis is the class means and the target's samples. `kernel` (rows, rows) is overwritten.

    Under (coupling ⊗ I)⁻¹ two samples have the product G = coupling⁻¹[their domains]·kernel. With H removing the
    class means from the source rows, Woodbury gives B₀⁻¹ as the coefficients I − H(I/β + HGH)⁻¹HG.
    """
    sources = len(groups)
    for domain, weights in enumerate(np.linalg.inv(coupling)):
        kernel[slice(*np.searchsorted(domains, [domain, domain + 1]))] *= weights[domains]
    averaging = class_means(groups, np.unique(groups))
    count = len(averaging)

    embedding = np.hstack([kernel[:, :sources] @ averaging.T, kernel[:, sources:]])
    inverse = np.vstack([averaging @ embedding[:sources], embedding[sources:]])
    centred = embedding[:sources] - inverse[groups]
    within = kernel[:sources, :sources] - embedding[:sources, :count][:, groups]
    within -= centred[:, :count].T[groups]
    within *= beta
    correction = solve_positive(within, beta * centred, 1.0)
    embedding -= kernel[:, :sources] @ correction
    inverse = np.vstack([averaging @ embedding[:sources], embedding[sources:]])

    basis = np.eye(len(inverse))
    correction[:, :count] -= averaging.T
    return Subspace(basis[:count], basis[count:], inverse, embedding, np.vstack([-correction, basis[count:]]))
