"""A video's own frames → the frames that are tracked, with the way back from the one to the other."""

from array import array
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from jsrda.trajectories.constants import TRAJECTORY_FRAMES
from jsrda.trajectories.rescaling import Rescaling
from jsrda.trajectories.settings import TrajectorySettings
from jsrda.video import Damaged, TimedFrame, Video
from jsrda.video.activity import Sampler, moves
from jsrda.video.clip import _stretch
from jsrda.video.noise import denoised
from jsrda.video.retiming import retimed


class PreparedVideo:
    """One pass over a clip. The attributes grow as it is read, and count frames from the clip's start.

    Damage does not interrupt the pass: it ends it, and is kept in `damage`.
    """

    def __init__(self, video: Video, settings: TrajectorySettings, rate: float | None, denoise: bool) -> None:
        self.video, self.rate, self._denoise = video, rate, denoise
        self.times = array("d")  # of the clip's own frames
        self.end_time = 0.0  # of the latest of them
        self.positions = array("d")  # of the tracked frames, among the clip's own
        self.stretched = False
        self.damage: Damaged | None = None
        self._moving = bytearray()  # for each of the clip's own frames
        frames = video.timed_frames()
        first = next(frames)
        self._frames = chain([first], frames)
        self.rescaling = Rescaling(video.width, video.height, settings)

    def own_frames(self) -> Iterator[np.ndarray]:
        """Before noise and rate are dealt with. Large frames are reduced first, which spares the later steps."""
        try:
            yield from map(self._noted, self._frames)
        except Damaged as damage:
            self.damage = damage

    def tracked_frames(self) -> Iterator[np.ndarray]:
        frames = self._watched(denoised(self.own_frames())) if self._denoise else self.own_frames()
        placed: Iterator[tuple[np.ndarray, float]] = ((frame, number) for number, frame in enumerate(frames))
        if self.rate:
            placed = retimed(((frame, self.times[int(number)]) for frame, number in placed), self.rate)
        head = list(islice(placed, TRAJECTORY_FRAMES))
        if len(head) < TRAJECTORY_FRAMES:
            stretched = _stretch([frame for frame, _ in head], TRAJECTORY_FRAMES)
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

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        """When these of the clip's own frames start and end."""
        return self.times[first], self.times[last + 1] if last + 1 < len(self.times) else self.end_time

    def _noted(self, frame: TimedFrame) -> np.ndarray:
        self.times.append(frame.time)
        self.end_time = frame.time + frame.duration
        return self.rescaling.reduced(frame.pixels) if self._denoise else frame.pixels

    def _watched(self, frames: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        sampler = Sampler()
        for number, frame in enumerate(frames):
            if pair := sampler.pair(frame, self.times[number]):
                self._moving.extend([moves(*pair)] * (number + 1 - len(self._moving)))
            yield frame
        if pair := sampler.pair(frame, np.inf):
            self._moving.extend([moves(*pair)] * (number + 1 - len(self._moving)))
