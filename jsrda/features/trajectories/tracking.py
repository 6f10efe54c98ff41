"""One clip → its trajectories: the place where decoding meets tracking."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, repeat, takewhile
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.features.trajectories.preparation import PreparedVideo
from jsrda.features.trajectories.stillness import with_rests
from jsrda.records import Picture
from jsrda.settings import validated
from jsrda.trajectories import Batch, TrajectorySettings, set_relative_time
from jsrda.trajectories.columns import COLUMNS, FRAME
from jsrda.trajectories.constants import TRAJECTORY_FRAMES
from jsrda.trajectories.rescaling import Rescaling
from jsrda.video import Video, open_video, read_boxes

BLOCK_ROWS = 4096
NO_TRACKS = np.empty((0, TRAJECTORY_FRAMES, 2), np.float32)

BoxesIn = Callable[[int], np.ndarray | None]  # one of the file's own frames → the people in it, (k, 4)
Steps = Generator[tuple[int, np.ndarray], None, None]  # each tracked frame's number, with the rows that end there
_NOTHING = Batch(np.empty((0, COLUMNS), np.float32), NO_TRACKS)
_Numbered = tuple[int, tuple[np.ndarray, bool]]


@dataclass(frozen=True)
class TrackingJob:
    """What to extract, and how. By default the frames are tracked as they are."""

    path: Path
    settings: TrajectorySettings
    start: int | None = None
    end: int | None = None
    share: float = 1.0
    boxes: Path | None = None
    fps: float | None = None  # of footage that states none
    denoise: bool = False
    rate: float | None = None  # the frames a second to track at
    altered: bool = False  # the tracked frames may differ from the stored ones by more than their size
    is_new: bool = False  # input to a model: large frames are reduced by the decoder, and stillness is not tracked

    def open_video(self) -> Video:
        return open_video(self.path, self.start, self.end, self.share, fps=self.fps)

    def open(self, video: Video | None = None) -> PreparedVideo:
        """`video` is the clip, if it is open already."""
        with self.working():
            return PreparedVideo(video or self.open_video(), self.settings, self.rate, self.denoise, self.is_new)

    def own_frames(self) -> Iterator[np.ndarray]:
        """As they are stored, to draw on; but a clip that is too short is stretched, as for tracking."""
        return replace(self, denoise=False, rate=None, is_new=False).open().tracked_frames()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Errors name the clip."""
        threads = cv2.getNumThreads()
        cv2.setNumThreads(0)  # clips run side by side instead, and OpenCV's pool would not survive a fork
        try:
            yield
        except InputError as error:
            if str(self.path) in str(error):
                raise
            raise InputError(f"{self.path}: {error}") from None
        finally:
            cv2.setNumThreads(threads)

    def steps(self, video: PreparedVideo, boxes_in: BoxesIn | None = None) -> Iterator[tuple[int, Batch]]:
        """Each tracked frame's number, with the trajectories that end there.

        Their relative time is unset: the length is known only at the end. So is `video.damage`. `boxes_in` serves
        if the job has no file of boxes.
        """
        from jsrda.trajectories.tracker import Tracker

        boxes_in = read_boxes(self.boxes).get if self.boxes else boxes_in
        boxes: dict[int, np.ndarray] = {}  # of the frame that is being tracked

        def frames(numbered: Iterable[_Numbered], rescaling: Rescaling) -> Iterator[np.ndarray]:
            for count, (number, (frame, _)) in enumerate(numbered):
                boxes.clear()
                if boxes_in and (found := boxes_in((self.start or 0) + round(video.positions[number]))) is not None:
                    boxes[count] = found
                yield rescaling.adopted(frame) if is_live else frame

        is_live, tracked = video.is_live, video.tracked_frames()
        marked = with_rests(tracked, bool(self.start)) if self.is_new and not is_live else zip(tracked, repeat(False))
        with self.working():
            # Tracking starts afresh after a rest, and where live footage changes its scale.
            for (rescaling, rests), group in groupby(enumerate(marked), lambda each: (video.rescaling, each[1][1])):
                if rests:
                    yield from ((number, _NOTHING) for number, _ in group)
                    continue
                first = (head := next(group))[0]
                tracker = Tracker(rescaling, self.settings, boxes, None)
                run = tracker.run_eagerly if is_live else tracker.run
                for count, batch in run(frames(chain([head], group), rescaling)):
                    batch.rows[:, FRAME] += 0 if is_live else first
                    yield first + count, batch

    def batches(self, video: PreparedVideo) -> Iterator[Batch]:
        """The steps that have trajectories. Raises Damaged after the last."""
        yield from (batch for _, batch in self.steps(video) if len(batch.rows))
        if video.damage:
            raise video.damage

    def busiest_frame(self, limit: float = np.inf) -> Picture:
        """The frame on which most trajectories end, among the first `limit`, with those trajectories."""
        job, number, tracks = replace(self, rate=None), 0, NO_TRACKS  # it must be one of the clip's own frames
        for batch in takewhile(lambda batch: batch.rows[0, FRAME] < limit, job.batches(job.open())):
            if len(batch.rows) > len(tracks):
                number, tracks = int(batch.rows[0, FRAME]), batch.points
        return next(islice(job.own_frames(), number, None)), tracks

    def blocks(self, video: PreparedVideo) -> Iterator[np.ndarray]:
        """The batches' rows, gathered into a few large arrays. Raises Damaged after the last."""
        yield from gathered(batch.rows for _, batch in self.steps(video))
        if video.damage:
            raise video.damage


def gathered(parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    held: list[np.ndarray] = []
    count = 0
    for rows in filter(len, parts):
        held.append(rows)
        if (count := count + len(rows)) >= BLOCK_ROWS:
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


def spool(blocks: Iterable[np.ndarray], file: IO[bytes]) -> None:
    """Write the clip's rows for a `Spool`."""
    for rows in blocks:
        file.write(rows.data)


def extract(path: str | Path, boxes: str | Path | None = None, **settings: Any) -> np.ndarray:
    """The improved dense trajectories of a video or frame folder: (n, 436) float32, in the original program's columns.

    `settings` are those of the config's `trajectories` section, such as `camera="fixed"`.
    """
    job = TrackingJob(Path(path), validated(TrajectorySettings, settings), boxes=Path(boxes) if boxes else None)
    video = job.open()
    rows = np.concatenate([np.empty((0, COLUMNS), np.float32), *job.blocks(video)])
    set_relative_time(rows, video.tracked_count)
    return rows
