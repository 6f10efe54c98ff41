"""The noise control: |Gaussian| unit vectors that depend on nothing but the seed and each clip's take and view."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jsrda.features.base import ClipRows, Source, Value
from jsrda.features.columns import Columns, columns_of
from jsrda.records import Clip
from jsrda.store.cache import Cache


@dataclass(frozen=True)
class Noise(Source):
    width: int
    seed: int
    name, encoders = "noise", ()

    @property
    def columns(self) -> Columns:
        return columns_of(self.name, self.width)

    def extract(self, clips: Sequence[Clip], *_: object) -> list["_NoiseRow"]:
        return [_NoiseRow(self, f"{clip.take}/{clip.view}") for clip in clips]


class _NoiseRow(ClipRows):
    count, stretched = 1, False

    def __init__(self, source: Noise, name: str) -> None:
        self.key, self._source, self._name = f"{source} {name}", source, name

    def read(self, cache: Cache, use: Callable[[Iterator[np.ndarray]], Value], chosen: object = None) -> Value:
        random = np.random.default_rng([self._source.seed, *self._name.encode(errors="replace")])
        row = random.standard_normal((1, self._source.width), np.float32)
        return use(iter([np.abs(row) / np.linalg.norm(row, axis=1, keepdims=True)]))
