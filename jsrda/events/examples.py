"""What the detector learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

UNKNOWN = -1  # the label of a span that may or may not hold an event
FEWEST_FOLDS, MOST_FOLDS = 3, 5


@dataclass(frozen=True, eq=False)
class Example:
    """One file. Whatever lies outside its spans is background."""

    vectors: np.ndarray  # (steps, width), zero where nothing happens
    spans: np.ndarray  # (n, 2) in steps, the stop excluded
    labels: np.ndarray  # (n,) class numbers, or UNKNOWN
    group: int = 0  # files of one group share people
    is_cut: bool = False  # it shows one action, and nothing around it

    def between(self, start: int, stop: int) -> "Example":
        """A span that is cut through is no longer a sure event."""
        spans = np.clip(self.spans - start, 0, stop - start)
        labels = np.where((spans == self.spans - start).all(axis=1), self.labels, UNKNOWN)
        kept = spans[:, 1] > spans[:, 0]
        return replace(self, vectors=self.vectors[start:stop], spans=spans[kept], labels=labels[kept])


def in_folds(examples: Sequence[Example]) -> list[list[Example]]:
    """By group, for choosing the threshold. With too few groups, recordings are cut into stretches instead."""
    groups = sorted({example.group for example in examples})
    folds: list[list[Example]] = [[] for _ in range(MOST_FOLDS)]
    for number, example in enumerate(examples):
        if len(groups) >= FEWEST_FOLDS:
            folds[groups.index(example.group) % MOST_FOLDS].append(example)
        elif example.is_cut or len(examples) >= 4 * MOST_FOLDS:
            folds[number % MOST_FOLDS].append(example)
        else:
            for fold, start, stop in zip(folds, cuts := _cuts(example), cuts[1:], strict=False):
                fold += [example.between(start, stop)] if stop > start else []
    return [fold for fold in folds if fold]


def _cuts(example: Example) -> list[int]:
    """Evenly spaced, but moved to the start of any span that they would cut through."""
    cuts = np.linspace(0, len(example.vectors), MOST_FOLDS + 1)
    for start, stop in example.spans:
        cuts[1:-1][(start < cuts[1:-1]) & (cuts[1:-1] < stop)] = start
    return np.sort(cuts).astype(int).tolist()
