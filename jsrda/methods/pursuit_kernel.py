"""The compiled loop of orthogonal matching pursuit."""

import numpy as np
from numba import njit

EXHAUSTED = 1e-7  # a correlation this far below the first is rounding: the fit is exact
DEPENDENT = 1e-10  # an atom's squared distance from the span of those already chosen


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def pursue(gram: np.ndarray, correlations: np.ndarray, sparsity: int) -> np.ndarray:
    """Codes (signals, atoms) from the unit atoms' Gram matrix and their products with the signals.

    The chosen atoms are orthonormalised implicitly. basis[s] holds the products of direction s with all atoms, so
    its entries at the chosen atoms are their Cholesky factor, and a step needs no triangular solve.
    """
    signals, atoms = correlations.shape
    codes = np.zeros((signals, atoms))
    basis = np.empty((sparsity, atoms))
    chosen = np.empty(sparsity, np.int64)
    weights = np.empty(sparsity)
    remaining = np.empty(atoms)
    direction = np.empty(atoms)
    # Without the sign bit, floats sort as their bit patterns do, and an integer maximum vectorises.
    bits = remaining.view(np.int64)
    magnitude = np.int64(0x7FFF_FFFF_FFFF_FFFF)

    for signal in range(signals):
        for k in range(atoms):
            remaining[k] = correlations[signal, k]
        floor = 0.0
        count = 0
        while count < sparsity:
            largest = np.int64(0)
            for k in range(atoms):
                largest = max(largest, bits[k] & magnitude)
            best = atoms
            for k in range(atoms):
                best = min(best, k if bits[k] & magnitude == largest else atoms)
            pivot = gram[best, best]
            for s in range(count):
                pivot -= basis[s, best] ** 2
            if abs(remaining[best]) <= floor or pivot <= DEPENDENT:
                break
            if count == 0:
                floor = EXHAUSTED * abs(remaining[best])

            for k in range(atoms):
                direction[k] = gram[best, k]
            whole = count - count % 4
            for s in range(0, whole, 4):  # four rows a pass: the loop is bound by memory traffic
                a, b, c, d = basis[s, best], basis[s + 1, best], basis[s + 2, best], basis[s + 3, best]
                for k in range(atoms):
                    direction[k] -= a * basis[s, k] + b * basis[s + 1, k] + c * basis[s + 2, k] + d * basis[s + 3, k]
            for s in range(whole, count):
                a = basis[s, best]
                for k in range(atoms):
                    direction[k] -= a * basis[s, k]
            scale = 1 / np.sqrt(pivot)
            weight = remaining[best] * scale
            for k in range(atoms):
                value = direction[k] * scale
                basis[count, k] = value
                remaining[k] -= weight * value
            chosen[count], weights[count] = best, weight
            count += 1

        for s in range(count - 1, -1, -1):
            value = weights[s]
            for later in range(s + 1, count):
                value -= basis[s, chosen[later]] * weights[later]
            weights[s] = value / basis[s, chosen[s]]
            codes[signal, chosen[s]] = weights[s]
    return codes
