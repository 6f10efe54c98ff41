"""Each protocol's metrics, for one task or as a mean over tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from jsrda.protocols import PROTOCOLS
from jsrda.records import Outcome
from jsrda.report.intervals import percentage, percentile_bounds, wilson_bounds
from jsrda.report.tallies import HARMONIC_PARTS, Tally, harmonic
from jsrda.report.units import units_of


@dataclass(frozen=True)
class Score:
    """A percentage, or a rate per hour, with its 95% interval, from `n` predictions."""

    metric: str
    value: float
    low: float
    high: float
    n: int


def metric_name(metric: str) -> str:
    return metric.replace("_", " ")


def with_interval(score: Score, decimals: int = 1) -> str:
    return f"{score.value:.{decimals}f} ({score.low:.{decimals}f}-{score.high:.{decimals}f})"


def score_tallies(tallies: Sequence[Tally]) -> list[Score]:
    """Each metric's mean over the tasks. One draw of actors serves all tasks, since they share their actors."""
    units = units_of(tallies)
    samples: dict[str, list[np.ndarray]] = {}
    counts: dict[str, int] = {}
    efficiencies: dict[str, list[float]] = {}
    for tally in tallies:
        unit = units.of(tally)
        rates = {metric: (rate.resample(unit, units.count), len(rate.clip)) for metric, rate in tally.rates.items()}
        if "harmonic_mean" in tally.metrics:
            (unseen, unseen_count), (seen, seen_count) = rates.values()
            rates["harmonic_mean"] = harmonic(unseen, seen), unseen_count + seen_count
        for metric, (sample, count) in rates.items():
            samples.setdefault(metric, []).append(sample)
            counts[metric] = counts.get(metric, 0) + count
        for metric, rate in tally.rates.items():
            efficiencies.setdefault(metric, []).append(rate.efficiency)

    # Resampling sees no spread where all actors agree, as at 0 or 100%, so Wilson's interval is the least width.
    means = {metric: sum(tasks[1:], tasks[0]) / len(tasks) for metric, tasks in samples.items()}
    least = {}
    for metric, tasks in efficiencies.items():
        trials = min(len(units.of_clip), counts[metric]) * sum(tasks) / len(tasks)
        least[metric] = np.array(wilson_bounds(means[metric][0], trials))
    if "harmonic_mean" in means:
        shift = means["harmonic_mean"][0] - harmonic(*(means[part][0] for part in HARMONIC_PARTS))
        least["harmonic_mean"] = harmonic(*(least[part] for part in HARMONIC_PARTS)) + shift
    scores = []
    for metric, mean in means.items():
        ends = [float(mean[0]), *percentile_bounds(mean, units.count), *least[metric].tolist()]
        value, low, high = (percentage(max(share, 0.0)) for share in (ends[0], min(ends), max(ends)))
        scores.append(Score(metric, value, low, high, counts[metric]))
    return scores


def mean_score(outcomes: Iterable[Outcome], *, all_metrics: bool = False) -> list[Score]:
    """Each metric's mean over those of the outcomes, all of one protocol, that have predictions."""
    ran = [outcome for outcome in outcomes if outcome.predictions]
    scores = score_tallies([*map(Tally, ran)])
    return [each for each in scores if all_metrics or each.metric in PROTOCOLS[ran[0].protocol].metrics]


def score(outcome: Outcome, *, all_metrics: bool = False) -> list[Score]:
    """The metrics of the outcome's protocol; none if the task was skipped. `all_metrics` adds mean_class_accuracy."""
    return mean_score([outcome], all_metrics=all_metrics)
