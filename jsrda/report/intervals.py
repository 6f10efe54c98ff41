"""The pieces of a 95% interval: seeded resampling, its percentiles, and Wilson's bounds."""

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
    step = len(drawn) if len(members) < _BLOCK else _BLOCK
    return np.concatenate([drawn[start : start + step, members] @ counts for start in range(0, len(drawn), step)])


def percentile_bounds(resampled: np.ndarray, units: int) -> tuple[float, float]:
    """The expanded percentile interval, whose tails are Φ(-√(n/(n-1)) t₀.₉₇₅,ₙ₋₁) for n units.

    Plain 2.5% tails are too narrow for the ten or so actors that a dataset has.
    """
    from scipy.special import ndtr, stdtrit

    ordered = np.sort(resampled[~np.isnan(resampled)])
    tail = ndtr(-math.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.975)) if units > 1 else 0.0
    outside = int(tail * len(ordered))
    return float(ordered[outside]), float(ordered[-1 - outside])


def wilson_bounds(share: float, trials: int) -> tuple[float, float]:
    """The two p with (share - p)² = z² p (1 - p) / trials."""
    pull = NORMAL_QUANTILE**2 / trials
    centre = share + pull / 2
    radius = math.sqrt(max(pull * share * (1 - share), 0.0) + pull**2 / 4)
    return (centre - radius) / (1 + pull), (centre + radius) / (1 + pull)
