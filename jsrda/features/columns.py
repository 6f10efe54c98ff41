"""What the columns of a source's rows mean: all that an encoder knows of where they come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from jsrda.errors import InputError
from jsrda.trajectories import columns, mirror

# A file cannot hold a function, so a stored encoder finds its source's mirror here, by name.
_MIRRORS: dict[str, Callable[[np.ndarray], np.ndarray]] = {}


@dataclass(frozen=True, eq=False)
class Columns:
    name: str  # of the source
    width: int
    parts: Mapping[str, slice]  # the descriptors, each slice(start, stop), which an encoder may treat apart
    positions: Mapping[str, int] = field(default_factory=dict)  # where and when a row lies in its span, from 0 to 1
    # The rows of the clip flipped left to right. It may only permute and negate a part's columns, within that part.
    mirror: Callable[[np.ndarray], np.ndarray] | None = None
    why_empty: str = "none were found"  # for the message when no training clip has a row

    def __post_init__(self) -> None:
        if self.mirror:
            _MIRRORS[self.name] = self.mirror

    def as_plain(self) -> dict[str, Any]:
        """The form that files hold."""
        parts = {name: [part.start, part.stop] for name, part in self.parts.items()}
        positions, mirrors = dict(self.positions), bool(self.mirror)
        return {"name": self.name, "width": self.width, "parts": parts, "positions": positions, "mirror": mirrors}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        name, parts = plain["name"], {name: slice(*ends) for name, ends in plain["parts"].items()}
        if plain["mirror"] and name not in _MIRRORS:
            raise InputError(f"the encoder was fitted on the source {name!r:.60}, which is not loaded")
        return cls(name, plain["width"], parts, plain["positions"], _MIRRORS[name] if plain["mirror"] else None)


TRAJECTORIES = Columns(
    "trajectories",
    columns.COLUMNS,
    dict(columns.DESCRIPTORS.items()),
    {"height": columns.RELATIVE_Y, "time": columns.RELATIVE_TIME, "x": columns.RELATIVE_X},
    mirror,
    "nothing in them moves",
)


def columns_of(name: str, width: int) -> Columns:
    """The rows of a source that does not describe its columns are one descriptor."""
    return TRAJECTORIES if name == TRAJECTORIES.name else Columns(name, width, {name: slice(0, width)})
