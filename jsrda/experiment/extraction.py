"""One clip → its trajectories: the place where decoding meets tracking."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import find_clips
from jsrda.settings import validated
from jsrda.trajectories import Batch, TrajectorySettings, set_relative_time, track
from jsrda.trajectories.columns import COLUMNS
from jsrda.video import Video, open_video, read_boxes

BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Extraction:
    """What to extract, and how."""

    path: Path
    settings: TrajectorySettings
    start: int | None = None
    end: int | None = None
    share: float = 1.0
    boxes: Path | None = None

    def open(self) -> Video:
        return open_video(self.path, self.start, self.end, self.share)

    def batches(self, video: Video) -> Iterator[Batch]:
        """Frames count from the clip's start. The relative time is unset: the length is known only at the end."""
        boxes = None
        if self.boxes is not None:
            boxes = {frame - (self.start or 0): found for frame, found in read_boxes(self.boxes).items()}
        threads = cv2.getNumThreads()
        cv2.setNumThreads(0)  # clips run side by side instead, and OpenCV's pool would not survive a fork
        try:
            yield from track(video.frames(), self.settings, boxes)
        except InputError as error:
            raise InputError(str(error) if str(self.path) in str(error) else f"{self.path}: {error}") from None
        finally:
            cv2.setNumThreads(threads)

    def blocks(self, video: Video) -> Iterator[np.ndarray]:
        """The batches' rows, gathered into a few large arrays."""
        held: list[np.ndarray] = []
        count = 0
        for batch in self.batches(video):
            held.append(batch.rows)
            count += len(batch.rows)
            if count >= BLOCK_ROWS:
                yield np.concatenate(held)
                held, count = [], 0
        if count:
            yield np.concatenate(held)


@dataclass(frozen=True)
class Spool:
    """A finished clip's rows in a file, to be read again and again.

    Rows have to wait somewhere: a clip's length, and whether it is whole, are known only at its end.
    """

    file: IO[bytes]
    frames: int

    def __iter__(self) -> Iterator[np.ndarray]:
        self.file.seek(0)
        while data := self.file.read(BLOCK_ROWS * COLUMNS * 4):
            rows = np.frombuffer(data, np.float32).reshape(-1, COLUMNS).copy()
            set_relative_time(rows, self.frames)
            yield rows


def spool(extraction: Extraction, file: IO[bytes]) -> Video:
    """Write the clip's rows for a `Spool`. Returns the video, read to its end."""
    video = extraction.open()
    for rows in extraction.blocks(video):
        file.write(rows.data)
    return video


def clips_under(paths: Iterable[str | Path]) -> list[Path]:
    """Each file as it is, and for each folder the clips at or under it."""
    clips = []
    for path in map(Path, paths):
        found = find_clips(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds no video and no numbered frames")
        clips += found
    return clips


def extract(path: str | Path, boxes: str | Path | None = None, **settings: Any) -> np.ndarray:
    """The improved dense trajectories of a video or frame folder: (n, 436) float32, in the original program's columns.

    `settings` are those of the config's `trajectories` section, such as `camera="fixed"`.
    """
    extraction = Extraction(Path(path), validated(TrajectorySettings, settings), boxes=Path(boxes) if boxes else None)
    video = extraction.open()
    rows = np.concatenate([np.empty((0, COLUMNS), np.float32), *extraction.blocks(video)])
    set_relative_time(rows, video.frame_count)
    return rows
