"""The trajectories of new footage, whole or span by span as they arrive."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from tempfile import SpooledTemporaryFile

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.features.trajectories.preparation import FrameLog, PreparedVideo
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.stitching import StitchedVideo
from jsrda.features.trajectories.stretches import Stretches
from jsrda.features.trajectories.survey import survey, survey_in_stretches
from jsrda.features.trajectories.tracking import Spool, Steps, TrackingJob, gathered, spool
from jsrda.parallel.scheduler import Scheduler
from jsrda.trajectories import set_relative_time
from jsrda.trajectories.columns import FRAME
from jsrda.trajectories.constants import STEPS, TRAJECTORY_FRAMES
from jsrda.video.retiming import steps_between
from jsrda.video.stretches import Stretch

_HELD_BYTES = 64 << 20  # a longer clip's rows wait on disk, and its frames are decoded again


def surveyed_recording(job: TrackingJob, standard: Standard | None, scheduler: Scheduler) -> "TrackedRecording":
    opened, idle = job.open_video(), dict[Stretch, FrameLog]()
    stretches = Stretches.of(opened, standard.fps if standard else None, scheduler)
    is_long = len(stretches.each) > 1
    if standard:
        if is_long:
            found, idle = survey_in_stretches(job, stretches, standard.usual_movers[0])
        else:
            opened.keep_bytes = _HELD_BYTES
            found = survey(job, opened, standard.usual_movers[0])
        job = standard.applied(job, found, is_new=True)
    if not is_long:
        return TrackedRecording.of(job, job.open(opened))
    stitched = StitchedVideo(job, stretches, idle)
    return TrackedRecording(job, opened.fps, stitched, stitched.steps())


class TrackedRecording(Recording):
    def __init__(self, job: TrackingJob, fps: float, video: FrameLog, steps: Steps | None) -> None:
        self._job, self._video, self._files = job, video, ExitStack()
        self._steps = self._files.enter_context(closing(steps)) if steps else ()
        self.name, self.fps, self.times = str(job.path), fps, video.times
        self._held: deque[tuple[int, np.ndarray]] = deque()  # rows, by the tracked frame that they end on

    @staticmethod
    def of(job: TrackingJob, video: PreparedVideo) -> "TrackedRecording":
        return TrackedRecording(
            job, video.video.fps, video, ((number, batch.rows) for number, batch in job.steps(video))
        )

    def whole(self) -> Blocks | None:
        file = self._files.enter_context(SpooledTemporaryFile(_HELD_BYTES))  # noqa: SIM115
        spool(gathered(rows for _, rows in self._steps), file)
        return Spool(file, self._video.tracked_count) if file.tell() and self._video.moves() else None

    def progress(self) -> Iterator[int]:
        for number, rows in self._steps:
            self._held.append((number, rows))
            if number > STEPS:
                known = int(self._video.positions[number])
                # Live footage does not wait to learn whether a span's very last frames move.
                yield known if self._video.is_live else min(known, self._video.judged_count)

    def span(self, first: int, last: int) -> Blocks | None:
        start, end = self._tracked_span(first, last)
        parts = [(number, rows) for number, rows in self._held if start + STEPS <= number <= end and len(rows)]
        if not parts or not self._video.moves(first, last):
            return None
        rows = np.concatenate([rows for _, rows in parts])
        if self._video.is_live:  # single precision cannot count its frames from the start
            rows[:, FRAME] = np.concatenate([np.full(len(each), number - start) for number, each in parts])
            start, end = 0, end - start
        set_relative_time(rows, end - start + 1, start)
        return [rows]

    def forget_before(self, frame: int) -> None:
        while self._held and self._held[0][0] < self._tracked(frame) - 1:
            self._held.popleft()
        self._video.forget_before(frame)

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

    def _tracked_span(self, first: int, last: int) -> tuple[int, int]:
        start, end = self._tracked(first), self._tracked(last + 1) - 1
        if last - first >= STEPS:  # if a lower rate has left it too few frames for a trajectory, it borrows some
            return max(0, min(start, end - STEPS)), max(end, STEPS)
        return start, end

    def _tracked(self, frame: int) -> int:
        return bisect_left(self._video.positions, frame)


def check_length(frames: int, text: str) -> None:
    if frames < TRAJECTORY_FRAMES:
        needs = f"a trajectory needs {TRAJECTORY_FRAMES}; for seconds, write 2s"
        raise InputError(f"a window of {text} is {frames} frames, and {needs}")
