"""Footage → the few frames of a span that a network sees."""

from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import Timeline
from jsrda.features.tail import Tail, forget_before, per_frame
from jsrda.video import Damaged, TimedFrame, Video, open_video

_WIDE = 1.1  # width over height; a frame that has been given the lower side is still wide
_HELD_BYTES = 64 << 20  # a longer clip is decoded again, once its length is known
_TIE = 1e-3  # of a frame: rounded timestamps must not decide between two frames that are equally near


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start: int | None = None
    end: int | None = None
    share: float = 1.0
    fps: float | None = None  # of footage that states none


@dataclass(frozen=True)
class Sampling:
    frames: int
    side: int
    colour: bool
    lower_side: int | None = None  # the height for frames that are wider than tall


class Sample(NamedTuple):
    pixels: np.ndarray  # (frames, height, side, 3) uint8 RGB
    times: np.ndarray  # (frames,) from 0 at the span's first frame to 1 at its last


class Footage(Timeline):
    """One pass over a clip. Damage does not interrupt it: it ends it, and is kept in `damage`."""

    times: "Tail | array[float]"

    def __init__(self, excerpt: Excerpt, sampling: Sampling, opened: Video | None = None) -> None:
        self._video = opened or open_video(excerpt.path, excerpt.start, excerpt.end, excerpt.share, excerpt.fps)
        self._sampling = sampling
        self.name, self.fps, self.times = str(excerpt.path), self._video.fps, per_frame(is_live=self._video.is_live)
        self._end_time = 0.0
        self._held: deque[np.ndarray] = deque()  # the latest frames
        self._damage: Damaged | None = None

    def progress(self) -> Iterator[int]:
        try:
            for pixels, time, duration in self._frames():
                self.times.append(time)
                self._end_time = time + duration
                self._held.append(self._to_hold(pixels))
                yield len(self.times)
        except Damaged as damage:
            self._damage = damage

    def forget_before(self, frame: int) -> None:
        while self._held and self._first_held < frame:
            self._held.popleft()
        forget_before(frame, self.times)

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        return self.times[first], self.times[last + 1] if last + 1 < len(self.times) else self._end_time

    @property
    def damage(self) -> InputError | None:
        return self._damage

    def sample_whole(self) -> Sample:
        """Read to the end."""
        for count in self.progress():
            if count * self._held[-1].nbytes > _HELD_BYTES:
                self.forget_before(count)
        return self.sample(0, len(self.times) - 1)

    def sample(self, first: int, last: int) -> Sample:
        """Of frames that `progress` has passed."""
        offsets, times = evenly_spaced(self.times[first : last + 1], self._sampling.frames)
        numbers = (first + offsets).tolist()
        if first >= self._first_held:
            pictures = {number: self._resized(self._held[number - self._first_held]) for number in numbers}
        else:
            pictures = self._decoded_again(numbers)
        return Sample(np.stack([_as_rgb(pictures[number]) for number in numbers]), times)

    @property
    def _first_held(self) -> int:
        return len(self.times) - len(self._held)

    def _frames(self) -> Iterator[TimedFrame]:
        return self._video.coloured_frames() if self._sampling.colour else self._video.timed_frames()

    def _to_hold(self, picture: np.ndarray) -> np.ndarray:
        """Few frames are ever seen, so only those that would take much room are resized at once."""
        return self._resized(picture) if picture.size > 6 * self._sampling.side**2 else picture

    def _decoded_again(self, numbers: Sequence[int]) -> dict[int, np.ndarray]:
        pictures = {}
        with suppress(Damaged):
            for number, frame in enumerate(islice(self._frames(), max(numbers) + 1)):
                if number in numbers:
                    pictures[number] = self._resized(frame.pixels)
        if max(numbers) not in pictures:
            raise InputError(f"{self.name}: the clip changed during the run")
        return pictures

    def _resized(self, picture: np.ndarray) -> np.ndarray:
        """Squashed rather than cropped, so that nobody at the edge is lost."""
        side, threads = self._sampling.side, cv2.getNumThreads()
        height = (picture.shape[1] > _WIDE * picture.shape[0] and self._sampling.lower_side) or side
        cv2.setNumThreads(0)  # clips run side by side instead
        try:
            # INTER_AREA averages only if both sides shrink, and enlarges in blocks.
            for axis, size in enumerate(picture.shape[:2]):
                if size < (height, side)[axis]:
                    larger = (picture.shape[1], height) if axis == 0 else (side, picture.shape[0])
                    picture = cv2.resize(picture, larger, interpolation=cv2.INTER_CUBIC)
            return cv2.resize(picture, (side, height), interpolation=cv2.INTER_AREA)
        finally:
            cv2.setNumThreads(threads)


def evenly_spaced(times: Sequence[float], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The frames nearest to `count` even moments from the first to the last, and their times from 0 to 1.

    A span of fewer frames repeats some.
    """
    since = np.asarray(times) - times[0]
    positions = np.interp(np.linspace(0, since[-1], count), since, np.arange(len(since)))
    numbers = np.floor(positions + 0.5 + _TIE).astype(int)
    return numbers, (since[numbers] / (since[-1] or 1)).astype(np.float32)


def _as_rgb(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if picture.ndim == 2 else cv2.COLOR_BGR2RGB)
