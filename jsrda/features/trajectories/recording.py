"""The trajectories of new footage, whole or span by span as they arrive."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from tempfile import SpooledTemporaryFile

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import survey
from jsrda.features.trajectories.tracking import Spool, TrackingJob, spool
from jsrda.trajectories import set_relative_time
from jsrda.trajectories.constants import STEPS, TRAJECTORY_FRAMES
from jsrda.video import Damaged
from jsrda.video.retiming import steps_between

_HELD_BYTES = 64 << 20  # a longer clip's rows wait on disk, and its frames are decoded again


class TrackedRecording(Recording):
    def __init__(self, job: TrackingJob, standard: Standard | None) -> None:
        opened = job.open_video()
        if standard:
            opened.keep_bytes = _HELD_BYTES
            job = standard.applied(job, survey(job, opened, standard.usual_movers[0]), is_new=True)
        self._job, self._video, self._files = job, job.open(opened), ExitStack()
        self.name, self.fps, self.times = str(job.path), opened.fps, self._video.times
        self._held: deque[tuple[int, np.ndarray]] = deque()  # rows, by the tracked frame that they end on

    def whole(self) -> Blocks | None:
        file = self._files.enter_context(SpooledTemporaryFile(_HELD_BYTES))  # noqa: SIM115
        with suppress(Damaged):
            spool(self._job, self._video, file)
        return Spool(file, self._video.tracked_count) if file.tell() and self._video.moves() else None

    def progress(self) -> Iterator[int]:
        for number, batch in self._job.steps(self._video):
            self._held.append((number, batch.rows))
            if number > STEPS:
                yield int(self._video.positions[number])

    def span(self, first: int, last: int) -> Blocks | None:
        start, end = self._tracked(first), self._tracked(last + 1) - 1
        if last - first >= STEPS:  # if a lower rate has left it too few frames for a trajectory, it borrows some
            start, end = max(0, min(start, end - STEPS)), max(end, STEPS)
        parts = [rows for number, rows in self._held if start + STEPS <= number <= end and len(rows)]
        if not parts or not self._video.moves(first, last):
            return None
        set_relative_time(rows := np.concatenate(parts), end - start + 1, start)
        return [rows]

    def forget_before(self, frame: int) -> None:
        while self._held[0][0] < self._tracked(frame) - 1:
            self._held.popleft()

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        return self.times[first], self.times[last + 1] if last + 1 < len(self.times) else self._video.end_time

    def check_window(self, frames: int, text: str) -> None:
        rate = self._job.rate
        check_length(round(frames * max(1, steps_between(1 / self.fps, rate) if rate else 1)), text)

    def close(self) -> None:
        self._files.close()

    @property
    def damage(self) -> InputError | None:
        return self._video.damage

    def _tracked(self, frame: int) -> int:
        return bisect_left(self._video.positions, frame)


def check_length(frames: int, text: str) -> None:
    if frames < TRAJECTORY_FRAMES:
        needs = f"a trajectory needs {TRAJECTORY_FRAMES}; for seconds, write 2s"
        raise InputError(f"a window of {text} is {frames} frames, and {needs}")
