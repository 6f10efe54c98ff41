"""Live input, as one source is given it."""

from dataclasses import dataclass
from pathlib import Path

from jsrda.video.given import GivenArrays
from jsrda.video.live import LiveVideo


@dataclass(frozen=True)
class Feed:
    """A source reads either `video` or `arrays`."""

    path: Path  # for messages
    video: LiveVideo
    arrays: GivenArrays | None  # None: it comes through a pipe
    fps: float | None  # if the input states none
