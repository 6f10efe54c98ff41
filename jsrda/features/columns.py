"""What the columns of a source's rows mean: all that an encoder knows of where they come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from jsrda.trajectories import columns, mirror


@dataclass(frozen=True, eq=False)
class Columns:
    name: str  # of the source
    width: int
    parts: Mapping[str, slice]  # the descriptors, which an encoder may treat apart
    positions: Mapping[str, int] = field(default_factory=dict)  # where and when a row lies in its span, from 0 to 1
    mirror: Callable[[np.ndarray], np.ndarray] | None = None  # the rows of the clip flipped left to right


TRAJECTORIES = Columns(
    "trajectories",
    columns.COLUMNS,
    dict(columns.DESCRIPTORS.items()),
    {"height": columns.RELATIVE_Y, "time": columns.RELATIVE_TIME, "x": columns.RELATIVE_X},
    mirror,
)
_DESCRIBED = {TRAJECTORIES.name: TRAJECTORIES}


def columns_of(name: str, width: int) -> Columns:
    """The rows of a source that does not describe its columns are one descriptor."""
    return _DESCRIBED.get(name) or Columns(name, width, {name: slice(0, width)})
