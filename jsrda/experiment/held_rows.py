"""Clips' rows in memory, for a job that reads them again and again."""

from collections.abc import Callable, Iterator

import numpy as np

from jsrda.features.base import ClipRows, Value
from jsrda.features.columns import Columns
from jsrda.store.cache import Cache

MOST_BYTES = 96 << 20


class HeldRows:
    """The first clips that are sampled stay, as many as fit. Jobs go round their clips, so eviction would keep none."""

    def __init__(self, cache: Cache, columns: Columns) -> None:
        self.cache = cache
        self._room = MOST_BYTES // (4 * columns.width)  # in rows
        self._held: dict[str, tuple[np.ndarray, np.ndarray]] = {}  # the rows, and where their blocks end

    def sample(self, clip: ClipRows, chosen: np.ndarray) -> np.ndarray:
        if clip.key not in self._held:
            if clip.count > self._room:
                return np.concatenate(clip.read(self.cache, list, chosen))
            blocks: list[np.ndarray] = clip.read(self.cache, list)
            self._held[clip.key] = np.concatenate(blocks), np.cumsum([len(block) for block in blocks])
            self._room -= clip.count
        return self._held[clip.key][0][chosen]

    def read(self, clip: ClipRows, use: Callable[[Iterator[np.ndarray]], Value]) -> Value:
        if clip.key not in self._held:
            return clip.read(self.cache, use)
        rows, ends = self._held[clip.key]
        return use(iter(np.split(rows, ends[:-1])))  # in the same blocks, so that sums round alike
