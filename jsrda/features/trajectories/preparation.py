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
# Told of each pair of halved frames between which something moves, with the number of the later.
Watcher = Callable[[np.ndarray, np.ndarray, int], None]


class PreparedVideo:
    """One pass over a clip. The attributes grow as it is read, and count frames from the clip's start.

    Damage does not interrupt the pass: it ends it, and is kept in `damage`. For live footage, `rescaling` may be
    replaced on the way.
    """

    def __init__(
        self, video: Video, settings: TrajectorySettings, rate: float | None, denoise: bool, is_new: bool = False
    ) -> None:
        self.video, self.rate, self._denoise = video, rate, denoise
        self.times = per_frame(is_live=video.is_live)  # of the clip's own frames
        self.end_time = 0.0  # of the latest of them
        self.positions = per_frame(is_live=video.is_live)  # of the tracked frames, among the clip's own
        self.stretched = self.noisy = False
        self.damage: Damaged | None = None
        self._moving = per_frame(is_live=video.is_live)  # for each of the clip's own frames
        self.on_motion: Watcher | None = None
        frames = video.timed_frames()
        first = next(frames)
        self._frames: Iterator[TimedFrame] = chain([first], frames)
        self.rescaling = rescaling = Rescaling(video.width, video.height, settings)
        if is_new and min(video.width, video.height) >= _LARGE_SIDE and rescaling.width < video.width:
            self._frames = video.reduced_frames((rescaling.width, rescaling.height)) or self._frames

    def denoised_frames(self) -> Iterator[np.ndarray]:
        """One for each of the clip's own. Large frames are reduced first, which spares the later steps."""
        for _, frames in groupby((self.rescaling.reduced(frame) for frame in self._own_frames()), np.shape):
            yield from denoised(self._measured(frames))

    def tracked_frames(self) -> Iterator[np.ndarray]:
        frames = self._watched(self.denoised_frames()) if self._denoise else self._own_frames()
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

    @property
    def tracked_count(self) -> int:
        return len(self.positions)

    def moves(self, first: int = 0, last: int | None = None) -> bool:
        """Whether anything but noise changes in these of the clip's own frames."""
        return not self._denoise or any(self._moving[first : None if last is None else last + 1])

    @property
    def judged_count(self) -> int:
        """The number of the clip's own frames for which `moves` is final."""
        return len(self._moving if self._denoise else self.times)

    def forget_before(self, frame: int) -> None:
        forget_before(frame, self.times, self._moving)
        forget_before(bisect_left(self.positions, frame), self.positions)

    def _own_frames(self) -> Iterator[np.ndarray]:
        try:
            for pixels, time, duration in self._frames:
                self.times.append(time)
                self.end_time = time + duration
                yield pixels
        except Damaged as damage:
            self.damage = damage

    def _measured(self, frames: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, Noise | None]]:
        for frame, noise in (measured_live if self.video.is_live else measured)(frames):
            self.noisy |= noise is not None
            yield frame, noise

    def _watched(self, frames: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        sampler = Sampler()
        for number, frame in enumerate(frames):
            if pair := sampler.pair(frame, self.times[number]):
                self._judge(*pair, number)
            yield frame
        if pair := sampler.pair(frame, np.inf):
            self._judge(*pair, number)

    def _judge(self, earlier: np.ndarray, later: np.ndarray, number: int) -> None:
        self._moving.extend([is_moving := moves(earlier, later)] * (number + 1 - len(self._moving)))
        if is_moving and self.on_motion:
            self.on_motion(earlier, later, number)
