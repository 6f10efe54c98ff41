"""The series encoder: random convolutions over time, after ROCKET (Dempster, Petitjean and Webb, 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Le

from jsrda.encoding.base import unit
from jsrda.encoding.convolutions import DILATIONS, MOST_CHANNELS, POOLINGS, TAPS, pooled, resampled, responses_at
from jsrda.encoding.ordered import OrderedEncoder, channels_of, standardiser, times_of
from jsrda.features.columns import Columns
from jsrda.store.registry import storable

KERNELS_PER_CHANNEL, FEWEST_KERNELS, MOST_KERNELS = 12, 2000, 6000
FURTHEST = 5  # deviations; one wild channel must not drown the others
_PAST_TIES = np.float32(1e-4)  # a bias is one of the responses, and rounding must not decide whether that exceeds it
SQUASH = 1.5  # tanh is given values of this root mean square


@storable("series", "columns_", "flip_", "levels_", "gains_", "kernels_", "biases_", "centre_", "scales_")
@dataclass(eq=False, repr=False)
class Series(OrderedEncoder):
    """Resample the span, standardise its channels, pool each kernel's response four ways, standardise and squash."""

    _tables = ("_channels", "_kernels")

    kernels: Annotated[int, Ge(1), Le(50_000)] | None = None  # None: by the number of channels
    steps: Annotated[int, Ge(2), Le(1024)] = 32
    mirror: Annotated[float, Ge(0), Le(1)] = 0.5  # the weight of the left-right mirror image, if the source has one

    def dimensions_for(self, columns: Columns) -> int:
        return POOLINGS * self._kernel_count(columns)

    def for_steps(self, columns: Columns) -> Self:
        return replace(self, kernels=-(-self._kernel_count(columns) // 4), steps=max(2, self.steps // 4))

    def _kernel_count(self, columns: Columns) -> int:
        return self.kernels or min(max(KERNELS_PER_CHANNEL * len(channels_of(columns)), FEWEST_KERNELS), MOST_KERNELS)

    def _learn(self, clips: Iterator[np.ndarray], columns: Columns, random: np.random.Generator) -> None:
        for table in self._tables:
            self.__dict__.pop(table, None)
        self.flip_ = _flip_of(columns) if self.mirror else None
        sides = np.array([self._sides(rows) for rows in clips])  # (clips, sides, channels, steps)
        self.levels_, self.gains_ = standardiser(np.moveaxis(sides, 2, -1).reshape(-1, sides.shape[2]))
        sides, count = self._standardised(sides), self._kernel_count(columns)
        self.kernels_ = _random_kernels(count, columns, self.gains_ > 0, random)
        places = random.integers([len(sides), self.steps], size=(count, 2))
        self.biases_ = responses_at(np.ascontiguousarray(sides[:, 0]), places, *self._kernels) + _PAST_TIES
        self.centre_, self.scales_ = standardiser(np.array([self._pooled(each) for each in sides]))

    def _vector(self, rows: np.ndarray) -> np.ndarray:
        scores = self._pooled(self._standardised(self._sides(rows)))
        scores -= self.centre_
        scores *= self.scales_
        # A few extreme responses would otherwise make up most of the vector.
        scores *= SQUASH * (len(scores) / (float(scores @ scores) or 1)) ** 0.5
        return unit(np.tanh(scores, out=scores))

    def _sides(self, rows: np.ndarray) -> np.ndarray:
        """(1 or 2, channels, steps): the resampled span, and its mirror image."""
        times = np.ascontiguousarray(times_of(rows, self._source))
        series = resampled(rows.take(self._channels, axis=1), times, self.steps)
        return (
            series[None] if self.flip_ is None else np.stack([series, series[self.flip_[0]] * self.flip_[1][:, None]])
        )

    def _standardised(self, sides: np.ndarray) -> np.ndarray:
        return np.clip((sides - self.levels_[:, None]) * self.gains_[:, None], -FURTHEST, FURTHEST)

    def _pooled(self, sides: np.ndarray) -> np.ndarray:
        found = pooled(sides[0], *self._kernels, self.biases_)
        return (
            found if len(sides) == 1 else found + self.mirror * pooled(sides[1], *self._kernels, self.biases_)
        ).ravel()

    @cached_property
    def _kernels(self) -> list[np.ndarray]:
        kinds = np.int64, np.float32, np.float32, np.int64
        return [np.ascontiguousarray(table, kind) for table, kind in zip(self.kernels_, kinds, strict=True)]

    @cached_property
    def _channels(self) -> np.ndarray:
        return channels_of(self._source)


def _flip_of(columns: Columns) -> list[np.ndarray] | None:
    """For each channel of the mirror image, the channel that it comes from and its sign."""
    if columns.mirror is None:
        return None
    channels, numbered = channels_of(columns), np.zeros((1, columns.width), np.float32)
    numbered[0, channels] = np.arange(1, len(channels) + 1)
    flipped = columns.mirror(numbered)[0, channels]
    return [np.abs(flipped).astype(int) - 1, np.sign(flipped)]


def _random_kernels(count: int, columns: Columns, varies: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Their channels, those channels' weights, their taps and their dilations.

    Each of the source's parts is drawn from equally often, however many channels it has.
    """
    sizes = [part.stop - part.start for part in columns.parts.values()]
    chances = np.repeat(1 / np.array(sizes), sizes) * (varies if varies.any() else 1)
    channels = random.choice(len(chances), (count, MOST_CHANNELS), p=chances / chances.sum())
    weights = random.standard_normal(channels.shape, np.float32)
    weights[np.arange(MOST_CHANNELS) > random.integers(MOST_CHANNELS, size=(count, 1))] = 0
    taps = random.standard_normal((count, TAPS), np.float32)
    taps -= taps.mean(axis=1, keepdims=True)
    taps[::2] = 1 / TAPS  # half see the channels' level, and half their change
    return [channels.astype(np.uint32), weights, taps, random.choice(DILATIONS, count)]
