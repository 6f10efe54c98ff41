"""The encoders' equations, written plainly in float64."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import norm

from jsrda.encoding.distances import padded
from jsrda.encoding.search import index_words
from jsrda.encoding.sketches import whole_space
from jsrda.trajectories.columns import COLUMNS


def trajectories(count, seed=0):
    """Rows that lie near 12 directions, as descriptors lie near few."""
    random = np.random.default_rng(seed)
    directions = np.random.default_rng(99).normal(size=(12, COLUMNS))
    rows = random.normal(size=(count, 12)) @ directions + random.normal(size=(count, COLUMNS))
    return (0.1 + 0.02 * rows).astype(np.float32)


def index_of(words, space=None):
    return index_words(padded(words), space or whole_space(padded(words), words.shape[1]))


def distortion(rows, words):
    return cdist(rows, words, "sqeuclidean").min(axis=1).mean()


def llc_codes(rows, words, neighbours, ridge):
    """(n, words)."""
    codes = np.zeros((len(rows), len(words)))
    for code, row, distances in zip(codes, rows, cdist(rows, words), strict=True):
        nearest = np.argsort(distances, kind="stable")[:neighbours]
        shifted = words[nearest].astype(float) - row
        gram = shifted @ shifted.T
        weights = np.linalg.solve(gram + ridge * np.trace(gram) * np.eye(len(gram)), np.ones(len(gram)))
        code[nearest] = weights / weights.sum()
    return codes


def fisher_gradients(rows, weights, means, variances):
    """(2, gaussians, d)."""
    standard = (rows[:, None].astype(float) - means) / np.sqrt(variances)
    posteriors = softmax(np.log(weights) + norm.logpdf(rows[:, None], means, np.sqrt(variances)).sum(axis=2), axis=1)
    of_means = np.einsum("tk,tkd->kd", posteriors, standard) / np.sqrt(weights)[:, None]
    of_variances = np.einsum("tk,tkd->kd", posteriors, standard**2 - 1) / np.sqrt(2 * weights)[:, None]
    return np.stack([of_means, of_variances])
