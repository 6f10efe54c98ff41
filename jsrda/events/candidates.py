"""The spans that could be events, and a description of each. All lengths are in steps."""

import numpy as np

LENGTH_RATIO = 1.3  # from one length to the next
MOST_LENGTHS = 12
SHIFTS = 5  # candidates of one length lie this part of it apart
PARTS = 3
FLANK = 3  # on each side: what goes before and after shows whether a span is cut well
WEIGHTS = (1.0, *[0.6] * PARTS, 0.4, 0.4)  # of the whole span, its parts and its flanks
_LEAST_BUSY = 1 / 3  # the share of its steps in which something must happen
_QUIET = 0.05  # a mean vector shorter than this is not scaled up to length 1


def lengths_for(durations: np.ndarray) -> np.ndarray:
    """From the 2nd to the 98th percentile of the events."""
    shortest, longest = np.maximum(np.percentile(durations, [2, 98]), 1)
    count = min(MOST_LENGTHS, 1 + int(np.ceil(np.log(longest / shortest) / np.log(LENGTH_RATIO))))
    return np.unique(np.round(np.geomspace(shortest, longest, count)).astype(int))


def candidates(lengths: np.ndarray, after: int, until: int, *, is_end: bool) -> np.ndarray:
    """(n, 2): those whose stop is past `after` and at most `until`, by stop. Every length reaches the very end."""
    stops = np.arange(after + 1, until + 1)[:, None]
    at_end = is_end & (stops == until)
    regular = (stops >= lengths) & ((stops - lengths) % np.maximum(1, np.round(lengths / SHIFTS)) == 0)
    rows, columns = np.nonzero(regular | at_end)
    return np.column_stack([np.maximum(stops[rows, 0] - lengths[columns], 0), stops[rows, 0]])


def shows_something(vectors: np.ndarray, spans: np.ndarray) -> np.ndarray:
    busy = np.concatenate([[0], np.cumsum(vectors.any(axis=1))])
    return busy[spans[:, 1]] - busy[spans[:, 0]] > _LEAST_BUSY * (spans[:, 1] - spans[:, 0])


def described(vectors: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For each span the mean step vector of the whole, of its parts and of its flanks, joined at length 1."""
    starts, stops = spans.T.astype(float)
    first = max(0, int(starts.min()) - FLANK)
    near = vectors[first : int(stops.max()) + FLANK + 1]
    sums = np.cumsum(near, axis=0, dtype=np.float64).astype(np.float32) - near
    edges = np.column_stack([starts - FLANK, np.linspace(starts, stops, PARTS + 1).T, stops + FLANK])
    inside = np.clip(edges - first, 0, len(near))
    steps = np.minimum(inside.astype(int), len(near) - 1)
    totals = sums[steps] + (inside - steps).astype(np.float32)[..., None] * near[steps]
    since, until = [1, *range(1, PARTS + 1), 0, PARTS + 1], [PARTS + 1, *range(2, PARTS + 2), 1, PARTS + 2]
    pooled, lengths = totals[:, until] - totals[:, since], edges[:, until] - edges[:, since]
    squares = np.einsum("ijk,ijk->ij", pooled, pooled)
    scales = WEIGHTS / np.sqrt(squares + (_QUIET * lengths) ** 2)
    scales /= np.maximum(np.sqrt((scales**2 * squares).sum(axis=1, keepdims=True)), 1e-9)
    return (pooled * scales.astype(np.float32)[..., None]).reshape(len(spans), -1)
