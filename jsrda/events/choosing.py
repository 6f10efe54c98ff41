"""Choosing among overlapping candidates, without waiting for the end of the recording."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jsrda.kernels import cached_kernel

VOTING_OVERLAP = 0.3
# A candidate waits this share of the longest one for its rivals, less the steps that its window takes to be read.
PATIENCE, READING_DELAY = 0.7, 3


class Found(NamedTuple):
    start: float
    stop: float
    label: int
    score: float


class Scored(NamedTuple):
    spans: np.ndarray  # (n, 2), by stop
    labels: np.ndarray  # each one's best class
    scores: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Scored":
        return Scored(*(array[rows] for array in self))


class Chooser:
    """Takes a recording's candidates as they come. The events do not depend on how many come at once."""

    def __init__(self, threshold: float, longest: int) -> None:
        self._threshold, self._longest = threshold, longest
        self._patience = max(1, round(PATIENCE * longest) - READING_DELAY)
        self._held = Scored(np.empty((0, 2), int), np.empty(0, int), np.empty(0))
        self._free_from, self._latest_stop = 0, 0.0  # of the last chosen candidate, and of its event

    def events(self, new: Scored, now: float) -> Iterator[Found]:
        for span, label, score in zip(*(each.tolist() for each in self.chosen(new, now)), strict=True):
            yield Found(span[0], span[1], label, min(score, 1.0))

    def chosen(self, new: Scored, now: float) -> Scored:
        """The further events, now that all candidates are known that stop by `now`."""
        held = Scored(*map(np.concatenate, zip(self._held, new.at(new.scores > self._threshold), strict=True)))
        self._held = held.at(held.spans[:, 1] > now - self._patience - self._longest)  # decided ones still vote
        margins = held.scores - self._threshold
        worth = margins * np.sqrt(held.spans[:, 1] - held.spans[:, 0])
        rows = np.flatnonzero(choose(held.spans, worth, self._patience, self._free_from, float(now)))
        spans = np.empty((len(rows), 2))
        for span, row in zip(spans, rows, strict=True):
            span[:] = voted(held.spans, held.labels, margins, row, self._patience)
            span[0] = max(span[0], self._latest_stop)
            self._free_from, self._latest_stop = int(held.spans[row, 1]), max(span)
        return held.at(rows)._replace(spans=spans).at(spans[:, 1] - spans[:, 0] > 0.5)


@cached_kernel()
def voted(spans: np.ndarray, labels: np.ndarray, margins: np.ndarray, row: int, patience: int) -> np.ndarray:
    """The mean start and stop of the candidates of this one's class that overlap it, weighted by their margins.

    Any one of them is often too long or too short, since it scores well as soon as it holds the action's core.
    """
    start, stop = spans[row]
    total, weight = np.zeros(2), 0.0
    first = np.searchsorted(spans[:, 1], start, side="right")
    for other in range(first, np.searchsorted(spans[:, 1], stop + patience, side="right")):
        shared = min(stop, spans[other, 1]) - max(start, spans[other, 0])
        union = max(stop, spans[other, 1]) - min(start, spans[other, 0])
        if labels[other] == labels[row] and shared > VOTING_OVERLAP * union:
            total += margins[other] * spans[other]
            weight += margins[other]
    return total / weight


@cached_kernel()
def choose(spans: np.ndarray, worth: np.ndarray, patience: int, free_from: int, now: float) -> np.ndarray:
    """Which of the candidates that can be decided by `now` are events. They are sorted by stop.

    Each is decided `patience` steps after its stop. It is an event if it belongs to the set of greatest worth, without
    overlaps, among the undecided candidates that have stopped by then. None starts before `free_from`.
    """
    stops, chosen = spans[:, 1].copy(), np.zeros(len(spans), np.bool_)
    for index in range(len(spans)):
        if stops[index] + patience > now:
            break
        if spans[index, 0] >= free_from:
            rivals = slice(index + 1, np.searchsorted(stops, stops[index] + patience, side="right"))
            without = _best(spans[rivals, 0], stops[rivals], worth[rivals], free_from)
            if worth[index] + _best(spans[rivals, 0], stops[rivals], worth[rivals], stops[index]) >= without:
                chosen[index], free_from = True, stops[index]
    return chosen


@cached_kernel()
def _best(starts: np.ndarray, stops: np.ndarray, worth: np.ndarray, free_from: int) -> float:
    best = np.zeros(len(starts) + 1)
    for index in range(len(starts)):
        taken = worth[index] + best[np.searchsorted(stops, starts[index], side="right")]
        best[index + 1] = max(best[index], taken) if starts[index] >= free_from else best[index]
    return best[-1]
