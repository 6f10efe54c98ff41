"""Orthogonal matching pursuit and K-SVD. Signals and atoms are rows."""

import numpy as np

from jsrda.lanes import aligned
from jsrda.methods.algebra import reciprocal, squared_lengths, unit_rows
from jsrda.methods.inputs import check_features

TOLERANCE = {4: 1e-5, 8: 1e-10}  # by the size of a float: what OMP takes for rounding
PADDING = 64  # rows of work space start on a cache line and hold a whole number of vectors
STALLED = 1e-4  # K-SVD stops when a round lowers the squared residual by less than this share


def omp(signals: np.ndarray, atoms: np.ndarray, sparsity: int) -> np.ndarray:
    """Codes (signals, atoms) with codes @ atoms ≈ signals. An atom's length has no bearing on its choice.

    A code has fewer than `sparsity` entries where it fits exactly or has used up the rank of the atoms.
    The work is in float32 if both arrays are, else in float64.
    """
    signals, atoms = check_features(signals), check_features(atoms)
    dtype = np.result_type(signals, atoms)
    scales = _scales_to_unit(atoms)[:, None]
    signals, atoms = np.asarray(signals, dtype), np.asarray(atoms * scales, dtype)
    codes = omp_from_products(atoms @ atoms.T, signals @ atoms.T, min(sparsity, atoms.shape[1]))
    return np.asarray(codes * scales.T, dtype)


def _scales_to_unit(atoms: np.ndarray) -> np.ndarray:
    """1/length, or 0 for a zero atom. Exactly 1 where only rounding is amiss, so that unit atoms keep their bits."""
    scales = reciprocal(np.sqrt(squared_lengths(np.asarray(atoms, float))))
    return np.where(np.abs(scales - 1) < 1e-6, 1, scales)


def omp_from_products(gram: np.ndarray, correlations: np.ndarray, sparsity: int) -> np.ndarray:
    """`omp` in the precision of `gram`, given atoms @ atoms.T and signals @ atoms.T for atoms of length 1 or 0."""
    from jsrda.methods.pursuit_kernel import pursue

    gram, correlations = (np.require(array, gram.dtype, ["C", "W"]) for array in (gram, correlations))
    rows, padded = min(sparsity, len(gram)) + 2, -(-len(gram) // PADDING) * PADDING
    space = aligned(np.zeros, (rows, padded), gram.dtype.type)
    bits = space[0].view(f"i{gram.itemsize}")
    return pursue(gram, correlations, space[1:], space[0], bits, np.iinfo(bits.dtype).max, TOLERANCE[gram.itemsize])


def ksvd(signals: np.ndarray, start: np.ndarray, sparsity: int, rounds: int) -> np.ndarray:
    """Unit atoms, improved from `start`, that lower ‖signals − codes @ atoms‖² with `sparsity` atoms per code."""
    best, least = np.asarray(start * _scales_to_unit(start)[:, None], np.result_type(start, np.float32)), np.inf
    exact = 1e-12 * squared_lengths(signals).sum()
    for _ in range(rounds):
        atoms = best.copy()
        codes = omp_from_products(atoms @ atoms.T, signals @ atoms.T, min(sparsity, atoms.shape[1]))
        residual = signals - codes @ atoms
        if squared_lengths(residual).sum() <= exact:
            break
        _update_atoms(atoms, codes, residual)
        error = squared_lengths(residual).sum()
        if error >= least * (1 - STALLED):
            break
        best, least = atoms, error
    return best


def _update_atoms(atoms: np.ndarray, codes: np.ndarray, residual: np.ndarray) -> None:
    """In place, make each atom in turn the best rank-one fit to what its users lack without it."""
    unused = []
    for index, weights in enumerate(codes.T):
        users = np.flatnonzero(weights)
        if not len(users):
            unused.append(index)
            continue
        lacking = residual[users] + np.outer(weights[users], atoms[index])
        atoms[index] = _leading_direction(lacking)
        residual[users] = lacking - np.outer(lacking @ atoms[index], atoms[index])
    worst = np.argsort(-squared_lengths(residual), kind="stable")[: len(unused)]
    atoms[unused[: len(worst)]] = unit_rows(residual[worst])


def _leading_direction(rows: np.ndarray) -> np.ndarray:
    """The first right singular vector, from the smaller Gram matrix."""
    if len(rows) > rows.shape[1]:
        return np.linalg.eigh(rows.T @ rows)[1][:, -1]
    return unit_rows(np.linalg.eigh(rows @ rows.T)[1][:, -1:].T @ rows)[0]
