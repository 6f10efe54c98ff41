"""A video's own frames → the frames that are tracked, with the way back from the one to the other."""

from array import array
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from jsrda.trajectories.constants import TRAJECTORY_FRAMES
from jsrda.trajectories.rescaling import Rescaling
from jsrda.trajectories.settings import TrajectorySettings
from jsrda.video import Damaged, Video
from jsrda.video.activity import Sampler, moves
from jsrda.video.noise import Noise, denoised, measured
from jsrda.video.retiming import retimed, stretch


class PreparedVideo:
    """One pass over a clip. The attributes grow as it is read, and count frames from the clip's start.

    Damage does not interrupt the pass: it ends it, and is kept in `damage`.
    """

    def __init__(self, video: Video, settings: TrajectorySettings, rate: float | None, denoise: bool) -> None:
        self.video, self.rate, self._denoise = video, rate, denoise
        self.times = array("d")  # of the clip's own frames
        self.end_time = 0.0  # of the latest of them
        self.positions = array("d")  # of the tracked frames, among the clip's own
        self.stretched = self.noisy = False
        self.damage: Damaged | None = None
        self._moving = bytearray()  # for each of the clip's own frames
        frames = video.timed_frames()
        first = next(frames)
        self._frames = chain([first], frames)
        self.rescaling = Rescaling(video.width, video.height, settings)

    def denoised_frames(self) -> Iterator[np.ndarray]:
        """One for each of the clip's own. Large frames are reduced first, which spares the later steps."""
        return denoised(self._measured(map(self.rescaling.reduced, self._own_frames())))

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

    def _own_frames(self) -> Iterator[np.ndarray]:
        try:
            for pixels, time, duration in self._frames:
                self.times.append(time)
                self.end_time = time + duration
                yield pixels
        except Damaged as damage:
            self.damage = damage

    def _measured(self, frames: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, Noise | None]]:
        for frame, noise in measured(frames):
            self.noisy |= noise is not None
            yield frame, noise

    def _watched(self, frames: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        sampler = Sampler()
        for number, frame in enumerate(frames):
            if pair := sampler.pair(frame, self.times[number]):
                self._moving.extend([moves(*pair)] * (number + 1 - len(self._moving)))
            yield frame
        if pair := sampler.pair(frame, np.inf):
            self._moving.extend([moves(*pair)] * (number + 1 - len(self._moving)))
