"""Gaussian mixtures with diagonal covariances: fitting by EM, and the gradients that make a Fisher vector."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jsrda.encoding.posteriors import pack_coefficients, weighted_powers
from jsrda.kernels import cached_kernel

# No variance falls below this share of the samples' mean variance, so no Gaussian collapses onto duplicates.
VARIANCE_FLOOR = 1e-3
# Early EM steps move the Gaussians far more than the noise of a sample of this size per Gaussian does.
EARLY_SAMPLES_PER_GAUSSIAN = 200


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (g,), means (g, d) and variances (g, d). Sums run in float32, so descriptors should be centred."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def statistics(self, descriptors: np.ndarray) -> np.ndarray:
        """Σₜ γₜₖ·[1, xₜ, xₜ²], (g, 1 + 2d), where γ are the posteriors of the (n, d) descriptors. They add up."""
        return weighted_powers(descriptors, self._coefficients)[: len(self.weights)]

    def gradients(self, statistics: np.ndarray) -> np.ndarray:
        """(2, g, d): Σₜ γₜₖ·z/√wₖ for the means and Σₜ γₜₖ·(z² − 1)/√(2wₖ) for the variances, z = (xₜ − μₖ)/σₖ."""
        return _gradients(np.ascontiguousarray(statistics), self.means, *self._scales)

    @cached_property
    def _scales(self) -> tuple[np.ndarray, np.ndarray]:
        return 1 / np.sqrt(self.variances), 1 / np.sqrt(self.weights)

    @cached_property
    def _coefficients(self) -> np.ndarray:
        """log wₖ·N(x; μₖ, σₖ²), up to a constant, as a linear function of [1, x, x²]."""
        constant = np.log(self.weights) - (np.log(self.variances) + self.means**2 / self.variances).sum(axis=1) / 2
        return pack_coefficients(np.column_stack([constant, self.means / self.variances, -0.5 / self.variances]))


@cached_kernel()
def _gradients(statistics: np.ndarray, means: np.ndarray, scales: np.ndarray, weight_scales: np.ndarray) -> np.ndarray:
    gaussians, width = means.shape
    gradients = np.empty((2, gaussians, width))
    for k in range(gaussians):
        count = statistics[k, 0]
        for j in range(width):
            total, squares, mean = statistics[k, 1 + j], statistics[k, 1 + width + j], means[k, j]
            gradients[0, k, j] = (total - count * mean) * scales[k, j] * weight_scales[k]
            spread = (squares - 2 * mean * total + count * mean * mean) * scales[k, j] * scales[k, j]
            gradients[1, k, j] = (spread - count) * weight_scales[k] * 0.5**0.5
    return gradients


def fit_mixture(samples: np.ndarray, gaussians: int, iterations: int, random: np.random.Generator) -> Mixture:
    """At most as many Gaussians as there are (m, d) samples. The last steps of EM see m, m/2, m/4, … of them."""
    samples = samples.take(random.permutation(len(samples)), axis=0)
    gaussians = min(gaussians, len(samples))
    early = EARLY_SAMPLES_PER_GAUSSIAN * gaussians
    spread = float(samples[:early].var(axis=0, dtype=np.float64).mean()) or 1.0
    means = samples[:gaussians].astype(np.float64)
    # Narrow, equal, round Gaussians make the first step nearly one of k-means.
    mixture = Mixture(np.full(gaussians, 1 / gaussians), means, np.full_like(means, spread / 4))
    for remaining in reversed(range(iterations)):
        statistics = mixture.statistics(samples[: max(early, len(samples) >> remaining)])
        mixture = _maximise(statistics, VARIANCE_FLOOR * spread)
    return mixture


def _maximise(statistics: np.ndarray, least_variance: float) -> Mixture:
    width = statistics.shape[1] // 2
    counts, sums, squares = statistics[:, :1], statistics[:, 1 : 1 + width], statistics[:, 1 + width :]
    means = sums / counts
    # A Gaussian that lost its samples keeps the weight of one, because the gradients divide by √weight.
    weights = np.maximum(counts[:, 0], 1)
    return Mixture(weights / weights.sum(), means, np.maximum(squares / counts - means**2, least_variance))
