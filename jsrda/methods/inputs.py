"""Checks the arguments of `fit` and `predict` once, and sorts the rows by the part that they play."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from warnings import warn

import numpy as np

from jsrda.errors import InputError

UNLABELLED = -1
UNPAIRED = -1
LARGEST_VALUE = 1e15  # keeps sums of squares finite in float32


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Checked arguments of `fit`. Labels, views and takes are renumbered from 0."""

    features: np.ndarray  # (rows, columns): float32 if it came so, else float64
    labels: np.ndarray  # an index into `classes`, or UNLABELLED
    classes: np.ndarray
    views: np.ndarray  # the source views in sorted order, then the target
    takes: np.ndarray  # or UNPAIRED
    target: int  # the last view, and so the number of source views; it may have no rows
    has_views: bool = True  # False for a plain `fit(X, y)`

    @cached_property
    def labelled(self) -> np.ndarray:
        """The rows that have a label."""
        return np.flatnonzero(self.labels != UNLABELLED)

    @cached_property
    def unlabelled_target(self) -> np.ndarray:
        """The rows of the target view that have no label: the pairs' and the queries."""
        return np.flatnonzero((self.labels == UNLABELLED) & (self.views == self.target))

    @property
    def target_sample(self) -> np.ndarray:
        """The rows to adapt to. In a plain `fit(X, y)` with no unlabelled row, the labelled ones stand in."""
        return self.unlabelled_target if self.has_views or len(self.unlabelled_target) else self.labelled

    @cached_property
    def pairs(self) -> np.ndarray:
        """(views, pairs): the rows of the takes that every view has. A single view has no pairs."""
        known = np.flatnonzero(self.takes != UNPAIRED)
        if self.target == 0 or not len(known):
            return np.empty((self.target + 1, 0), int)
        table = np.full((self.target + 1, self.takes.max() + 1), -1)
        table[self.views[known], self.takes[known]] = known
        stored = table[self.views[known], self.takes[known]]
        if len(clashes := np.flatnonzero(stored != known)):
            raise InputError(f"rows {known[clashes[0]]} and {stored[clashes[0]]} have the same take and the same view")
        return table[:, (table >= 0).all(axis=0)]

    @cached_property
    def queries(self) -> np.ndarray:
        """The unlabelled rows of the target view that are in no pair."""
        return np.setdiff1d(self.unlabelled_target, self.pairs[-1])

    @cached_property
    def twin_labels(self) -> np.ndarray:
        """`labels`, with each unlabelled row labelled by another row of its take where there is one."""
        known = self.labelled[self.takes[self.labelled] != UNPAIRED]
        of_take = np.full(self.takes.max() + 2, UNLABELLED)  # UNPAIRED indexes the spare last entry
        of_take[self.takes[known]] = self.labels[known]
        if len(clashes := known[of_take[self.takes[known]] != self.labels[known]]):
            raise InputError(f"row {clashes[0]} and another row of its take have different labels")
        return np.where(self.labels == UNLABELLED, of_take[self.takes], self.labels)


def check_features(X: Any, columns: int | None = None, reader: str = "this stage") -> np.ndarray:
    """X as a finite (rows, columns) array of float32 or float64."""
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.shape[1] and X.dtype in (np.float32, np.float64)
    features = X if is_ready else _as_floats(X)
    if columns not in (None, features.shape[1]):
        raise InputError(f"X has {features.shape[1]} features, but {reader} is expecting {columns} features as input")
    if features.size and not -LARGEST_VALUE < features.min() <= features.max() < LARGEST_VALUE:
        row = np.argmin((np.abs(features) < LARGEST_VALUE).all(axis=1))
        raise InputError(f"row {row} of X holds NaN, infinity or a value beyond {LARGEST_VALUE:g}")
    return features


def _as_floats(X: Any) -> np.ndarray:
    from scipy.sparse import issparse
    from sklearn.utils import check_array

    if issparse(X):
        raise InputError("X is sparse, but must be a dense table")
    try:
        return check_array(np.asarray(X), dtype=(float, np.float32), ensure_all_finite=False, ensure_min_samples=0)
    except ValueError as error:
        raise InputError(f"X must be a table of real numbers, with a row per clip: {error}") from None


def check_pairs(pairs: Any) -> np.ndarray:
    """Row-aligned views as one finite (views, takes, columns) array."""
    shapes = {np.shape(view) for view in pairs}
    if len(shapes) != 1 or len(shape := min(shapes)) != 2 or not shape[0]:
        raise InputError(f"each view must be a table of the same takes and columns, not of shapes {sorted(shapes)}")
    return check_features(np.reshape(pairs, (len(pairs) * shape[0], shape[1]))).reshape(-1, *shape)


def check_training(X: Any, y: Any, views: Any = None, takes: Any = None, target: Any = None) -> TrainingSet:
    """See `Method.fit`. Labels, views and takes may be numbers or text."""
    features = check_features(X)
    rows = len(features)
    classes, labels = _check_labels(y, rows, views is not None)
    take_numbers = np.full(rows, UNPAIRED) if takes is None else _renumber("takes", takes, rows)[1]
    if views is None:
        return TrainingSet(features, labels, classes, np.zeros(rows, int), take_numbers, 0, has_views=False)

    names, view_numbers = _renumber("views", views, rows)
    if view_numbers.min() < 0:
        raise InputError(f"row {view_numbers.argmin()} has no view")
    if target is None and len(names) > 1:
        raise InputError(f"there are {len(names)} views, so `target` must name the one to predict")
    if target is not None and isinstance(target, str) != (names.dtype.kind == "U"):
        raise InputError(f"the target {target!r} is of another type than the views {names.tolist()}")
    is_source = np.array([target is not None and name != target for name in names.tolist()])
    sources = int(is_source.sum())
    renumbered = np.where(is_source, np.cumsum(is_source) - 1, sources)
    return TrainingSet(features, labels, classes, renumbered[view_numbers], take_numbers, sources)


def _check_labels(y: Any, rows: int, has_views: bool) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's index among them or UNLABELLED."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    y = np.asarray(y, dtype=object)
    if y.shape == (rows, 1):
        from sklearn.utils import column_or_1d

        y = column_or_1d(y, warn=True)
    classes, labels = _renumber("y", y, rows)
    if not len(classes):
        raise InputError("no training clip has a label")
    if classes.dtype.kind == "f" and not all(map(float.is_integer, classes.tolist())):
        raise InputError("Unknown label type: y is continuous, but classes must be whole numbers or text")
    if classes.tolist() in ([1], ["1"]) and len((signed := _renumber("y", y, rows, missing=("",)))[0]) == 2:
        # One class leaves nothing to learn, so ±1 are two. But with views, the -1s may well be the target's clips.
        if not has_views:
            return signed
        warn("with `views`, -1 means unlabelled, so 1 is the only class; for two classes write 0 and 1", stacklevel=4)
    return classes, labels


def _renumber(
    name: str, values: Any, rows: int, missing: tuple[Any, ...] = (-1, "-1", "")
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values, and each row's index among them: -1 for None, NaN, pandas' NA and `missing`."""
    column = np.asarray(values, dtype=object)
    if column.shape != (rows,):
        raise InputError(f"{name} must have one value for each of the {rows} rows of X, not the shape {column.shape}")
    known = np.array(
        [repr(value) != "<NA>" and value not in (None, *missing) and value == value for value in column], bool
    )
    numbers = np.full(rows, -1)
    distinct, numbers[known] = np.unique(np.array(column[known].tolist()), return_inverse=True)
    return distinct, numbers
