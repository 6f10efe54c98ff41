"""A homography from point matches, by RANSAC and a least-squares fit to the inliers.

OpenCV's `findHomography` is slower (scripts/bench/extraction.py), and its other draws would change the trajectories.
"""

import numpy as np

from jsrda.lanes import kernel

_TOLERANCE = 1.0
_CONFIDENCE = 0.995
_MOST_TRIALS = 2000
_FEWEST_MATCHES, _FEWEST_INLIERS = 51, 26


@kernel
def _fit(matches: np.ndarray, chosen: np.ndarray, system: np.ndarray, model: np.ndarray) -> bool:
    """Least squares for the 8 free entries: each match gives a·(x, y, 1) = X·(g x + h y + 1), and so for Y."""
    system[:] = 0
    for match in chosen:
        x, y, to_x, to_y = matches[0, match], matches[1, match], matches[2, match], matches[3, match]
        source = (x, y, 1.0)
        squared = to_x * to_x + to_y * to_y
        for i in range(3):
            for j in range(3):
                product = source[i] * source[j]
                system[i, j] += product
                system[i, 6 + j] -= product * to_x
                system[3 + i, 6 + j] -= product * to_y
                system[6 + i, 6 + j] += product * squared
    for i in range(3):
        for j in range(3):
            system[3 + i, 3 + j] = system[i, j]
    for pivot in range(8):  # the system is symmetric and positive, so its upper half and no row swaps suffice
        if system[pivot, pivot] < 1e-12:
            return False
        for row in range(pivot + 1, 8):
            factor = system[pivot, row] / system[pivot, pivot]
            for column in range(row, 9):
                system[row, column] -= factor * system[pivot, column]
    model[8] = 1
    for row in range(7, -1, -1):
        total = 0.0
        for column in range(row + 1, 9):
            total -= system[row, column] * model[column]
        model[row] = total / system[row, row]
    return True


@kernel
def _mark_inliers(matches: np.ndarray, model: np.ndarray, tolerance: float, inliers: np.ndarray) -> int:
    a, b, c, d, e, f, g, h = model[0], model[1], model[2], model[3], model[4], model[5], model[6], model[7]
    count = 0
    for match in range(matches.shape[1]):
        x, y = matches[0, match], matches[1, match]
        depth = g * x + h * y + 1
        error_x = a * x + b * y + c - matches[2, match] * depth
        error_y = d * x + e * y + f - matches[3, match] * depth
        close = error_x * error_x + error_y * error_y <= (tolerance * depth) ** 2
        inliers[match] = close
        count += close
    return count


@kernel
def fit_homography(matches: np.ndarray, extent: float, homography: np.ndarray) -> bool:
    """Write the (3, 3) map of `matches` (4, n: x, y, X, Y), unless too few matches agree.

    The matches are divided in place by `extent`, the frame's size, to keep the equations well conditioned.
    """
    total = matches.shape[1]
    if total < _FEWEST_MATCHES:
        return False
    for row in range(4):
        for match in range(total):
            matches[row, match] /= extent
    system, model, best = np.empty((9, 9)), np.empty(9), np.empty(9)
    chosen, inliers = np.empty(total, np.int64), np.empty(total, np.bool_)
    state, trial, trials, most = 1, 0, float(_MOST_TRIALS), 0
    while trial < trials:
        trial += 1
        for draw in range(4):
            state = state * 48271 % 2147483647  # a generator of its own: the same draws in every run
            chosen[draw] = state % total
        if _fit(matches, chosen[:4], system, model):
            count = _mark_inliers(matches, model, _TOLERANCE / extent, inliers)
            if count > most:
                most, best, model = count, model, best
                trials = min(trials, np.log(1 - _CONFIDENCE) / np.log1p(-((count / total) ** 4)))
    if most < _FEWEST_INLIERS:
        return False
    for _ in range(2):
        _mark_inliers(matches, best, _TOLERANCE / extent, inliers)
        count = 0
        for match in range(total):
            chosen[count] = match
            count += inliers[match]
        if not _fit(matches, chosen[:count], system, best):
            return False
    for row in range(3):
        for column in range(3):
            homography[row, column] = (
                best[3 * row + column] * (extent if row < 2 else 1) / (extent if column < 2 else 1)
            )
    return True
