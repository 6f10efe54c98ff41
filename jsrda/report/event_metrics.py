"""Event F1, precision, recall and false alarms per hour, for one task or as a mean over tasks."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from jsrda.records import EventOutcome
from jsrda.report.event_tallies import HOUR, JudgedRecording, count_events, judge
from jsrda.report.intervals import percentage, percentile_bounds, poisson_bounds, resampled_sums, wilson_bounds
from jsrda.report.scores import Score

F1, PRECISION, RECALL, FALSE_ALARMS = "event_f1", "event_precision", "event_recall", "false_alarms_per_hour"


def fractions(true: Any, hits: Any, false_alarms: Any, hours: Any = 0) -> dict[str, tuple[Any, Any]]:
    """Each metric's numerator and denominator."""
    found = hits + false_alarms
    return {
        F1: (2 * hits, true + found),
        PRECISION: (hits, found),
        RECALL: (hits, true),
        FALSE_ALARMS: (false_alarms, hours),
    }


def _resampled(recordings: Sequence[JudgedRecording], folds: dict[str, int]) -> dict[str, tuple[Any, Any]]:
    """The fractions in the sample, then in each resample of the folds."""
    table = np.zeros((len(folds), 4))
    for fold, counts in count_events(recordings, lambda recording, _: recording.fold).items():
        table[folds[fold], :3] = astuple(counts)
    for judged in recordings:
        table[folds[judged.recording.fold], 3] += judged.recording.seconds / HOUR
    return fractions(*resampled_sums(table, np.arange(len(folds)), len(folds)).T)


def _least_bounds(metric: str, value: float, denominator: float) -> Sequence[float]:
    """For independent events. Resampling sees no spread where all folds agree, as without a false alarm."""
    if not denominator:
        return 0.0, 1.0
    if metric == FALSE_ALARMS:
        return [count / denominator for count in poisson_bounds(value * denominator)]
    if metric == F1:  # it is 2J / (1 + J), where J is the hits' share of all hits, misses and false alarms
        return [2 * end / (1 + end) for end in wilson_bounds(value / (2 - value), denominator * (1 - value / 2))]
    return wilson_bounds(value, denominator)


def score_events(tasks: Sequence[Sequence[JudgedRecording]]) -> list[Score]:
    """Each metric's mean over the tasks. One draw of folds serves all tasks, since they share their people."""
    recordings = [judged.recording for task in tasks for judged in task]
    if not recordings:
        return []
    folds = {fold: number for number, fold in enumerate(sorted({each.fold for each in recordings}))}
    distinct_share = len({each.name for each in recordings}) / len(recordings)  # a second search is no new evidence
    resampled = [_resampled(task, folds) for task in tasks]
    scores = []
    for metric in resampled[0]:
        above, below = np.array([task[metric] for task in resampled]).swapaxes(0, 1)  # (tasks, 1 + RESAMPLES)
        # A task with nothing to divide by scores 0. One that only a resample misses drops out of that mean.
        counted = (below > 0) | (below[:, :1] == 0)
        with np.errstate(invalid="ignore"):
            mean = (above / np.where(below > 0, below, np.inf)).sum(axis=0) / counted.sum(axis=0)
        value, denominator = float(mean[0]), float(below[:, 0].sum())
        least = _least_bounds(metric, value, denominator * distinct_share)
        ends = [value, *percentile_bounds(mean, len(folds)), *least]
        figures = value, max(min(ends), 0.0), max(ends)
        if metric == FALSE_ALARMS:
            scores.append(Score(metric, *figures, len(recordings)))
        else:
            value, low, high = map(percentage, figures)
            scores.append(Score(metric, value, low, high, round(denominator)))
    return scores


def event_scores(outcome: EventOutcome) -> list[Score]:
    """F1, precision and recall in percent, and false alarms per hour; none if the task was skipped."""
    return score_events([[*map(judge, outcome.recordings)]])
