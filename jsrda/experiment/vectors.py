"""Where a fold's vectors come from: encoders fitted inside the fold, the user's own features, or noise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from sklearn.base import clone

from jsrda import encoding
from jsrda.encoding import Encoder
from jsrda.features.trajectories.cached import Extracted, with_trajectories
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, digest, key_for
from jsrda.trajectories.columns import COLUMNS


@dataclass(frozen=True, eq=False)
class Fitting:
    """An encoder, and the clips that it learns from. Folds, tasks and methods with equal ones share the work."""

    encoder: Encoder
    clips: tuple[Extracted, ...]
    keep: bool  # a per-view codebook encodes one set of clips, so storing it as well would only fill the disk

    @cached_property
    def key(self) -> str:
        return key_for("encoders", self.encoder, sorted(clip.key for clip in self.clips))

    def fitted(self, cache: Cache) -> Encoder:
        def fit() -> Encoder:
            return clone(self.encoder).fit_samples(self._samples(cache))

        return cache.remember("encoders", self.key, fit) if self.keep else fit()

    def _samples(self, cache: Cache) -> np.ndarray:
        """`per_clip` random rows of each clip, thinned to `max_samples` before any is read."""
        clips = sorted(self.clips, key=lambda clip: clip.key)
        rng = np.random.default_rng(self.encoder.seed)
        counts = np.array([min(clip.count, self.encoder.per_clip) for clip in clips], np.int64)
        if counts.sum() > self.encoder.max_samples:
            counts = rng.multivariate_hypergeometric(counts, self.encoder.max_samples)
        samples = np.empty((counts.sum(), COLUMNS), np.float32)
        for clip, stop, count in zip(clips, np.cumsum(counts), counts, strict=True):
            chosen = np.sort(rng.choice(clip.count, count, replace=False))
            np.concatenate(with_trajectories(cache, clip, list, chosen), out=samples[stop - count : stop])
        return samples


@dataclass(frozen=True, eq=False)
class Encoded:
    """Some clips under one fitted encoder."""

    fitting: Fitting
    clips: tuple[Extracted, ...]

    @cached_property
    def key(self) -> str:
        return key_for("vectors", self.fitting.key, [clip.key for clip in self.clips])

    def rows(self, cache: Cache, encoder: Encoder | None = None) -> np.ndarray:
        def encode() -> np.ndarray:
            fitted = encoder or self.fitting.fitted(cache)
            # Unit vectors lose nothing that matters in half precision.
            vectors = np.empty((len(self.clips), fitted.dimensions), np.float16)
            for row, clip in enumerate(self.clips):
                vectors[row] = with_trajectories(cache, clip, fitted.encode)
            return vectors

        return cache.remember("vectors", self.key, encode)


@dataclass(frozen=True, eq=False)
class Imported:
    """The user's own vectors. They pass through the cache, so that a job need not carry them."""

    key: str

    def rows(self, cache: Cache) -> np.ndarray:
        return cache.require("vectors", self.key)


@dataclass(frozen=True, eq=False)
class Noise:
    """The control: |Gaussian| unit vectors that depend on nothing but the seed and each clip's take and view."""

    names: tuple[str, ...]
    dimensions: int
    seed: int

    @cached_property
    def key(self) -> str:
        return digest("noise", self.names, self.dimensions, self.seed)

    def rows(self, cache: Cache) -> np.ndarray:
        noise = np.empty((len(self.names), self.dimensions), np.float32)
        for row, name in zip(noise, self.names, strict=True):
            np.random.default_rng([self.seed, *name.encode(errors="replace")]).standard_normal(dtype="f4", out=row)
        return np.abs(noise) / np.linalg.norm(noise, axis=1, keepdims=True)


Vectors = Encoded | Imported | Noise


def joined(parts: Sequence[np.ndarray], width: int | None = None) -> np.ndarray:
    """Several encoders' unit vectors as one. Zeros pad it to `width`: a codebook per view may come out short."""
    ends = np.cumsum([part.shape[1] for part in parts])
    rows = np.zeros((len(parts[0]), width or ends[-1]), np.float32)
    for part, end in zip(parts, ends, strict=True):
        rows[:, end - part.shape[1] : end] = part
    if len(parts) > 1:
        rows /= np.sqrt(np.float32(len(parts)))
    return rows


def encode_all(cache: Cache, scheduler: Scheduler, wanted: Iterable[Vectors]) -> None:
    """Fill the cache ahead of the folds, so that no two of them fit the same encoder."""
    distinct = {vectors.key: vectors for vectors in wanted if isinstance(vectors, Encoded)}
    groups: dict[str, list[Encoded]] = {}
    for key, vectors in distinct.items():
        if not cache.path("vectors", key).exists():
            groups.setdefault(vectors.fitting.key, []).append(vectors)
    cached = len({vectors.fitting.key for vectors in distinct.values()}) - len(groups)
    if distinct:
        scheduler.map("encode", partial(_encode_group, cache), [*groups.values()], cached, encoding.warm_up)


def _encode_group(cache: Cache, group: list[Encoded]) -> None:
    encoder = max((vectors.fitting for vectors in group), key=lambda fitting: fitting.keep).fitted(cache)
    for vectors in group:
        vectors.rows(cache, encoder)
