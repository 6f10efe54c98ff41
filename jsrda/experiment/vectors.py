"""A fold's vectors: its clips' rows, under encoders that are fitted inside the fold."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from sklearn.base import clone

from jsrda import encoding
from jsrda.encoding import Encoder
from jsrda.features.base import ClipRows
from jsrda.features.columns import Columns
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, key_for


@dataclass(frozen=True, eq=False)
class FoldEncoder:
    """An encoder, and the clips that it learns from. Folds, tasks and methods with equal ones share the work."""

    encoder: Encoder
    columns: Columns
    training_clips: tuple[ClipRows, ...]
    keep: bool  # a per-view codebook encodes one set of clips, so storing it as well would only fill the disk

    @cached_property
    def key(self) -> str:
        return key_for("encoders", self.encoder, sorted(clip.key for clip in self.training_clips))

    def fitted(self, cache: Cache) -> Encoder:
        return cache.remember("encoders", self.key, partial(self._fit, cache)) if self.keep else self._fit(cache)

    def _fit(self, cache: Cache) -> Encoder:
        clips = sorted(self.training_clips, key=lambda clip: clip.key)  # so that no draw depends on their names

        def read(index: int, chosen: np.ndarray) -> np.ndarray:
            return np.concatenate(clips[index].read(cache, list, chosen))

        return clone(self.encoder).fit_lazily([clip.count for clip in clips], read, self.columns)


@dataclass(frozen=True, eq=False)
class EncodedClips:
    by: FoldEncoder
    clips: tuple[ClipRows, ...]

    @cached_property
    def key(self) -> str:
        return key_for("vectors", self.by.key, [clip.key for clip in self.clips])

    def vectors(self, cache: Cache, fitted: Encoder | None = None) -> np.ndarray:
        if not self.by.encoder.learns:  # ready-made vectors are quicker to read again than to store
            return np.array([clip.read(cache, next)[0] for clip in self.clips]).reshape(-1, self.by.columns.width)

        def encode() -> np.ndarray:
            encoder = fitted or self.by.fitted(cache)
            # Unit vectors lose nothing that matters in half precision.
            vectors = np.empty((len(self.clips), encoder.dimensions), np.float16)
            for row, clip in enumerate(self.clips):
                vectors[row] = clip.read(cache, encoder.encode)
            return vectors

        return cache.remember("vectors", self.key, encode)


def encode_all(cache: Cache, scheduler: Scheduler, wanted: Iterable[EncodedClips]) -> None:
    """Fill the cache ahead of the folds, so that no two of them fit the same encoder."""
    distinct = {each.key: each for each in wanted if each.by.encoder.learns}
    groups: dict[str, list[EncodedClips]] = {}
    for key, each in distinct.items():
        if not cache.path("vectors", key).exists():
            groups.setdefault(each.by.key, []).append(each)
    cached = len({each.by.key for each in distinct.values()}) - len(groups)
    if distinct:
        warm_up = partial(encoding.warm_up, {type(each.by.encoder) for each in distinct.values()})
        scheduler.map("encode", partial(_encode_group, cache), [*groups.values()], cached, warm_up)


def _encode_group(cache: Cache, group: list[EncodedClips]) -> None:
    encoder = max((each.by for each in group), key=lambda by: by.keep).fitted(cache)
    for each in group:
        each.vectors(cache, encoder)
