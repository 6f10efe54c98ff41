"""A small sample of a clip, from which to judge what moves in it."""

import math

import numpy as np

_MOST_PAIRS = 32
_MOST_PIXELS = 10_000
_LAG = 3  # frames: enough for slow movement to show, and too few for the sensor to drift


class Glimpses:
    """Reduced pairs of nearby frames, spread evenly over a clip of any length in constant memory.

    With `latest`, they are the latest pairs instead.
    """

    def __init__(self, *, latest: bool = False) -> None:
        self._latest = latest
        self.pairs: list[np.ndarray] = []  # each (filtered or raw, earlier or later, height, width)
        self._count, self._stride = 0, _LAG
        self._earlier: np.ndarray | None = None

    def add(self, filtered: np.ndarray, raw: np.ndarray) -> None:
        """The next frame, with and without a median filter."""
        number, self._count = self._count, self._count + 1
        if number % self._stride not in (0, _LAG):
            return
        step = math.ceil(math.sqrt(filtered.size / _MOST_PIXELS))
        glimpse = np.array([filtered[::step, ::step], raw[::step, ::step]])
        if self._earlier is not None:
            self.pairs.append(np.stack([self._earlier, glimpse], axis=1))
        if len(self.pairs) == _MOST_PAIRS and self._latest:
            del self.pairs[0]
        elif len(self.pairs) == _MOST_PAIRS:
            self.pairs, self._stride = self.pairs[::2], 2 * self._stride
        self._earlier = glimpse if number % self._stride == 0 else None

    def values(self) -> np.ndarray:
        return np.concatenate([pair[0, 0].ravel() for pair in self.pairs])
