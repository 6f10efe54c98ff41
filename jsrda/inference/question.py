"""What a model is asked."""

from dataclasses import dataclass
from pathlib import Path

from jsrda.errors import InputError
from jsrda.inference.windows import Window


@dataclass(frozen=True)
class Question:
    """The options of `Model.predict`."""

    window: Window | None = None
    events: bool = False
    threshold: float | None = None
    all_scores: bool = False
    unknown: bool = False
    fps: float | None = None
    boxes: Path | None = None
    tracks: Path | None = None

    def __post_init__(self) -> None:
        if self.events and self.window:
            raise InputError("ask for events or for windows, not for both")
        if self.threshold is not None and not (self.events and 0 < self.threshold < 1):
            raise InputError("a threshold lies between 0 and 1, and is for events")
        if self.events and (self.all_scores or self.unknown):
            raise InputError("probabilities and `unknown` are for clips and windows; events have a threshold instead")
