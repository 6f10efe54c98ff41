"""Each protocol's metrics, for one task or as a mean over tasks."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter, eq
from typing import Any

import numpy as np

from jsrda.protocols import PROTOCOLS
from jsrda.records import Outcome
from jsrda.report.intervals import percentile_bounds, resampled_sums, wilson_bounds


@dataclass(frozen=True)
class Score:
    """A percentage with its 95% interval, from `n` predictions."""

    metric: str
    value: float
    low: float
    high: float
    n: int


def metric_name(metric: str) -> str:
    return metric.replace("_", " ")


def _numbered(values: Iterable[Hashable]) -> tuple[np.ndarray, list[Any]]:
    """A number for each value, and the distinct values in order of appearance."""
    listed = list(values)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(listed))}
    return np.fromiter(map(numbers.__getitem__, listed), np.intp, len(listed)), list(numbers)


@dataclass(frozen=True)
class _Rate:
    """A weighted mean of the accuracies in several cells, such as classes or repeats."""

    clip: np.ndarray  # per prediction
    cell: np.ndarray
    right: np.ndarray
    weights: np.ndarray  # per cell

    @classmethod
    def of(cls, clip: np.ndarray, right: np.ndarray, repeat: np.ndarray, group: np.ndarray) -> "_Rate":
        """The mean over repeats of the mean over each repeat's groups."""
        groups = group.max() + 1
        cells, cell = np.unique(repeat * groups + group, return_inverse=True)
        return cls(clip, cell, right, 1 / np.bincount(cells // groups)[cells // groups])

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
    """An outcome's predictions as arrays, read once for all the scores that they enter."""

    def __init__(self, outcome: Outcome) -> None:
        def column(name: str) -> list[Any]:
            return list(map(attrgetter(name), outcome.predictions))

        labels = column("label")
        clip, self.clips = _numbered(column("clip"))
        last_row = np.empty(len(self.clips), np.intp)
        last_row[clip] = np.arange(len(clip))
        self.actors = [outcome.predictions[row].actor for row in last_row.tolist()]
        right = np.fromiter(map(eq, labels, column("predicted")), bool, len(labels))
        rule, pooled = PROTOCOLS[outcome.protocol], np.zeros_like(clip)
        repeat = _numbered(column("repeat"))[0] if rule.by_repeat else pooled
        if rule.unseen:
            held_out = column("held_out")
            group = _numbered(held_out)[0]
            unseen = np.fromiter(map(eq, labels, held_out), bool, len(labels))
            chosen = {"unseen_recall": unseen, "seen_accuracy": ~unseen}
        else:
            group = _numbered(labels)[0] if rule.by_class else pooled
            chosen = {"accuracy": np.ones(len(labels), bool)}
        self.rates = {
            metric: _Rate.of(clip[rows], right[rows], repeat[rows], group[rows])
            for metric, rows in chosen.items()
            if rows.any()
        }


def _harmonic(first: Any, second: Any) -> Any:
    return 2 * first * second / np.maximum(first + second, 1e-300)


def _units(tallies: Sequence[Tally]) -> tuple[list[np.ndarray], int]:
    """Each task's resampling unit per clip, and the number of units: actors if there are two, else clips."""
    actor_of: dict[str, str | None] = {}
    for tally in tallies:
        actor_of.update(zip(tally.clips, tally.actors, strict=True))
    actors = sorted({actor for actor in actor_of.values() if actor is not None})
    number = {actor: unit for unit, actor in enumerate(actors)} if len(actors) > 1 else {}
    unit_of = {clip: number[actor] for clip, actor in actor_of.items() if actor in number}
    alone = sorted(actor_of.keys() - unit_of.keys())
    unit_of.update((clip, unit) for unit, clip in enumerate(alone, len(number)))
    return [np.array([unit_of[clip] for clip in tally.clips]) for tally in tallies], len(number) + len(alone)


def score_tallies(tallies: Sequence[Tally]) -> list[Score]:
    """Each metric's mean over the tasks. One draw of actors serves all tasks, since they share their actors."""
    unit_of_clip, units = _units(tallies)
    samples: dict[str, list[np.ndarray]] = {}
    counts: dict[str, int] = {}
    for tally, unit in zip(tallies, unit_of_clip, strict=True):
        rates = {metric: (rate.resample(unit, units), len(rate.clip)) for metric, rate in tally.rates.items()}
        if len(rates) == 2:
            (unseen, unseen_count), (seen, seen_count) = rates.values()
            rates["harmonic_mean"] = _harmonic(unseen, seen), unseen_count + seen_count
        for metric, (sample, count) in rates.items():
            samples.setdefault(metric, []).append(sample)
            counts[metric] = counts.get(metric, 0) + count

    # Resampling sees no spread where all actors agree, as at 0 or 100%, so Wilson's interval is the least width.
    clips = len({clip for tally in tallies for clip in tally.clips})
    means = {metric: sum(tasks[1:], tasks[0]) / len(tasks) for metric, tasks in samples.items()}
    least = {metric: np.array(wilson_bounds(mean[0], min(clips, counts[metric]))) for metric, mean in means.items()}
    if "harmonic_mean" in means:
        shift = means["harmonic_mean"][0] - _harmonic(means["unseen_recall"][0], means["seen_accuracy"][0])
        least["harmonic_mean"] = _harmonic(least["unseen_recall"], least["seen_accuracy"]) + shift
    scores = []
    for metric, mean in means.items():
        ends = [float(mean[0]), *percentile_bounds(mean, units), *least[metric].tolist()]
        value, low, high = (round(100 * min(max(share, 0.0), 1.0), 10) for share in (ends[0], min(ends), max(ends)))
        scores.append(Score(metric, value, low, high, counts[metric]))
    return scores


def mean_score(outcomes: Iterable[Outcome]) -> list[Score]:
    """Each metric's mean over those of the outcomes, all of one protocol, that have predictions."""
    return score_tallies([Tally(outcome) for outcome in outcomes if outcome.predictions])


def score(outcome: Outcome) -> list[Score]:
    """The metrics of the outcome's protocol; none if the task was skipped."""
    return mean_score([outcome])
