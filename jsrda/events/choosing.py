"""Choosing among overlapping candidates, without waiting for the end of the recording."""

import numpy as np

from jsrda.kernels import cached_kernel


@cached_kernel()
def choose(spans: np.ndarray, worth: np.ndarray, patience: int, free_from: int, now: float) -> tuple[np.ndarray, int]:
    """Which of the candidates are events, and how many of them can be decided by `now`. They are sorted by stop.

    Each is decided `patience` steps after its stop. It is an event if it belongs to the set of greatest worth, without
    overlaps, among the undecided candidates that have stopped by then. None starts before `free_from`.
    """
    stops, chosen = spans[:, 1].copy(), np.zeros(len(spans), np.bool_)
    for index in range(len(spans)):
        if stops[index] + patience > now:
            return chosen, index
        if spans[index, 0] >= free_from:
            rivals = slice(index + 1, np.searchsorted(stops, stops[index] + patience, side="right"))
            without = _best(spans[rivals, 0], stops[rivals], worth[rivals], free_from)
            if worth[index] + _best(spans[rivals, 0], stops[rivals], worth[rivals], stops[index]) >= without:
                chosen[index], free_from = True, stops[index]
    return chosen, len(spans)


@cached_kernel()
def _best(starts: np.ndarray, stops: np.ndarray, worth: np.ndarray, free_from: int) -> float:
    best = np.zeros(len(starts) + 1)
    for index in range(len(starts)):
        taken = worth[index] + best[np.searchsorted(stops, starts[index], side="right")]
        best[index + 1] = max(best[index], taken) if starts[index] >= free_from else best[index]
    return best[-1]
