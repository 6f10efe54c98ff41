"""An outcome's predictions as arrays, and the weights that each metric gives them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter, eq
from typing import Any

import numpy as np

from jsrda.protocols import MEAN_CLASS_ACCURACY, PROTOCOLS
from jsrda.records import Outcome
from jsrda.report.intervals import resampled_sums

HARMONIC_PARTS = ("unseen_recall", "seen_accuracy")


def harmonic(first: Any, second: Any) -> Any:
    return 2 * first * second / np.maximum(first + second, 1e-300)


def _numbered(values: Iterable[Hashable]) -> tuple[np.ndarray, list[Any]]:
    """A number for each value, and the distinct values in order of appearance."""
    listed = list(values)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(listed))}
    return np.fromiter(map(numbers.__getitem__, listed), np.intp, len(listed)), list(numbers)


@dataclass(frozen=True)
class Rate:
    """A weighted mean of the accuracies in several cells, such as classes or repeats."""

    clip: np.ndarray  # per prediction
    cell: np.ndarray
    right: np.ndarray
    weights: np.ndarray  # per cell
    efficiency: float = 1.0  # what a clip is worth, beside one in a plain accuracy

    @classmethod
    def of(cls, clip: np.ndarray, right: np.ndarray, repeat: np.ndarray, group: np.ndarray) -> "Rate":
        """The mean over repeats of the mean over each repeat's groups."""
        groups = group.max() + 1
        cells, cell = np.unique(repeat * groups + group, return_inverse=True)
        return cls(clip, cell, right, 1 / np.bincount(cells // groups)[cells // groups])

    @property
    def shares(self) -> np.ndarray:
        """Each prediction's weight: the rate is `shares @ right`."""
        return (self.weights / self.weights.sum() / np.bincount(self.cell))[self.cell]

    def resample(self, unit_of_clip: np.ndarray, units: int) -> np.ndarray:
        """The rate in the sample, then in each resample. Cells that a resample misses drop out of its mean."""
        members, row = np.unique(unit_of_clip, return_inverse=True)
        cells = len(self.weights)
        slot = row[self.clip] * cells + self.cell
        right, asked = (
            resampled_sums(np.bincount(slot, counted, len(members) * cells).reshape(-1, cells), members, units)
            for counted in (self.right, np.ones(len(slot)))
        )
        with np.errstate(invalid="ignore"):
            return (right / np.maximum(asked, 1)) @ self.weights / (np.minimum(asked, 1) @ self.weights)


class Tally:
    """Read once, for all the scores and differences that the predictions enter."""

    def __init__(self, outcome: Outcome) -> None:
        def column(name: str) -> list[Any]:
            return list(map(attrgetter(name), outcome.predictions))

        labels = column("label")
        clip, self.clips = _numbered(column("clip"))
        last_row = np.empty(len(self.clips), np.intp)
        last_row[clip] = np.arange(len(clip))
        self.origins = [(outcome.predictions[row].actor, outcome.predictions[row].group) for row in last_row.tolist()]
        right = np.fromiter(map(eq, labels, column("predicted")), bool, len(labels))
        rule, pooled = PROTOCOLS[outcome.protocol], np.zeros_like(clip)
        repeat = _numbered(column("repeat"))[0] if rule.by_repeat else pooled
        self.rates: dict[str, Rate] = {}
        if rule.unseen:
            held_out = column("held_out")
            group = _numbered(held_out)[0]
            unseen = np.fromiter(map(eq, labels, held_out), bool, len(labels))
            for metric, rows in zip(HARMONIC_PARTS, (unseen, ~unseen), strict=True):
                if rows.any():
                    self.rates[metric] = Rate.of(clip[rows], right[rows], repeat[rows], group[rows])
        elif rule.by_class:
            by_class = Rate.of(clip, right, repeat, _numbered(labels)[0])
            self.rates = {"accuracy": by_class, MEAN_CLASS_ACCURACY: by_class}
        else:
            by_class = Rate.of(clip, right, repeat, _numbered(labels)[0])
            # Kish's effective sample size: a rare class makes the mean as uncertain as a smaller test set would.
            efficiency = 1 / (len(clip) * float(np.square(by_class.shares).sum()))
            self.rates["accuracy"] = Rate.of(clip, right, repeat, pooled)
            self.rates[MEAN_CLASS_ACCURACY] = replace(by_class, efficiency=efficiency)

    @property
    def metrics(self) -> list[str]:
        return [*self.rates, *["harmonic_mean"] * (tuple(self.rates) == HARMONIC_PARTS)]

    def contributions(self, metric: str) -> np.ndarray:
        """(2, clips): each clip's part of the metric, which sum to it, and each clip's weight, which sum to 1.

        A part is weight × metric + the clip's influence on the metric. For a rate, that is just the weight of its
        right predictions. The harmonic mean H(u, s) is linearised, with ∂H/∂u = 2s² / (u + s)².
        """
        rates = [self.rates[name] for name in (HARMONIC_PARTS if metric == "harmonic_mean" else [metric])]
        values = np.array([rate.shares @ rate.right for rate in rates])
        value, slopes = values[0], np.ones(1)
        if len(rates) == 2:
            value, slopes = harmonic(*values), 2 * (values[::-1] / max(values.sum(), 1e-300)) ** 2
        influence, weight = np.zeros((2, len(self.clips)))
        for rate, own_value, slope in zip(rates, values, slopes, strict=True):
            influence += slope * np.bincount(rate.clip, rate.shares * (rate.right - own_value), len(self.clips))
            weight += np.bincount(rate.clip, rate.shares, len(self.clips)) / len(rates)
        return np.array([weight * value + influence, weight])
