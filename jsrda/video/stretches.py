"""A long recording cut into overlapping stretches, which can be read apart.

Their places follow from the footage alone, so no result depends on how many processes share them.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from jsrda.errors import InputError
from jsrda.video.clip import Video
from jsrda.video.source import TimedFrame

SHORTEST = 640  # frames
_LEADS = 20  # in a stretch at least, since a lead is worked on twice
_TAIL = 8  # frames, for what looks ahead


@dataclass(frozen=True)
class Stretch:
    """It answers for the frames from `start` to before `stop`, and reads a few more. The last has no `stop`."""

    first: int  # that is read
    start: int
    stop: int | None

    @property
    def read_stop(self) -> int | None:
        return None if self.stop is None else self.stop + _TAIL


def stretches_of(video: Video, lead: int) -> list[Stretch]:
    """Each but the first reads `lead` frames before its start. A short clip is one stretch."""
    count, keys = video.listed_frames()
    length = max(SHORTEST, _LEADS * lead)
    number = count // length // 2 * 2  # an even number keeps two cores busy to the end
    firsts = [_key_near(keys, count * index // number, length // 2) for index in range(1, number)]
    edges = pairwise([0, *(first + lead for first in firsts), None])
    return [Stretch(first, start or 0, stop) for first, (start, stop) in zip([0, *firsts], edges, strict=True)]


def _key_near(keys: Sequence[int], frame: int, reach: int) -> int:
    """Decoding starts at a key frame in any case."""
    after = bisect_right(keys, frame)
    nearest = min(keys[max(0, after - 1) : after + 1], key=lambda key: abs(key - frame), default=frame)
    return nearest if 2 * abs(nearest - frame) < reach else frame


class StretchReader:
    """Gives the frames of stretches, taken in order. What two of them share is decoded once.

    It reads ranges, and so names damage at the end of the stretch that has it. An `unbroken` reader takes every stretch
    from its first on in one pass, which counts the frames that decode, and names damage at the end of the footage.
    """

    def __init__(self, video: Video, size: tuple[int, int] | None, *, unbroken: bool = False) -> None:
        self._video, self._size, self._unbroken = video, size, unbroken
        self._frames: Iterator[TimedFrame] | None = None
        self._shared, self._next = deque[TimedFrame](), 0

    def frames(self, stretch: Stretch, lead: int) -> Iterator[TimedFrame]:
        behind, stop = self._next - stretch.first, stretch.read_stop
        shared = list(self._shared)[-behind:] if 0 < behind <= len(self._shared) else []
        self._shared, self._next = deque(shared, lead + _TAIL), stretch.first + len(shared)
        yield from shared
        if self._frames is None or not self._unbroken:
            self._frames = self._video.part(self._next, None if self._unbroken else stop, self._size)
        for frame in islice(self._frames, stop - self._next) if stop and self._unbroken else self._frames:
            if self._shared and frame.pixels.shape != self._shared[-1].pixels.shape:
                raise InputError(f"{self._video.path}: the size of the frames changes at frame {self._next}")
            self._shared.append(frame)
            self._next += 1
            yield frame
