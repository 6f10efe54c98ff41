"""The table of clips that every layout produces."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

Footage = Literal["real", "rendered", "synthetic", "features"]


@dataclass(frozen=True)
class Clip:
    """One take as one camera saw it."""

    name: str  # unique in the dataset, and the same wherever the dataset is moved
    path: Path  # a video file, a frame folder, or the features file
    label: str | None  # None: unlabelled
    view: str
    take: str  # unique in the dataset; clips of one performance share it
    actor: str | None = None
    start: int | None = None  # first and last frame, counted from 0, both included
    end: int | None = None
    boxes: Path | None = None  # person boxes
    row: int | None = None  # row of Dataset.features
    start_seconds: float | None = None  # from the file's first frame, the end excluded; never set beside start or end
    end_seconds: float | None = None
    group: str | None = None  # the video that it was cut from, where its name tells


@dataclass(frozen=True)
class Dataset:
    """The selected clips, in a stable order."""

    name: str
    clips: tuple[Clip, ...]
    footage: Footage
    notes: tuple[str, ...] = ()  # what a reader of the results should know, such as a named class that is absent
    features: np.ndarray | None = None  # (rows, dimensions), for the `features` layout
