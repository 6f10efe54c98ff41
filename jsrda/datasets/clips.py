"""The table of clips that every layout produces."""

from dataclasses import dataclass

import numpy as np

from jsrda.records import Clip, Footage


@dataclass(frozen=True)
class Dataset:
    """The selected clips, in a stable order."""

    name: str
    clips: tuple[Clip, ...]
    footage: Footage
    notes: tuple[str, ...] = ()  # what a reader of the results should know, such as a named class that is absent
    features: np.ndarray | None = None  # (rows, dimensions), for the `features` layout
    excerpt: float = 1.0  # the leading share of each clip to use
    fps: float | None = None  # of footage that states none
    # For events: ranges of the classes that were not selected, and other people's ranges, which are no background.
    other_actions: tuple[Clip, ...] = ()
    other_people: tuple[Clip, ...] = ()
    default_source: str = "trajectories"  # what suits its files, where the config names no `features`
