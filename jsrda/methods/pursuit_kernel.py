"""The compiled loop of orthogonal matching pursuit."""

import numpy as np

from jsrda.kernels import cached_kernel


@cached_kernel(nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def pursue(
    gram: np.ndarray,
    correlations: np.ndarray,
    basis: np.ndarray,
    remaining: np.ndarray,
    bits: np.ndarray,
    magnitude: int,
    tolerance: float,
) -> np.ndarray:
    """Codes (signals, atoms) from the unit atoms' Gram matrix and their products with the signals.

    The chosen atoms are orthonormalised implicitly. basis[s] holds the products of direction s with all atoms, so
    its entries at the chosen atoms are their Cholesky factor, and a step needs no triangular solve.

    basis (sparsity + 1, padded atoms) and remaining (padded atoms) are zeroed work space. `bits` is `remaining` seen
    as integers: masked by `magnitude` they sort as the absolute values do, and an integer maximum vectorises.
    A code ends when the best correlation, or the best atom's squared distance from those chosen, is within
    `tolerance` of nothing.
    """
    signals, atoms = correlations.shape
    sparsity, padded = len(basis) - 1, basis.shape[1]
    real, whole = gram.dtype.type, bits.dtype.type
    codes = np.zeros_like(correlations)
    chosen = np.empty(sparsity, np.int64)
    weights = np.empty(sparsity)
    direction = basis[sparsity]

    for signal in range(signals):
        for k in range(atoms):
            remaining[k] = correlations[signal, k]
        floor = 0.0
        count = 0
        while count < sparsity:
            largest = whole(0)
            for k in range(padded):
                largest = max(largest, whole(bits[k] & magnitude))
            best = whole(padded)
            for k in range(padded):
                best = min(best, whole(k) if whole(bits[k] & magnitude) == largest else whole(padded))
            if best >= atoms:  # only after an overflow, which puts NaN in the padding
                break
            pivot = np.float64(gram[best, best])
            for s in range(count):
                pivot -= np.float64(basis[s, best]) ** 2
            if abs(remaining[best]) <= floor or pivot <= tolerance:
                break
            if count == 0:
                floor = tolerance * abs(remaining[best])

            for k in range(atoms):
                direction[k] = gram[best, k]
            fours = count - count % 4
            # Memory traffic bounds this loop: take four rows a pass, and begin with those that were read last.
            for step in range(0, fours, 4):
                s = step if count % 2 else fours - 4 - step
                a, b, c, d = basis[s, best], basis[s + 1, best], basis[s + 2, best], basis[s + 3, best]
                first, second, third, fourth = basis[s], basis[s + 1], basis[s + 2], basis[s + 3]
                for k in range(padded):
                    direction[k] -= a * first[k] + b * second[k] + c * third[k] + d * fourth[k]
            for s in range(fours, count):
                a, first = basis[s, best], basis[s]
                for k in range(padded):
                    direction[k] -= a * first[k]
            scale = real(1 / np.sqrt(pivot))
            weight, newest = remaining[best] * scale, basis[count]
            for k in range(padded):
                newest[k] = direction[k] * scale
                remaining[k] -= weight * newest[k]
            chosen[count], weights[count] = best, weight
            count += 1

        for s in range(count - 1, -1, -1):
            value = weights[s]
            for later in range(s + 1, count):
                value -= basis[s, chosen[later]] * weights[later]
            weights[s] = value / basis[s, chosen[s]]
            codes[signal, chosen[s]] = weights[s]
    return codes
