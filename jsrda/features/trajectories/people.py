"""Each tracked person's trajectories. The whole picture is tracked: a crop that followed them would add motion."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from jsrda.features.base import Blocks
from jsrda.features.person import Person
from jsrda.features.person_recording import PersonRecording
from jsrda.features.trajectories.framing import frames_about, scale_groups, settings_for, zoom_for
from jsrda.features.trajectories.preparation import PreparedVideo
from jsrda.features.trajectories.recording import TrackedRecording
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import unsurveyed
from jsrda.features.trajectories.tracking import BLOCK_ROWS, TrackingJob
from jsrda.trajectories import Batch, set_relative_time
from jsrda.trajectories.columns import COLUMNS, MEAN_X, RELATIVE_X
from jsrda.trajectories.constants import LARGEST_RELATIVE, STEPS
from jsrda.video.activity import SAMPLE_SECONDS, moves
from jsrda.video.mot import Track

_MARGINS = np.array([0.15, 0.05])  # of a person's size, beside and above their box: limbs stick out of a tight one
_SMALLEST_CROP = 4  # pixels of a halved frame


def tracked_people(
    job: TrackingJob, standard: Standard | None, tracks: Sequence[Track], file: IO[bytes]
) -> Iterator[PersonRecording]:
    """In the order of the tracks. People of about one size share a pass, and their rows wait in `file`."""
    video = job.open_video()
    found = unsurveyed(job, video)
    people = [Person(track, video.fps) for track in tracks]
    passes: dict[Person, tuple[TrackingJob, float]] = {}  # with the standard's short side in the file's pixels
    for group in scale_groups(people):
        zoom = zoom_for(float(np.median([person.size for person in group])), found.side, standard)
        scaled = standard.applied(job, found, is_new=True) if standard else job
        scaled = replace(scaled, settings=settings_for(zoom, found.side, standard, job.settings))
        passes |= dict.fromkeys(group, (scaled, standard.side / zoom if standard else found.side))
    stored: dict[Person, _StoredRows] = {}
    for person in people:
        if person not in stored:
            scaled = passes[person][0]
            prepared = scaled.open(video)
            group = [other for other in people if passes[other][0].settings == scaled.settings]
            own = {other: _StoredRows(scaled, prepared, other, passes[other][1], file) for other in group}
            _share_out(scaled, prepared, people, own)
            stored |= own
        yield PersonRecording(stored[person], person)


def _share_out(
    job: TrackingJob, video: PreparedVideo, people: Sequence[Person], stored: dict[Person, "_StoredRows"]
) -> None:
    """Track the video, and give each trajectory to the box that it stays deepest in."""
    firsts, lasts = np.array([(person.first, person.last) for person in people]).T

    def boxes_in(frame: int) -> dict[Person, np.ndarray]:
        near = (people[index] for index in np.flatnonzero((firsts <= frame) & (frame <= lasts)).tolist())
        return {person: boxes[0] for person in near if len(boxes := person.boxes_in(frame, frame))}

    def watch(earlier: np.ndarray, later: np.ndarray, frame: int) -> None:
        shrink = np.tile(later.shape[::-1] / video.rescaling.size, 2)
        for person, box in boxes_in(frame).items():
            left, top, right, bottom = np.maximum(box * shrink + [-1, -1, 2, 2], 0).astype(int)
            crops = earlier[top:bottom, left:right], later[top:bottom, left:right]
            if person in stored and (min(crops[0].shape) < _SMALLEST_CROP or moves(*crops)):
                stored[person].moved_at.append(frame)

    video.on_motion = watch

    for number, batch in job.steps(video, lambda frame: np.array([*boxes_in(frame).values()])):
        if not len(batch.rows):
            continue
        frames = np.rint(video.positions[number - STEPS : number + 1]).astype(int)
        if not (present := [*boxes_in(frames[len(frames) // 2])]):
            continue
        depths = np.array([_depths(batch, frames, person) for person in present])
        for index, person in enumerate(present):
            if person in stored and (own := (depths.argmax(axis=0) == index) & (depths[index] >= 0)).any():
                stored[person].add(number, frames[len(frames) // 2], batch.rows[own])


def _depths(batch: Batch, frames: np.ndarray, person: Person) -> np.ndarray:
    """For each trajectory: 1 if it stays in the middle of the person's box, 0 on the rim of its margin."""
    places, is_there = person.nearest(frames)
    boxes, sizes = person.boxes[places[is_there]], person.sizes[places[is_there], None]
    centres, reaches = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2 + _MARGINS * sizes
    offsets = np.abs(batch.points[:, is_there] + 0.5 - centres) / reaches
    inside = offsets.max(axis=2).mean(axis=1) <= 1
    return np.where(inside, 1 - np.sqrt((offsets**2).mean(axis=(1, 2))).clip(max=1), -1)


class _StoredRows(TrackedRecording):
    """One person's rows of a video that has been tracked to its end."""

    def __init__(self, job: TrackingJob, video: PreparedVideo, person: Person, side: float, file: IO[bytes]) -> None:
        super().__init__(job, video.video.fps, video, None)
        self._person, self._file = person, file
        self._frames = frames_about(person, video.rescaling.size, side, self.fps)
        self._numbers, self._extents = list[int](), list[tuple[int, int]]()  # of each batch
        self.moved_at: list[int] = []

    def add(self, number: int, middle_frame: int, rows: np.ndarray) -> None:
        corner, extent = self._frames[self._person.nearest(np.array(middle_frame))[0]].reshape(2, 2)
        relative = (rows[:, MEAN_X : MEAN_X + 2] - corner) / extent
        rows[:, RELATIVE_X : RELATIVE_X + 2] = relative.clip(0, LARGEST_RELATIVE)
        self._numbers.append(number)
        self._extents.append((self._file.seek(0, 2), self._file.write(rows.data)))

    def progress(self) -> Iterator[int]:
        yield len(self.times)

    def span(self, first: int, last: int) -> Blocks | None:
        start, end = self._tracked_span(first, last)
        extents = self._extents[bisect_left(self._numbers, start + STEPS) : bisect_right(self._numbers, end)]
        has_moved = bisect_left(self.moved_at, first) < bisect_right(self.moved_at, last + SAMPLE_SECONDS * self.fps)
        return _Span(self._file, extents, start, end - start + 1) if extents and has_moved else None


@dataclass(frozen=True)
class _Span:
    file: IO[bytes]
    extents: Sequence[tuple[int, int]]  # each batch's position and length
    start: int
    frames: int

    def __iter__(self) -> Iterator[np.ndarray]:
        held = bytearray()
        for count, (position, length) in enumerate(self.extents, 1):
            self.file.seek(position)
            held += self.file.read(length)
            if count == len(self.extents) or len(held) >= BLOCK_ROWS * COLUMNS * 4:
                rows, held = np.frombuffer(held, np.float32).reshape(-1, COLUMNS), bytearray()
                set_relative_time(rows, self.frames, self.start)
                yield rows
