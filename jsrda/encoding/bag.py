"""What the encoders of unordered descriptors share: choosing among them, and sampling the training clips' rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np
from annotated_types import Ge, Le, MinLen

from jsrda.encoding.base import Encoder, ReadRows
from jsrda.encoding.clips import checked, finite
from jsrda.features.columns import TRAJECTORIES, Columns
from jsrda.settings import check_parameters
from jsrda.trajectories.columns import Descriptor


@dataclass(eq=False, repr=False)
class BagEncoder(Encoder):
    """Treats a clip as a bag of rows, whose order means nothing."""

    even_values: ClassVar[bool] = False  # a vector's values are of about one size, so that 8 bits can hold each

    descriptors: Annotated[tuple[Descriptor, ...], MinLen(1)] = get_args(Descriptor)
    per_clip: Annotated[int, Ge(1), Le(1_000_000)] = 200
    max_samples: Annotated[int, Ge(1), Le(2_000_000)] = 100_000
    seed: Annotated[int, Ge(0)] = 0

    def in_standard_order(self) -> Self:
        """Sort the lists of names, in place. Their order and repeats change no vector, so must change no cache key."""
        return self.set_params(descriptors=tuple(name for name in get_args(Descriptor) if name in self.descriptors))

    def fit_lazily(self, counts: Sequence[int], read: ReadRows, columns: Columns = TRAJECTORIES) -> Self:
        """Learn from `per_clip` random rows of each clip, thinned to `max_samples` before any is read.

        One generator draws for each clip in turn, so the result depends on the clips' order.
        """
        check_parameters(self)
        random = np.random.default_rng(self.seed)
        shares = np.minimum(np.array(counts, np.int64), self.per_clip)
        if shares.sum() > self.max_samples:
            shares = random.multivariate_hypergeometric(shares, self.max_samples)
        samples = np.empty((shares.sum(), columns.width), np.float32)
        for index, (count, share, stop) in enumerate(zip(counts, shares, np.cumsum(shares), strict=True)):
            if share:
                chosen = np.sort(random.choice(count, share, replace=False))
                samples[stop - share : stop] = checked(read(index, chosen), columns)
        return self.fit_samples(samples, columns)

    def fit_samples(self, samples: np.ndarray, columns: Columns = TRAJECTORIES) -> Self:
        """Learn from rows, (m, width), or from `max_samples` random ones of them."""
        check_parameters(self)
        random = np.random.default_rng(self.seed)
        samples = finite(subsample(checked(samples, columns), self.max_samples, random), columns)
        self._set_columns(columns, any_rows=len(samples) > 0)
        self._learn(samples, random)
        return self

    def join(self, others: Sequence["BagEncoder"]) -> None:
        """Get ready to share work with these, which will be given the same clips. No vector changes."""

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        return pooled([self], chunks)[0]

    def _parts(self, columns: Columns) -> list[slice]:
        """Where the chosen descriptors lie. `descriptors` cannot name other sources' parts, so all of those count."""
        chosen = [part for name, part in columns.parts.items() if name in self.descriptors]
        return chosen if chosen and columns.parts.keys() <= set(get_args(Descriptor)) else [*columns.parts.values()]

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        """Set the fitted state from finite float32 rows, of which there is at least one."""
        raise NotImplementedError

    def _empty_totals(self) -> Any:
        raise NotImplementedError

    def _add(self, totals: Any, chunk: np.ndarray, memo: dict[Any, Any]) -> None:
        """Add rows to a clip's totals. `memo` holds what other encoders have made of this chunk."""
        raise NotImplementedError

    def _vector(self, totals: Any) -> np.ndarray:
        raise NotImplementedError


def pooled(encoders: Sequence[BagEncoder], chunks: Iterable[np.ndarray]) -> list[np.ndarray]:
    """One clip's vector under each encoder."""
    totals = {encoder: encoder._empty_totals() for encoder in encoders}
    for chunk in chunks:
        memo: dict[Any, Any] = {}
        for encoder, own in totals.items():
            encoder._add(own, chunk, memo)
    return [encoder._vector(totals[encoder]) for encoder in encoders]


def subsample(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """At most `count` of the rows, in their order."""
    return rows if len(rows) <= count else rows[np.sort(random.choice(len(rows), count, replace=False))]
