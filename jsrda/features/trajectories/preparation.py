"""A video's own frames → the frames that are tracked, with the way back from the one to the other."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice

import numpy as np

from jsrda.features.tail import forget_before, per_frame
from jsrda.trajectories.constants import TRAJECTORY_FRAMES
from jsrda.trajectories.rescaling import Rescaling
from jsrda.trajectories.settings import TrajectorySettings
from jsrda.video import Damaged, TimedFrame, Video
from jsrda.video.activity import Sampler, moves
from jsrda.video.noise import Noise, denoised, measured, measured_live
from jsrda.video.retiming import retimed, stretch

_LARGE_SIDE = 720  # from here on, converting and reducing a whole frame costs more than decoding it
Motion = tuple[np.ndarray, np.ndarray, int]  # two halved frames between which something moves; the number of the later
Watcher = Callable[[np.ndarray, np.ndarray, int], None]


class FrameLog:
    """What is known of a clip's frames. The attributes grow as it is read, and count frames from the clip's start."""

    def __init__(self, *, is_live: bool = False, is_watched: bool = True) -> None:
        self.is_live, self._is_watched = is_live, is_watched
        self.times = per_frame(is_live=is_live)  # of the clip's own frames
        self.end_time = 0.0  # of the latest of them
        self.moving = per_frame(is_live=is_live)  # for each of them, if the clip is watched
        self.positions = per_frame(is_live=is_live)  # of the tracked frames, among the clip's own
        self.damage: Damaged | None = None

    @property
    def tracked_count(self) -> int:
        return len(self.positions)

    def moves(self, first: int = 0, last: int | None = None) -> bool:
        """Whether anything but noise changes in these of the clip's own frames."""
        return not self._is_watched or any(self.moving[first : None if last is None else last + 1])

    @property
    def judged_count(self) -> int:
        """The number of the clip's own frames for which `moves` is final."""
        return len(self.moving if self._is_watched else self.times)

    def forget_before(self, frame: int) -> None:
        forget_before(frame, self.times, self.moving)
        forget_before(bisect_left(self.positions, frame), self.positions)


def decoded_size(video: Video, rescaling: Rescaling) -> tuple[int, int] | None:
    """The size to ask the decoder for, if that is worth it."""
    is_large = min(video.width, video.height) >= _LARGE_SIDE and rescaling.width < video.width
    return (rescaling.width, rescaling.height) if is_large and video.can_reduce else None


class PreparedVideo(FrameLog):
    """One pass over a clip, or over some `frames` of it.

    Damage does not interrupt the pass: it ends it, and is kept in `damage`. For live footage, `rescaling` may be
    replaced on the way.
    """

    def __init__(
        self,
        video: Video,
        settings: TrajectorySettings,
        rate: float | None,
        denoise: bool,
        is_new: bool = False,
        frames: Iterator[TimedFrame] | None = None,
    ) -> None:
        super().__init__(is_live=video.is_live, is_watched=denoise)
        self.video, self.rate, self._denoise = video, rate, denoise
        self.stretched = self.noisy = False
        self.on_motion: Watcher | None = None
        frames = frames or video.timed_frames()
        self._frames: Iterator[TimedFrame] = chain([next(frames)], frames)
        self.rescaling = Rescaling(video.width, video.height, settings)
        if is_new and (size := decoded_size(video, self.rescaling)):
            self._frames = video.part(0, None, size)

    def denoised_frames(self) -> Iterator[np.ndarray]:
        """One for each of the clip's own. Large frames are reduced first, which spares the later steps."""
        for _, frames in groupby((self.rescaling.reduced(frame) for frame in self._own_frames()), np.shape):
            yield from denoised(self._measured(frames))

    def motions(self) -> Iterator[Motion]:
        """A pass that only watches."""
        return (motion for frame, motion in self._judged() if motion and frame is not None)

    def copy_of_log(self) -> FrameLog:
        """Without the footage, to send to another process."""
        log = FrameLog()
        vars(log).update({name: getattr(self, name) for name in vars(log)})
        return log

    def tracked_frames(self) -> Iterator[np.ndarray]:
        frames = self._watched() if self._denoise else self._own_frames()
        placed: Iterator[tuple[np.ndarray, float]] = ((frame, number) for number, frame in enumerate(frames))
        if self.rate:
            placed = retimed(((frame, self.times[int(number)]) for frame, number in placed), self.rate)
        head = list(islice(placed, TRAJECTORY_FRAMES))
        if len(head) < TRAJECTORY_FRAMES:
            stretched = stretch([frame for frame, _ in head], TRAJECTORY_FRAMES)
            head, self.stretched = [*zip(stretched, np.linspace(0, head[-1][1], TRAJECTORY_FRAMES), strict=True)], True
        placed = chain(iter(head), placed)
        del head
        for frame, position in placed:
            self.positions.append(position)
            yield frame

    def _own_frames(self) -> Iterator[np.ndarray]:
        try:
            for pixels, time, duration in self._frames:
                self.times.append(time)
                self.end_time = time + duration
                yield pixels
        except Damaged as damage:
            self.damage = damage

    def _measured(self, frames: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, Noise | None]]:
        for frame, noise in (measured_live if self.is_live else measured)(frames):
            self.noisy |= noise is not None
            yield frame, noise

    def _watched(self) -> Iterator[np.ndarray]:
        for frame, motion in self._judged():
            if motion and self.on_motion:
                self.on_motion(*motion)
            if frame is not None:
                yield frame

    def _judged(self) -> Iterator[tuple[np.ndarray | None, Motion | None]]:
        """Each denoised frame, then None for the end, with the motion that it shows."""

        def judge(time: float) -> Motion | None:
            if not (pair := sampler.pair(frame, time)):
                return None
            self.moving.extend([is_moving := moves(*pair)] * (number + 1 - len(self.moving)))
            return (*pair, number) if is_moving else None

        sampler = Sampler()
        for number, frame in enumerate(self.denoised_frames()):
            yield frame, judge(self.times[number])
        yield None, judge(np.inf)
