"""Which events were matched, and how many."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from jsrda.events.matching import matches
from jsrda.records import Label, SearchedRecording

HOUR = 3600
_GAPS_PER_BATCH = 200


@dataclass(frozen=True)
class JudgedEvent:
    event: Label
    is_true: bool  # else it was found
    matched: bool

    @property
    def kind(self) -> str:
        return "true" if self.is_true else "found"


@dataclass(frozen=True)
class JudgedRecording:
    recording: SearchedRecording
    events: list[JudgedEvent]  # the true ones, then the found ones


@dataclass
class EventCounts:
    true: int = 0
    hits: int = 0
    false_alarms: int = 0


def _batches(spans: np.ndarray) -> list[np.ndarray]:
    """The spans' numbers, parted where none is under way: matching a day's events at once would take gigabytes."""
    order = np.argsort(spans[:, 0])
    gaps = 1 + np.flatnonzero(spans[order[1:], 0] >= np.maximum.accumulate(spans[order[:-1], 1]))
    return [np.sort(batch) for batch in np.split(order, gaps[_GAPS_PER_BATCH::_GAPS_PER_BATCH])]


def judge(recording: SearchedRecording) -> JudgedRecording:
    events, true_count = (*recording.true, *recording.found), len(recording.true)
    spans = np.array([(event.start, event.end + 1) for event in events], int).reshape(-1, 2)
    labels = np.array([event.label for event in events], object)
    matched = np.zeros(len(events), bool)
    for batch in _batches(spans):
        true, found = batch[batch < true_count], batch[batch >= true_count]
        partner = matches(spans[found], labels[found], spans[true], labels[true])
        matched[found[partner >= 0]] = matched[true[partner[partner >= 0]]] = True
    judged = [JudgedEvent(event, row < true_count, bool(matched[row])) for row, event in enumerate(events)]
    return JudgedRecording(recording, judged)


def count_events(
    recordings: Iterable[JudgedRecording], key: Callable[[SearchedRecording, Label], str]
) -> defaultdict[str, EventCounts]:
    counts: defaultdict[str, EventCounts] = defaultdict(EventCounts)
    for judged in recordings:
        for each in judged.events:
            entry = counts[key(judged.recording, each.event)]
            entry.true += each.is_true
            entry.hits += each.is_true and each.matched
            entry.false_alarms += not (each.is_true or each.matched)
    return counts
