"""Small pieces of array work that several methods share. Samples are rows."""

import numpy as np

from jsrda.errors import InputError

RANK_TOLERANCE = 1e-10  # eigenvalues below this share of the largest are rounding errors


def squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero."""
    return rows * reciprocal(np.sqrt(squared_lengths(rows)))[:, None]


def reciprocal(values: np.ndarray, least: float = 1e-150) -> np.ndarray:
    """1/value, but 0 where the value is below `least`."""
    return np.divide(1, values, out=np.zeros_like(values), where=values >= least)


def squared_distances(rows: np.ndarray, others: np.ndarray, other_squares: np.ndarray) -> np.ndarray:
    """(rows, others). `other_squares` is `squared_lengths(others)`, which callers keep between calls."""
    distances = rows @ others.T
    distances *= -2
    distances += other_squares
    distances += squared_lengths(rows)[:, None]
    return np.maximum(distances, 0, out=distances)


def class_means(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(classes, rows): the matrix that averages each class's rows. An absent class averages to zero."""
    members = (classes[:, None] == labels).astype(float)
    return members / np.maximum(members.sum(axis=1, keepdims=True), 1)


def contiguous_folds(labels: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold. Classes are cut into runs, since neighbouring clips often share an actor.

    An unlabelled row, or the only row of its class, gets -1: it is never held out.
    """
    folds = np.full(len(labels), -1)
    for label in np.unique(labels[labels >= 0]):
        if len(members := np.flatnonzero(labels == label)) > 1:
            folds[members] = np.arange(len(members)) * count // len(members)
    return folds


def lead_over_second(scores: np.ndarray, lone_rival: float = 0.0) -> np.ndarray:
    """Each row's best score less its second best, or less `lone_rival` where there is only one class."""
    ranked = np.sort(scores, axis=1)
    return ranked[:, -1] - (ranked[:, -2] if scores.shape[1] > 1 else lone_rival)


def solve_positive(matrix: np.ndarray, right: np.ndarray, ridge: float | np.ndarray = 0.0) -> np.ndarray:
    """(matrix + diag(ridge))⁻¹ right, for a symmetric matrix, which is overwritten."""
    from scipy.linalg import cho_factor, cho_solve

    matrix[np.diag_indices_from(matrix)] += ridge
    try:
        # The transpose is the same matrix in LAPACK's order, which saves a copy.
        factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:
        raise InputError("the features are too large for the regularisation: scale each row to length 1") from None
    return cho_solve(factor, right, check_finite=False)


def leading_eigenpairs(
    matrix: np.ndarray, count: int, metric: np.ndarray | None = None, scale: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """At most `count` solutions of matrix·v = value·metric·v, largest first, in columns with vᵀ·metric·v = 1.

    Values that are zero beside the largest, or beside `scale`, are left out: their vectors are arbitrary.
    """
    from scipy.linalg import eigh

    size = len(matrix)
    if not size:
        return np.empty(0), np.empty((0, 0))
    if 8 * count < size:  # beyond that share, divide and conquer finds them all sooner
        values, vectors = eigh(matrix, metric, subset_by_index=(size - count, size - 1), check_finite=False)
    if 8 * count >= size or len(values) < count:  # bisection may come back short when values are tied
        values, vectors = eigh(matrix, metric, driver="evd" if metric is None else "gvd", check_finite=False)
    kept = np.flatnonzero(values > RANK_TOLERANCE * max(values[-1], scale, 0))[::-1][:count]
    return values[kept], vectors[:, kept]
