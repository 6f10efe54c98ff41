"""Work on a long recording stretch by stretch, on several cores."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Generic, TypeVar

from jsrda.errors import InputError
from jsrda.features.trajectories.preparation import FrameLog, PreparedVideo, decoded_size
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.parallel.scheduler import Scheduler, WarmUp
from jsrda.trajectories.constants import TRAJECTORY_FRAMES
from jsrda.trajectories.rescaling import Rescaling
from jsrda.video import Video
from jsrda.video.grey import Mapping
from jsrda.video.stretches import Stretch, StretchReader, stretches_of

Result = TypeVar("Result")
Work = Callable[[Stretch, PreparedVideo], Result]

_LEAD = 2 * TRAJECTORY_FRAMES  # tracked frames: the tracks that end in a stretch, and those that they take over from
_MOST_DECODERS = 3  # of a file in which each must decode its way past the others' stretches


@dataclass(frozen=True)
class Stretches:
    """Those of one opened clip."""

    video: Video
    lead: int
    each: Sequence[Stretch]
    scheduler: Scheduler

    @classmethod
    def of(cls, video: Video, rate: float | None, scheduler: Scheduler) -> "Stretches":
        lead = ceil(_LEAD * max(1, video.fps / (rate or video.fps)))
        each = stretches_of(video, lead)
        if len(each) > 1 and not video.can_seek:
            scheduler = Scheduler(min(scheduler.cores, _MOST_DECODERS))
        return cls(video, lead, each, scheduler)

    def results(
        self, job: TrackingJob, work: Work[Result], known: dict[Stretch, Result], warm_up: WarmUp = None
    ) -> Generator[tuple[Result, bool], None, None]:
        """Each stretch's in order, up to the footage's true end, and whether all of it so far was sound.

        Frames count as they decode, so damage moves all later ones. From there on, one process reads them in turn.
        """
        with job.working():
            next(self.video.timed_frames())
        worker = _Worker(job, work, self.lead, self.video.mapping, (self.video.width, self.video.height))
        wanted = [stretch for stretch in self.each if stretch not in known]
        ahead = 2 * self.scheduler.cores  # their rows wait on disk
        with closing(self.scheduler.stream("stretches", worker.if_sound, wanted, warm_up, ahead)) as found:
            for number, stretch in enumerate(self.each):  # noqa: B007
                if (result := known[stretch] if stretch in known else next(found)) is None:
                    break
                yield result, True
            else:
                return
        worker = replace(worker, unbroken=True)
        for stretch in self.each[number:]:
            result, video = worker.do(stretch)
            yield result, False
            if ends_in(stretch, video):
                return


def ends_in(stretch: Stretch, video: FrameLog) -> bool:
    """Whether the footage has ended. It may be shorter than its container lists."""
    return stretch.read_stop is None or stretch.first + len(video.times) < stretch.read_stop


def own_frames(stretch: Stretch, video: FrameLog) -> tuple[int, int]:
    """The start and stop of those that a stretch answers for, counted among those that it has read."""
    stop = len(video.times) if stretch.stop is None or ends_in(stretch, video) else stretch.stop - stretch.first
    return stretch.start - stretch.first, stop


@dataclass
class _Worker(Generic[Result]):
    """Each process has a copy, which opens the footage for itself and stays where it has read to."""

    job: TrackingJob
    work: Work[Result]
    lead: int
    mapping: Mapping | None
    size: tuple[int, int]
    unbroken: bool = False

    @cached_property
    def _opened(self) -> tuple[Video, StretchReader]:
        video = self.job.open_video()
        video.mapping, (video.width, video.height) = self.mapping, self.size
        size = decoded_size(video, Rescaling(*self.size, self.job.settings))
        return video, StretchReader(video, size, unbroken=self.unbroken)

    def do(self, stretch: Stretch) -> tuple[Result, PreparedVideo]:
        with self.job.working():
            whole, reader = self._opened
            frames = reader.frames(stretch, self.lead)
            video = PreparedVideo(whole, self.job.settings, self.job.rate, self.job.denoise, frames=frames)
            return self.work(stretch, video), video

    def if_sound(self, stretch: Stretch) -> Result | None:
        try:
            result, video = self.do(stretch)
        except InputError:
            return None
        return None if video.damage else result
