"""k-means by Hartigan's method: move one sample at a time, wherever that lowers the distortion.

Lloyd's method compares a sample with a mean that the sample itself has pulled closer. With a few dozen samples per
word in hundreds of dimensions, that holds most samples where they began.
"""

import numpy as np

from jsrda.encoding.distances import AT_ONCE, measure, padded
from jsrda.encoding.search import index_words, nearest_words
from jsrda.encoding.sketches import whole_space
from jsrda.kernels import cached_kernel, njit

# The words that a sample may move to, until the next search.
SHORTLIST = 6


def fit_codebook(parts: list[np.ndarray], words: int, iterations: int, random: np.random.Generator) -> np.ndarray:
    """At most m float32 words, (words, d), for the (m, d) samples that the parts make side by side."""
    width = sum(part.shape[1] for part in parts)
    rows = padded(*parts)
    means = padded(rows[random.choice(len(rows), min(words, len(rows)), replace=False)])
    members = np.full(len(rows), -1, np.int32)
    sizes = np.zeros(len(means), np.int32)
    changed = np.empty(len(means), np.int64)
    for iteration in range(iterations):
        if iteration & (iteration + 1) == 0:  # 0, 1, 3, 7, …: the words move less and less
            if iteration and not sizes.all():
                _restart_unused(rows, means, sizes, members)
            index = index_words(means, whole_space(means, width))
            shortlists, _ = nearest_words(index, rows, min(SHORTLIST, len(means)), exact=False)
            changed[:] = iteration * len(rows)
        _move_samples(rows, shortlists, means, sizes, members, changed, iteration * len(rows))
    return means[:, :width].copy()


def _restart_unused(rows: np.ndarray, means: np.ndarray, sizes: np.ndarray, members: np.ndarray) -> None:
    """Put the words that have no samples, such as duplicates, on the samples that lie farthest from their own."""
    unused = np.flatnonzero(sizes == 0)
    means[unused] = rows[np.argsort(-_distortions(rows, means, members), kind="stable")[: len(unused)]]


@cached_kernel(fastmath=True)
def _distortions(rows: np.ndarray, means: np.ndarray, members: np.ndarray) -> np.ndarray:
    distortions = np.empty(len(rows) + AT_ONCE, np.float32)
    for row in range(len(rows)):
        measure(rows, row, means, members, row, row + 1, distortions[row:])
    return distortions[: len(rows)]


@cached_kernel(fastmath=True, error_model="numpy")
def _move_samples(
    rows: np.ndarray,
    shortlists: np.ndarray,
    means: np.ndarray,
    sizes: np.ndarray,
    members: np.ndarray,
    changed: np.ndarray,
    start: int,
) -> None:
    """One pass. Leaving a word of n samples saves n/(n − 1)·d² of distortion, and joining one costs n/(n + 1)·d².

    Visits to samples are counted, from `start` on in this pass. `changed` holds the last at which each word moved.
    """
    listed = shortlists.shape[1]
    choices, distances = np.empty(1 + listed, np.int32), np.empty(1 + listed + AT_ONCE, np.float32)
    for row in range(len(rows)):
        old = members[row]
        new = shortlists[row, 0]
        if old >= 0:
            if sizes[old] == 1:
                continue
            choices[0], count, latest = old, 1, changed[old]
            for place in range(listed):
                choices[count] = shortlists[row, place]
                count += choices[count] != old
                latest = max(latest, changed[shortlists[row, place]])
            if latest < start + row - len(rows):  # it stayed in the last pass, with the same choices
                continue
            measure(rows, row, means, choices, 0, count, distances)
            new, least = old, sizes[old] / (sizes[old] - 1) * distances[0]
            for place in range(1, count):
                word = choices[place]
                cost = sizes[word] / (sizes[word] + 1) * distances[place]
                if cost < least:
                    new, least = word, cost
            if new == old:
                continue
            _shift(rows, row, means, sizes, old, -1)
            changed[old] = start + row
        _shift(rows, row, means, sizes, new, 1)
        members[row], changed[new] = new, start + row


@njit(inline="always")
def _shift(rows: np.ndarray, row: int, means: np.ndarray, sizes: np.ndarray, word: int, change: int) -> None:
    """Add a sample to a word's running mean, or take it out."""
    sizes[word] += change
    share = np.float32(change / sizes[word])
    for column in range(rows.shape[1]):
        means[word, column] += share * (rows[row, column] - means[word, column])
