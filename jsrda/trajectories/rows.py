"""Extracted trajectories, and what can be done to them without the video."""

from typing import NamedTuple

import numpy as np

from jsrda.trajectories.columns import COLUMNS, DESCRIPTORS, FRAME, MEAN_X, RELATIVE_TIME, RELATIVE_X, Descriptor
from jsrda.trajectories.constants import BINS, LARGEST_RELATIVE, STEPS, TIME_CELLS


class Batch(NamedTuple):
    """The trajectories that end on one frame: `rows` (n, 436) and `points` (n, 16, 2), float32, in original pixels."""

    rows: np.ndarray
    points: np.ndarray


def set_relative_time(rows: np.ndarray, frame_count: int, first_frame: int = 0) -> None:
    """Fill RELATIVE_TIME in place, once the clip's length is known. `first_frame` is its start in FRAME's count."""
    middle = rows[:, FRAME] - (STEPS / 2 + first_frame)
    rows[:, RELATIVE_TIME] = np.clip(middle / frame_count, 0, LARGEST_RELATIVE)


def _mirrored_columns() -> np.ndarray:
    order = np.arange(COLUMNS)
    # A flip negates the x component of each field, so θ → 180° − θ. MBHx's u is negated too, which leaves θ → −θ.
    turns: dict[Descriptor, int] = {"hog": BINS // 2, "hof": BINS // 2, "mbhx": 0, "mbhy": BINS // 2}
    for name, turn in turns.items():
        cells = order[DESCRIPTORS[name]].reshape(TIME_CELLS, 2, 2, -1)[:, ::-1].copy()
        cells[..., :BINS] = cells[..., (turn - np.arange(BINS)) % BINS]
        order[DESCRIPTORS[name]] = cells.ravel()
    return order


_MIRRORED_COLUMNS = _mirrored_columns()


def mirror(rows: np.ndarray, width: int | None = None) -> np.ndarray:
    """The rows (n, 436) that the clip would give if flipped left to right. MEAN_X changes only if `width` is given."""
    flipped = rows.take(_MIRRORED_COLUMNS, axis=1)
    flipped[:, DESCRIPTORS["shape"]][:, ::2] *= -1
    if width is not None:
        flipped[:, MEAN_X] = width - 1 - rows[:, MEAN_X]
    relative = 1 - rows[:, RELATIVE_X] if width is None else flipped[:, MEAN_X] / width
    flipped[:, RELATIVE_X] = np.clip(relative, 0, LARGEST_RELATIVE)
    return flipped
