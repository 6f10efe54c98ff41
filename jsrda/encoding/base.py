"""What every encoder shares: sampling, checking its input, and streaming one clip into a unit vector."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Le, MinLen
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from jsrda.errors import InputError
from jsrda.settings import check_parameters
from jsrda.trajectories.columns import COLUMNS, DESCRIPTORS, Descriptor

# Long blocks are cut to this many rows, so that the working arrays stay in the processor's cache.
CHUNK_ROWS = 1024


@dataclass(eq=False, repr=False)
class Encoder(BaseEstimator):
    """Turns a clip's trajectories, (n, 436), into one vector. Subclasses are dataclasses of their settings.

    Fitted state lives in attributes that end in `_` and holds only arrays, numbers and lists of arrays.
    """

    descriptors: Annotated[tuple[Descriptor, ...], MinLen(1)] = ("shape", "hog", "hof", "mbhx", "mbhy")
    per_clip: Annotated[int, Ge(1), Le(1_000_000)] = 200
    max_samples: Annotated[int, Ge(1), Le(2_000_000)] = 100_000
    seed: Annotated[int, Ge(0)] = 0

    @property
    def dimensions(self) -> int:
        """The length of a clip's vector. Fitting on very few samples can shorten it."""
        raise NotImplementedError

    def fit(self, clips: Iterable[np.ndarray]) -> Self:
        """Learn from `per_clip` random trajectories of each clip, holding at most 2·`max_samples` of them."""
        check_parameters(self)
        random = np.random.default_rng(self.seed)
        # Each row draws a ticket and the lowest win, which is a uniform sample however often the losers are dropped.
        rows, tickets, held = [np.empty((0, COLUMNS), np.float32)], [np.empty(0)], 0
        for clip in clips:
            rows.append(subsample(_trajectories(clip), self.per_clip, random))
            tickets.append(random.random(len(rows[-1])))
            held += len(rows[-1])
            if held > 2 * self.max_samples:
                drawn = np.concatenate(tickets)
                winners = np.argsort(drawn)[: self.max_samples]
                rows, tickets, held = [np.concatenate(rows)[winners]], [drawn[winners]], len(winners)
        return self.fit_samples(np.concatenate(rows)[np.argsort(np.concatenate(tickets))[: self.max_samples]])

    def fit_samples(self, samples: np.ndarray) -> Self:
        """Learn from trajectories, (m, 436), or from `max_samples` random ones of them."""
        check_parameters(self)
        random = np.random.default_rng(self.seed)
        samples = _finite(subsample(_trajectories(samples), self.max_samples, random))
        if not len(samples):
            raise InputError(f"{type(self).__name__}: the training clips have no trajectories: nothing in them moves")
        self._learn(samples, random)
        return self

    def encode(self, blocks: Iterable[np.ndarray]) -> np.ndarray:
        """One clip, in any number of (n, 436) blocks, as a float32 unit vector; zeros if it has no trajectories."""
        check_is_fitted(self)
        return unit(self._pool(_chunks(blocks))).astype(np.float32)

    def transform(self, clips: Iterable[np.ndarray]) -> np.ndarray:
        """A row for each (n, 436) clip."""
        return np.array([self.encode([clip]) for clip in clips], np.float32).reshape(-1, self.dimensions)

    @property
    def _columns(self) -> list[slice]:
        """Where the chosen descriptors lie. Their order in the setting, and repeats, make no difference."""
        return [columns for name, columns in DESCRIPTORS.items() if name in self.descriptors]

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        """Set the fitted state from at least one finite float32 trajectory."""
        raise NotImplementedError

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        """The clip's vector, at any scale, from non-empty chunks of finite float32 trajectories."""
        raise NotImplementedError


def subsample(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """At most `count` of the rows, in their order."""
    return rows if len(rows) <= count else rows[np.sort(random.choice(len(rows), count, replace=False))]


def unit(vector: np.ndarray) -> np.ndarray:
    """The vector at length 1, unless it is zero."""
    return vector / (np.linalg.norm(vector) or 1)


def _chunks(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    for block in map(_trajectories, blocks):
        for start in range(0, len(block), CHUNK_ROWS):
            yield _finite(block[start : start + CHUNK_ROWS])


def _trajectories(rows: np.ndarray) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != COLUMNS:
        raise InputError(f"trajectories must be rows of {COLUMNS} numbers, not an array of shape {rows.shape}")
    return rows


def _finite(rows: np.ndarray) -> np.ndarray:
    rows = rows.astype(np.float32, copy=False)
    if not np.isfinite(rows).all():
        raise InputError("trajectories contain NaN or infinite values")
    return rows
