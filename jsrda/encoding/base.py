"""What every encoder shares: sampling the training clips, and streaming one clip into a unit vector."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np
from annotated_types import Ge, Le, MinLen
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from jsrda.encoding.clips import checked, chunks, finite, is_table, rereadable
from jsrda.errors import InputError
from jsrda.features.columns import TRAJECTORIES, Columns, columns_of
from jsrda.settings import check_parameters
from jsrda.trajectories.columns import Descriptor


# scikit-learn's `set_output` wrapper would rename the `clips` of `transform` to `X`.
@dataclass(eq=False, repr=False)
class Encoder(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turns a clip's rows, (n, columns.width), into one vector. Subclasses are dataclasses of their settings.

    Fitted state lives in attributes that end in `_` and holds only plain values and arrays. It includes `columns_`.
    """

    learns: ClassVar[bool] = True  # if not, fitting reads no rows
    _tables: ClassVar[tuple[str, ...]] = ()  # cached properties that follow from the fitted state

    descriptors: Annotated[tuple[Descriptor, ...], MinLen(1)] = get_args(Descriptor)
    per_clip: Annotated[int, Ge(1), Le(1_000_000)] = 200
    max_samples: Annotated[int, Ge(1), Le(2_000_000)] = 100_000
    seed: Annotated[int, Ge(0)] = 0

    @property
    def dimensions(self) -> int:
        """The length of a clip's vector; before fitting, for trajectories. Very few samples can shorten it."""
        return self._fitted_dimensions() if hasattr(self, "columns_") else self.dimensions_for(TRAJECTORIES)

    def dimensions_for(self, columns: Columns) -> int:
        """The length that a clip's vector will have, given enough samples of this source."""
        raise NotImplementedError

    def in_standard_order(self) -> Self:
        """Sort the lists of names, in place. Their order and repeats change no vector, so must change no cache key."""
        return self.set_params(descriptors=tuple(name for name in get_args(Descriptor) if name in self.descriptors))

    def fit(self, clips: Iterable[np.ndarray], y: Any = None, columns: Columns = TRAJECTORIES) -> Self:
        """Learn from (n, width) clips, or from a table with a row for each clip. `y` is ignored."""
        if is_table(clips):
            table = check_array(clips, estimator=self)
            if columns is TRAJECTORIES and table.shape[1] != columns.width:
                columns = columns_of("features", table.shape[1])
            clips = self._one_row_each(table, columns)
        held = rereadable(clips, columns)
        counts = [len(checked(clip, columns)) for clip in held]
        return self.fit_lazily(counts, lambda index, chosen: np.asarray(held[index])[chosen], columns)

    def fit_lazily(
        self, counts: Sequence[int], read: Callable[[int, np.ndarray], np.ndarray], columns: Columns = TRAJECTORIES
    ) -> Self:
        """Learn from `per_clip` random rows of each clip, thinned to `max_samples` before any is read.

        Clip i has `counts[i]` rows, and `read(i, chosen)` gives those at the sorted indices `chosen`, never none.
        One generator draws for each clip in turn, so the result depends on the clips' order.
        """
        check_parameters(self)
        random = np.random.default_rng(self.seed)
        shares = np.minimum(np.array(counts, np.int64), self.per_clip if self.learns else 0)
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
        if self.learns and not len(samples):
            raise InputError(f"{type(self).__name__}: the training clips have no {columns.name}: {columns.why_empty}")
        self.columns_, self._source = columns.as_plain(), columns
        self._learn(samples, random)
        return self

    def fit_transform(self, clips: Iterable[np.ndarray], y: Any = None, columns: Columns = TRAJECTORIES) -> np.ndarray:
        clips = clips if is_table(clips) else rereadable(clips, columns)
        return self.fit(clips, y, columns).transform(clips)

    def transform(self, clips: Iterable[np.ndarray]) -> np.ndarray:
        """A row for each clip."""
        check_is_fitted(self)
        if is_table(clips):
            table = validate_data(self, check_array(clips, estimator=self), reset=False, skip_check_array=True)
            clips = self._one_row_each(table, self._source)
        return np.array([self.encode([clip]) for clip in clips], np.float32).reshape(-1, self.dimensions)

    def encode(self, blocks: Iterable[np.ndarray]) -> np.ndarray:
        """One clip, in any number of (n, width) blocks, as a float32 vector; zeros if it has no rows."""
        check_is_fitted(self)
        return self._pool(chunks(blocks, self._source)).astype(np.float32)

    @property
    def n_features_in_(self) -> int:
        return self.columns_["width"]

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached tables, which are laid out for this processor."""
        return {key: value for key, value in super().__getstate__().items() if key not in self._tables}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @cached_property
    def _source(self) -> Columns:
        return Columns.from_plain(self.columns_)

    def _parts(self, columns: Columns) -> list[slice]:
        """Where the chosen descriptors lie. `descriptors` cannot name other sources' parts, so all of those count."""
        chosen = [part for name, part in columns.parts.items() if name in self.descriptors]
        return chosen if chosen and columns.parts.keys() <= set(get_args(Descriptor)) else [*columns.parts.values()]

    def _one_row_each(self, table: np.ndarray, columns: Columns) -> np.ndarray:
        if self.learns and columns.name == TRAJECTORIES.name:  # far likelier a slip than clips of one trajectory
            raise InputError(f"give a list of clips, each (n, {columns.width}), not one array of shape {table.shape}")
        return table[:, None]

    def _fitted_dimensions(self) -> int:
        return self.dimensions_for(self._source)

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        """Set the fitted state from finite float32 rows: at least one, if the encoder `learns`."""
        raise NotImplementedError

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        """The clip's vector, from non-empty chunks of finite float32 rows."""
        raise NotImplementedError


def subsample(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """At most `count` of the rows, in their order."""
    return rows if len(rows) <= count else rows[np.sort(random.choice(len(rows), count, replace=False))]


def unit(vector: np.ndarray) -> np.ndarray:
    """The vector at length 1, unless it is zero."""
    return vector / (np.linalg.norm(vector) or 1)
