"""The sign-flip test of a paired difference, and the interval that inverts it.

Unit u has the part cᵤ of the difference and the weight wᵤ. The test of a difference δ counts the signs s with
|Σ sᵤ (cᵤ - δ wᵤ)| ≥ |Σ (cᵤ - δ wᵤ)|. That holds just if δ lies between Σc / Σw of the flipped units and of the
others, so one list of such spans gives both the p-value and every δ that the test keeps.
"""

from dataclasses import dataclass

import numpy as np

LEVEL = 0.05
FEWEST_UNITS = 6  # to reject anything: the least p is 2 / 2ⁿ
MOST_EXACT_UNITS = 16
DRAWS = 9999  # with the sample itself, p comes in steps of 0.0001
_DECIMALS = 9  # sums that cancel must tie with zero


@dataclass(frozen=True)
class SignFlips:
    p: float  # two-sided, for a difference of zero
    low: float  # infinite if the units are too few to reject anything
    high: float
    exact: bool


def _subset_sums(values: np.ndarray) -> np.ndarray:
    """All 2ⁿ of them, the empty subset first."""
    sums = np.zeros(1, values.dtype)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _drawn_subset_sums(values: np.ndarray) -> np.ndarray:
    """The empty subset, then DRAWS seeded ones. A random byte flips eight units at once."""
    generator, sums = np.random.default_rng(0), np.zeros(1 + DRAWS, values.dtype)
    for start in range(0, len(values), 8):
        table = _subset_sums(values[start : start + 8])
        sums[1:] += table.take(generator.integers(len(table), size=DRAWS, dtype=np.uint8))
    return sums


def sign_flips(parts: np.ndarray, weights: np.ndarray) -> SignFlips:
    """The difference is `parts.sum()`. The weights are positive, and sum to 1."""
    exact = len(parts) <= MOST_EXACT_UNITS
    both = parts + 1j * weights  # summed in one pass
    flipped = _subset_sums(both[1:]) if exact else _drawn_subset_sums(both)  # s and -s count alike
    sides = np.array([flipped, both.sum() - flipped])
    is_trivial = sides.imag.min(axis=0) < weights.min() / 2  # all signs alike: as extreme as the sample, for any δ
    means = (sides.real / np.where(is_trivial, 1, sides.imag)).round(_DECIMALS)
    starts = np.where(is_trivial, -np.inf, means.min(axis=0))
    ends = np.where(is_trivial, np.inf, means.max(axis=0))
    rejected = int(LEVEL * len(flipped))
    low, high = np.partition(starts, rejected)[rejected], -np.partition(-ends, rejected)[rejected]
    return SignFlips(float(np.mean((starts <= 0) & (ends >= 0))), float(low), float(high), exact)
