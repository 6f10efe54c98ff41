"""The rows of live input, span by span as it arrives."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.features.tail import Tail
from jsrda.video import Damaged, TimedFrame

SpanRows = Callable[[np.ndarray, np.ndarray], Blocks | None]  # from its frames' values and their times


class FollowedRecording(Recording):
    times: Tail

    def __init__(self, path: Path, fps: float, frames: Iterator[TimedFrame], rows: SpanRows) -> None:
        self.name, self.fps, self.times = str(path), fps, Tail()
        self._frames, self._rows, self._end_time = frames, rows, 0.0
        self._held: deque[np.ndarray] = deque()  # the latest frames' values
        self._damage: Damaged | None = None

    def whole(self) -> Blocks | None:
        return self.span(0, max(self.progress()) - 1)

    def progress(self) -> Iterator[int]:
        try:
            for values, time, duration in self._frames:
                self.times.append(time)
                self._held.append(values)
                self._end_time = time + duration
                yield len(self.times)
        except Damaged as damage:
            self._damage = damage

    def span(self, first: int, last: int) -> Blocks | None:
        values = islice(self._held, first - self._first_held, last + 1 - self._first_held)
        return self._rows(np.array([*values]), np.array(self.times[first : last + 1]))

    def forget_before(self, frame: int) -> None:
        while self._held and self._first_held < frame:
            self._held.popleft()
        self.times.forget_before(frame)

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        return self.times[first], self.times[last + 1] if last + 1 < len(self.times) else self._end_time

    @property
    def damage(self) -> InputError | None:
        return self._damage

    @property
    def _first_held(self) -> int:
        return len(self.times) - len(self._held)
