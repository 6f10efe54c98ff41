"""A fold's vectors: its clips' rows, under encoders that are fitted inside the fold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.base import clone

from jsrda.encoding import BagEncoder, Encoder
from jsrda.encoding.group import EncoderGroup
from jsrda.experiment.held_rows import HeldRows
from jsrda.experiment.stored_vectors import StoredVectors
from jsrda.features.base import ClipRows
from jsrda.features.columns import Columns
from jsrda.store.cache import Cache, key_for
from jsrda.store.fingerprints import state_digest


@dataclass(frozen=True, eq=False)
class FoldEncoder:
    """An encoder, and the clips that it learns from. Folds, tasks and methods with equal ones share the work."""

    encoder: Encoder
    columns: Columns
    training_clips: tuple[ClipRows, ...]
    keep: bool  # only a model needs more than the vectors, and a codebook is larger than those

    @cached_property
    def key(self) -> str:
        return key_for("encoders", self.encoder, sorted(clip.key for clip in self.training_clips))

    @property
    def in_bytes(self) -> bool:
        return isinstance(self.encoder, BagEncoder) and self.encoder.even_values

    def fitted(self, cache: Cache, rows: HeldRows | None = None) -> Encoder:
        if (encoder := cache.load("encoders", self.key)) is None:
            encoder = self._fit(rows or HeldRows(cache, self.columns))
            if self.keep:
                cache.store("encoders", self.key, encoder)
        return encoder

    def _fit(self, rows: HeldRows) -> Encoder:
        clips = sorted(self.training_clips, key=lambda clip: clip.key)  # so that no draw depends on their names
        counts = [clip.count for clip in clips]
        return clone(self.encoder).fit_lazily(counts, lambda i, chosen: rows.sample(clips[i], chosen), self.columns)


@dataclass(frozen=True, eq=False)
class EncodedClips:
    by: FoldEncoder
    clips: tuple[ClipRows, ...]

    @cached_property
    def key(self) -> str:
        return key_for("vectors", self.by.key, [clip.key for clip in self.clips])

    def stored(self, cache: Cache) -> StoredVectors | None:
        if not self.by.encoder.learns:  # ready-made vectors are quicker to read again than to store
            rows = np.array([clip.read(cache, next)[0] for clip in self.clips])
            return StoredVectors(rows.reshape(-1, self.by.columns.width))
        entry = cache.load("vectors", self.key)
        return None if entry is None else StoredVectors.from_entry(entry, in_bytes=self.by.in_bytes)


def vectors_of(cache: Cache, wanted: Iterable[EncodedClips]) -> dict[str, StoredVectors]:
    """By key. Another processor may fit an encoder a little differently, so all its vectors must be from one fit."""
    found: dict[str, StoredVectors] = {}
    for group in by_encoder(wanted):
        stored = {each: each.stored(cache) for each in group}
        by, fits = group[0].by, {vectors.fit for vectors in stored.values() if vectors}
        if by.keep or len(fits) > 1 or None in stored.values():
            rows = HeldRows(cache, by.columns)
            encoder = by.fitted(cache, rows)
            # Vectors of format 1 name no fit. They were made by the encoder that was stored with them.
            matching = [state_digest(encoder), *([None] if cache.format_of("encoders", by.key) == 1 else [])]
            for each, vectors in stored.items():
                if vectors is None or vectors.fit not in matching:
                    (stored[each],) = encode(rows, [each], [encoder])
        found |= {each.key: vectors for each, vectors in stored.items() if vectors}
    return found


def by_encoder(wanted: Iterable[EncodedClips]) -> list[list[EncodedClips]]:
    groups: dict[str, dict[str, EncodedClips]] = {}
    for each in wanted:
        groups.setdefault(each.by.key, {})[each.key] = each
    return [[*group.values()] for group in groups.values()]


def encode(rows: HeldRows, wanted: Sequence[EncodedClips], encoders: Sequence[Encoder]) -> list[StoredVectors]:
    """Make and store the vectors of the same clips under several fitted encoders. Each clip is read once."""
    clips, group = wanted[0].clips, EncoderGroup(encoders, wanted[0].by.columns)
    # Unit vectors lose nothing that matters in half precision.
    tables = [np.empty((len(clips), encoder.dimensions), np.float16) for encoder in encoders]
    for row, clip in enumerate(clips):
        for table, vector in zip(tables, rows.read(clip, group.encode), strict=True):
            table[row] = vector
    made = []
    for each, encoder, table in zip(wanted, encoders, tables, strict=True):
        made.append(StoredVectors.of(table, state_digest(encoder), in_bytes=each.by.in_bytes))
        rows.cache.store("vectors", each.key, made[-1].as_entry())
    return made
