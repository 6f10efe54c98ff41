"""The forms in which an encoder takes clips, and the checks on their rows."""

from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.features.columns import Columns

# Long blocks are cut to this many rows, so that the working arrays stay in the processor's cache.
CHUNK_ROWS = 1024


def is_table(clips: Any) -> bool:
    """Whether this is scikit-learn's usual X, with one row for each clip, rather than an array for each."""
    if isinstance(clips, Sequence):
        return len(clips) > 0 and np.ndim(clips[0]) < 2
    if not hasattr(clips, "shape"):
        return hasattr(clips, "__array__")
    return len(clips.shape) == 2 or (len(clips.shape) == 1 and clips.dtype != object)


def rereadable(clips: Iterable[np.ndarray], columns: Columns) -> Sequence[np.ndarray] | np.ndarray:
    """Clips that may come only once wait in a temporary file, since all of them may not fit in memory."""
    if isinstance(clips, Sequence | np.ndarray):
        return clips
    with TemporaryFile() as file:
        counts = []
        for clip in clips:
            file.write(np.ascontiguousarray(checked(clip, columns), np.float32).data)
            counts.append(len(clip))
        file.flush()
        shape = (sum(counts), columns.width)
        rows = np.memmap(file, np.float32, "r", shape=shape).view(np.ndarray) if any(counts) else np.empty(shape)
    return np.split(rows, np.cumsum(counts, dtype=int))[:-1]


def chunks(blocks: Iterable[np.ndarray], columns: Columns) -> Iterator[np.ndarray]:
    for block in blocks:
        rows = checked(block, columns)
        for start in range(0, len(rows), CHUNK_ROWS):
            yield finite(rows[start : start + CHUNK_ROWS], columns)


def checked(rows: np.ndarray, columns: Columns) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != columns.width:
        raise InputError(f"{columns.name} must be rows of {columns.width} numbers, not an array of shape {rows.shape}")
    return rows


def finite(rows: np.ndarray, columns: Columns) -> np.ndarray:
    rows = rows.astype(np.float32, copy=False)
    if not np.isfinite(rows).all():
        raise InputError(f"the rows of {columns.name} contain NaN or infinite values")
    return rows
