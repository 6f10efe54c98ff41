"""What kind of camera filmed a clip: found by a quick pass, before the clip is tracked."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from jsrda.errors import InputError
from jsrda.features.trajectories.cached import trajectories_key
from jsrda.features.trajectories.preparation import FrameLog, PreparedVideo
from jsrda.features.trajectories.stretches import Stretches
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, key_for
from jsrda.video import Video
from jsrda.video.activity import mover_size
from jsrda.video.stretches import Stretch

_BURST = 20  # samples: three seconds of motion, about as much as one action has
_FULL_SIZE = 0.9  # a quantile, since people show their full size only while all of them moves
_LARGEST_BURSTS = 5  # of a recording; in the others there may be just a fan or a clock


@dataclass(frozen=True)
class Survey:
    fps: float | None  # None: neither the footage nor the user states it
    intervals: Sequence[float]  # the shortest and the longest time between two frames
    side: int  # the short one, in the clip's own pixels
    mover: float | None  # the size of what moves, as a share of `side`; None if nothing stands out
    mover_samples: int  # that this rests on
    clean: bool  # square 8-bit pixels without noise, in which something moves


class Movers:
    """The sizes of what moves. They are settled once enough bursts have shown movers that are `large_enough`."""

    def __init__(self, large_enough: float) -> None:
        self._large_enough, self._sizes, self._large, self.samples = large_enough, list[float](), 0, 0

    def add(self, size: float | None) -> bool:
        """Whether this sample completes a burst."""
        if not size:
            return False
        self._sizes.append(size)
        self.samples += 1
        if self.samples % _BURST:
            return False
        self._large += _full_size(self._sizes[-_BURST:]) >= self._large_enough
        return True

    def forget_small(self) -> None:
        """Between two bursts: keep only those that can still count."""
        self._sizes = np.concatenate(self._largest()).tolist()

    @property
    def is_settled(self) -> bool:
        return self._large >= _LARGEST_BURSTS

    @property
    def size(self) -> float | None:
        return float(np.median([*map(_full_size, self._largest())])) if self._sizes else None

    def _largest(self) -> list[np.ndarray]:
        bursts = np.array_split(self._sizes, max(1, len(self._sizes) // _BURST))
        return sorted(bursts, key=_full_size)[-_LARGEST_BURSTS:]


def survey(job: TrackingJob, opened: Video | None = None, large_enough: float = np.inf) -> Survey:
    """Stops early once movers that are `large_enough` have been seen. Damage is left for the extraction to name."""
    movers, moving = Movers(large_enough), False
    with job.working():
        clip = job.open(opened)
        for earlier, later, _ in clip.motions():
            moving = True
            if movers.add(mover_size(earlier, later)) and movers.is_settled:
                break
    video, intervals = clip.video, np.diff(clip.times)
    return Survey(
        fps=_stated_rate(job, video),
        intervals=[float(intervals.min()), float(intervals.max())] if len(intervals) else [],
        side=min(video.width, video.height),
        mover=movers.size,
        mover_samples=movers.samples,
        clean=moving and not (clip.noisy or video.anamorphic or video.remapped),
    )


def survey_in_stretches(
    job: TrackingJob, stretches: Stretches, large_enough: float
) -> tuple[Survey, dict[Stretch, FrameLog]]:
    """What a model needs to know of a long recording, and the frames of the stretches in which nothing moves."""
    movers, idle = Movers(large_enough), {}
    with closing(stretches.results(job, partial(_movers_in, large_enough), {})) as results:
        for stretch, ((sizes, log), is_sound) in zip(stretches.each, results, strict=False):
            if log and is_sound:
                idle[stretch] = log
            if any(movers.add(size) and movers.is_settled for size in sizes):
                break
    return replace(unsurveyed(job, stretches.video), mover=movers.size, mover_samples=movers.samples), idle


def _movers_in(
    large_enough: float, stretch: Stretch, clip: PreparedVideo
) -> tuple[list[float | None], FrameLog | None]:
    movers, sizes = Movers(large_enough), []
    for earlier, later, number in clip.motions():
        if stretch.start <= stretch.first + number < (stretch.stop or np.inf):
            sizes.append(size := mover_size(earlier, later))
            if movers.add(size) and movers.is_settled:
                break
    return sizes, None if clip.moves() else clip.copy_of_log()


def unsurveyed(job: TrackingJob, video: Video) -> Survey:
    """What the first frame tells."""
    side = min(next(video.pictures()).pixels.shape[:2])
    return Survey(_stated_rate(job, video), [], side, mover=None, mover_samples=0, clean=False)


def survey_all(cache: Cache, scheduler: Scheduler, clips: Sequence[TrackingJob]) -> list[Survey | InputError]:
    return scheduler.map("survey", partial(_remembered, cache), clips)


def _remembered(cache: Cache, job: TrackingJob) -> Survey | InputError:
    try:
        key = key_for("surveys", trajectories_key(cache, job), job.fps)
        return Survey(**cache.remember("surveys", key, lambda: vars(survey(job))))
    except InputError as error:
        return error


def _stated_rate(job: TrackingJob, video: Video) -> float | None:
    return video.fps if video.states_rate or job.fps else None


def _full_size(sizes: Sequence[float] | np.ndarray) -> float:
    return float(np.quantile(sizes, _FULL_SIZE))
