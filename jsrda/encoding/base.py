"""What every encoder shares: scikit-learn's interface, and streaming one clip into a unit vector."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from jsrda.encoding.clips import checked, chunks, is_table, rereadable
from jsrda.errors import InputError
from jsrda.estimators import ScikitEstimator
from jsrda.features.columns import TRAJECTORIES, Columns, columns_of

if TYPE_CHECKING:
    from sklearn.utils import Tags

ReadRows = Callable[[int, np.ndarray], np.ndarray]


@dataclass(eq=False, repr=False)
class Encoder(ScikitEstimator):
    """Turns a clip's rows, (n, columns.width), into one vector. Subclasses are dataclasses of their settings.

    Fitted state lives in attributes that end in `_` and holds only plain values and arrays. It includes `columns_`.
    """

    learns: ClassVar[bool] = True  # if not, fitting reads no rows
    _tables: ClassVar[tuple[str, ...]] = ()  # cached properties that follow from the fitted state

    @property
    def dimensions(self) -> int:
        """The length of a clip's vector; before fitting, for trajectories. Very few samples can shorten it."""
        return self._fitted_dimensions() if hasattr(self, "columns_") else self.dimensions_for(TRAJECTORIES)

    def dimensions_for(self, columns: Columns) -> int:
        """The length that a clip's vector will have, given enough samples of this source."""
        raise NotImplementedError

    def for_steps(self, columns: Columns) -> Self:
        """An unfitted copy for the short windows that describe a recording's steps."""
        from sklearn.base import clone

        return clone(self)

    def fit(self, clips: Iterable[np.ndarray], y: Any = None, columns: Columns = TRAJECTORIES) -> Self:
        """Learn from (n, width) clips, or from a table with a row for each clip. `y` is ignored."""
        if is_table(clips):
            from sklearn.utils import check_array

            table = check_array(clips, estimator=self)
            if columns is TRAJECTORIES and table.shape[1] != columns.width:
                columns = columns_of("features", table.shape[1])
            clips = self._one_row_each(table, columns)
        held = rereadable(clips, columns)
        counts = [len(checked(clip, columns)) for clip in held]
        return self.fit_lazily(counts, lambda index, chosen: np.asarray(held[index])[chosen], columns)

    def fit_lazily(self, counts: Sequence[int], read: ReadRows, columns: Columns = TRAJECTORIES) -> Self:
        """Clip i has `counts[i]` rows, and `read(i, chosen)` gives those at the sorted indices `chosen`, never none."""
        raise NotImplementedError

    def fit_transform(self, clips: Iterable[np.ndarray], y: Any = None, columns: Columns = TRAJECTORIES) -> np.ndarray:
        clips = clips if is_table(clips) else rereadable(clips, columns)
        return self.fit(clips, y, columns).transform(clips)

    def transform(self, clips: Iterable[np.ndarray]) -> np.ndarray:
        """A row for each clip."""
        self._check_fitted("columns_")
        if is_table(clips):
            from sklearn.utils.validation import check_array, validate_data

            table = validate_data(self, check_array(clips, estimator=self), reset=False, skip_check_array=True)
            clips = self._one_row_each(table, self._source)
        return np.array([self.encode([clip]) for clip in clips], np.float32).reshape(-1, self.dimensions)

    def encode(self, blocks: Iterable[np.ndarray]) -> np.ndarray:
        """One clip, in any number of (n, width) blocks, as a float32 vector; zeros if it has no rows."""
        self._check_fitted("columns_")
        return self._pool(chunks(blocks, self._source)).astype(np.float32)

    @property
    def n_features_in_(self) -> int:
        return self.columns_["width"]

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached tables, which are laid out for this processor."""
        return {key: value for key, value in vars(self).items() if key not in self._tables}

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags = TransformerTags(preserves_dtype=["float32"])
        return tags

    @cached_property
    def _source(self) -> Columns:
        return Columns.from_plain(self.columns_)

    def _one_row_each(self, table: np.ndarray, columns: Columns) -> np.ndarray:
        if self.learns and columns.name == TRAJECTORIES.name:  # far likelier a slip than clips of one trajectory
            raise InputError(f"give a list of clips, each (n, {columns.width}), not one array of shape {table.shape}")
        return table[:, None]

    def _fitted_dimensions(self) -> int:
        return self.dimensions_for(self._source)

    def _set_columns(self, columns: Columns, *, any_rows: bool) -> None:
        if self.learns and not any_rows:
            raise InputError(f"{type(self).__name__}: the training clips have no {columns.name}: {columns.why_empty}")
        self.columns_, self._source = columns.as_plain(), columns

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        """The clip's vector, from non-empty chunks of finite float32 rows."""
        raise NotImplementedError


def unit(vector: np.ndarray) -> np.ndarray:
    """The vector at length 1, unless it is zero."""
    return vector / (np.linalg.norm(vector) or 1)
