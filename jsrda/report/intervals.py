"""The pieces of a 95% interval: seeded resampling, its percentiles, and the bounds for independent clips."""

import math
from functools import lru_cache

import numpy as np

RESAMPLES = 2000
NORMAL_QUANTILE = 1.959964
_BLOCK = 200  # resamples per product, which bounds memory when the units are many clips


@lru_cache(maxsize=4)
def _multiplicities(units: int) -> np.ndarray:
    """(1 + RESAMPLES, units): how often each unit is drawn. Row 0 is the sample itself."""
    generator = np.random.default_rng(0)
    drawn = np.ones((1 + RESAMPLES, units), np.uint8)
    for row in drawn[1:]:
        row[:] = np.bincount(generator.integers(units, size=units), minlength=units)
    return drawn


def resampled_sums(counts: np.ndarray, members: np.ndarray, units: int) -> np.ndarray:
    """Column sums of counts (rows, columns) in the sample and each resample: (1 + RESAMPLES, columns).

    Row i belongs to unit members[i]. Calls with the same `units` see the same draws.
    """
    drawn = _multiplicities(units)
    if len(members) < _BLOCK:
        return drawn[:, members] @ counts
    from scipy.sparse import csr_array

    sparse = csr_array(counts)  # a clip or a group shows few of the classes
    return np.concatenate([drawn[start : start + _BLOCK, members] @ sparse for start in range(0, len(drawn), _BLOCK)])


def percentile_bounds(resampled: np.ndarray, units: int) -> tuple[float, float]:
    """The expanded percentile interval, whose tails are Φ(-√(n/(n-1)) t₀.₉₇₅,ₙ₋₁) for n units.

    Plain 2.5% tails are too narrow for the ten or so actors that a dataset has.
    """
    from scipy.special import ndtr, stdtrit

    ordered = np.sort(resampled[~np.isnan(resampled)])
    tail = ndtr(-math.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.975)) if units > 1 else 0.0
    outside = int(tail * len(ordered))
    return float(ordered[outside]), float(ordered[-1 - outside])


def wilson_bounds(share: float, trials: float) -> tuple[float, float]:
    """The two p with (share - p)² = z² p (1 - p) / trials."""
    pull = NORMAL_QUANTILE**2 / trials
    centre = share + pull / 2
    radius = math.sqrt(max(pull * share * (1 - share), 0.0) + pull**2 / 4)
    return (centre - radius) / (1 + pull), (centre + radius) / (1 + pull)


def poisson_bounds(count: float) -> tuple[float, float]:
    """Garwood's interval for the mean of a Poisson count."""
    from scipy.special import gammaincinv

    return float(gammaincinv(count, 0.025)) if count else 0.0, float(gammaincinv(count + 1, 0.975))


def paired_bounds(parts: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Bonett and Price's interval for paired proportions: Wald's, with one more clip won and one more lost.

    Each clip has its part of the difference, and a weight. Unequal weights count as fewer clips.
    """
    clips = 1 / np.square(weights).sum()
    centre = clips * parts.sum() / (clips + 2)
    mean_square = (clips**2 * np.square(parts).sum() + 2) / (clips + 2)
    radius = NORMAL_QUANTILE * math.sqrt(max(mean_square - centre**2, 0.0) / (clips + 2))
    return float(centre - radius), float(centre + radius)


def percentage(share: float) -> float:
    """Within ±100, and free of rounding noise and of -0."""
    return round(100 * min(max(float(share), -1.0), 1.0), 10) + 0.0
