"""A long recording's trajectories, tracked in stretches and joined again."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jsrda import trajectories
from jsrda.features.trajectories.preparation import FrameLog, PreparedVideo
from jsrda.features.trajectories.stretches import Stretches, own_frames
from jsrda.features.trajectories.tracking import Steps, TrackingJob
from jsrda.trajectories.columns import COLUMNS, FRAME
from jsrda.video import Damaged, read_boxes
from jsrda.video.retiming import retimed
from jsrda.video.stretches import Stretch

_NO_ROWS = np.empty((0, COLUMNS), np.float32)


@dataclass(frozen=True)
class Piece:
    """What a stretch adds to the recording's `FrameLog`, and where its rows wait."""

    times: Sequence[float]
    end_time: float
    moving: Sequence[float]
    positions: Sequence[float]  # among the whole recording's frames
    damage: Damaged | None = None
    file: Path | None = None
    counts: Sequence[int] = ()  # of rows, for each tracked frame
    skipped: int = 0  # the rows before those


class StitchedVideo(FrameLog):
    """`idle` holds the stretches in which the survey saw nothing move. They are not read again."""

    def __init__(self, job: TrackingJob, stretches: Stretches, idle: Mapping[Stretch, FrameLog]) -> None:
        super().__init__()
        self._job, self._stretches = job, stretches
        self._known = {stretch: _untracked(stretch, log, job.rate) for stretch, log in idle.items()}

    def steps(self) -> Steps:
        job, boxes = replace(self._job, boxes=None), read_boxes(self._job.boxes) if self._job.boxes else {}
        with TemporaryDirectory() as folder:
            work = partial(_track, job, boxes, Path(folder))
            with closing(self._stretches.results(job, work, self._known, trajectories.warm_up)) as pieces:
                for piece, _ in pieces:
                    first = self.tracked_count
                    self.times.extend(piece.times)
                    self.moving.extend(piece.moving)
                    self.positions.extend(piece.positions)
                    self.end_time, self.damage = piece.end_time, piece.damage
                    for number, rows in enumerate(_rows_of(piece), first):
                        rows[:, FRAME] = number
                        yield number, rows


def _track(
    job: TrackingJob, boxes: Mapping[int, np.ndarray], folder: Path, stretch: Stretch, video: PreparedVideo
) -> Piece:
    counts, path = dict[int, int](), folder / str(stretch.first)
    with path.open("wb") as file:
        for number, batch in replace(job, start=stretch.first).steps(video, boxes.get):
            counts[number] = len(batch.rows)
            file.write(batch.rows.data)
    piece = _piece(stretch, video, video.positions)
    first = bisect_left(video.positions, stretch.start - stretch.first)
    each = [counts.get(number, 0) for number in range(first + len(piece.positions))]
    return replace(piece, file=path, counts=each[first:], skipped=sum(each[:first]))


def _untracked(stretch: Stretch, log: FrameLog, rate: float | None) -> Piece:
    blank = np.zeros((1, 1), np.uint8)
    placed = retimed(((blank, time) for time in log.times), rate) if rate else None
    return _piece(stretch, log, [position for _, position in placed] if placed else range(len(log.times)))


def _piece(stretch: Stretch, log: FrameLog, positions: Sequence[float]) -> Piece:
    start, stop = own_frames(stretch, log)
    own = slice(start, stop)
    end_time = log.times[stop] if stop < len(log.times) else log.end_time
    placed = array("d", (stretch.first + position for position in positions if start <= position < stop))
    return Piece(log.times[own], end_time, log.moving[own], placed, log.damage)


def _rows_of(piece: Piece) -> Iterator[np.ndarray]:
    if not piece.file:
        yield from (_NO_ROWS for _ in piece.positions)
        return
    with piece.file.open("rb") as file:
        file.seek(piece.skipped * COLUMNS * _NO_ROWS.itemsize)
        yield from (np.fromfile(file, np.float32, count * COLUMNS).reshape(count, COLUMNS) for count in piece.counts)
    piece.file.unlink()
