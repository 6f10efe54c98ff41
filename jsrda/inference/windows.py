"""Cutting a long recording's trajectories into overlapping windows, as they arrive."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jsrda.errors import InputError
from jsrda.features.trajectories.extraction import Extraction
from jsrda.features.trajectories.preparation import PreparedVideo
from jsrda.trajectories import set_relative_time
from jsrda.trajectories.columns import COLUMNS
from jsrda.trajectories.constants import STEPS, TRAJECTORY_FRAMES
from jsrda.video.retiming import steps_between


@dataclass(frozen=True)
class Span:
    """A length of the recording's own frames. A timed one is as long as that many last at the usual rate."""

    frames: int
    timed: bool


@dataclass(frozen=True)
class Window:
    """Each span is a number of frames, or of seconds as in `2.5s`."""

    length: str
    step: str | None  # None: half the length

    @classmethod
    def parse(cls, length: int | str | None, step: int | str | None) -> "Window | None":
        if length is None:
            if step is not None:
                raise InputError("a step needs a window")
            return None
        window = cls(str(length).strip().lower(), None if step is None else str(step).strip().lower())
        for span in (window.length, window.step or "1"):
            if not re.fullmatch(r"[0-9]{1,9}|[0-9]{0,9}\.?[0-9]{1,9} ?s", span) or not float(span.rstrip("s")):
                raise InputError(f"window or step '{span}': give frames, as in 50, or seconds, as in 2s")
        if window.length.isdigit():
            window.spans(fps=1, rate=None)
        return window

    def spans(self, fps: float, rate: float | None) -> tuple[Span, Span]:
        """The length and the step, for footage of `fps` that is tracked at `rate`."""

        def span(text: str) -> Span:
            return Span(max(1, round(float(text[:-1]) * fps)), True) if text.endswith("s") else Span(int(text), False)

        length = span(self.length)
        if (frames := round(length.frames * max(1, steps_between(1 / fps, rate) if rate else 1))) < TRAJECTORY_FRAMES:
            needs = f"a trajectory needs {TRAJECTORY_FRAMES}; for seconds, write 2s"
            raise InputError(f"a window of {self.length} is {frames} frames, and {needs}")
        return length, span(self.step) if self.step else Span(max(1, length.frames // 2), length.timed)


def windows(extraction: Extraction, video: PreparedVideo, window: Window) -> Iterator[tuple[int, int, np.ndarray]]:
    """First and last of the recording's own frames, and the trajectories between them. The last ends with the clip."""
    layout = _Layout(video, *window.spans(video.video.fps, video.rate))
    positions = video.positions
    held: deque[tuple[int, np.ndarray]] = deque()  # rows, by the tracked frame that they end on

    def cut(first: int, last: int) -> tuple[int, int, np.ndarray]:
        start, end = bisect_left(positions, first), bisect_left(positions, last + 1) - 1
        if last - first >= STEPS:  # if a lower rate has left it too few frames for a trajectory, it borrows some
            start, end = max(0, min(start, end - STEPS)), max(end, STEPS)
        parts = (rows for number, rows in held if start + STEPS <= number <= end)
        rows = np.concatenate([np.empty((0, COLUMNS), np.float32), *parts])
        set_relative_time(rows, max(1, end - start + 1), start)
        return first, last, rows

    for number, batch in extraction.steps(video):
        held.append((number, batch.rows))
        if number > STEPS:
            done = int(positions[number])  # all trajectories that end before this frame are known
            yield from (cut(*frames) for frames in layout.ending_before(done))
            oldest = min(layout.next_start, layout.start_for(done - 1))
            while held[0][0] < bisect_left(positions, oldest) - 1:
                held.popleft()
    yield from (cut(*frames) for frames in layout.remaining())


class _Layout:
    """Where the windows lie among the frames that have been read so far."""

    def __init__(self, video: PreparedVideo, length: Span, step: Span) -> None:
        self._video, self._length, self._step = video, length, step
        self._period = 1 / video.video.fps
        self._steps_taken, self._latest = 0, (-1, -1)

    @property
    def next_start(self) -> int:
        frames = self._steps_taken * self._step.frames
        return self._frame_at(frames * self._period) if self._step.timed else frames

    def start_for(self, last: int) -> int:
        """The first frame of a window that ends on this one."""
        if not self._length.timed:
            return max(0, last - self._length.frames + 1)
        return min(last, self._frame_at(self._video.seconds(last, last)[1] - self._length.frames * self._period))

    def ending_before(self, stop: int) -> Iterator[tuple[int, int]]:
        while (first := self.next_start) < stop and (last := self._last_from(first)) is not None and last < stop:
            self._steps_taken += 1
            # A pause in the recording leaves some steps without a frame, or with the same ones.
            if first <= last and (first, last) != self._latest:
                self._latest = first, last
                yield first, last

    def remaining(self) -> Iterator[tuple[int, int]]:
        final = len(self._video.times) - 1
        yield from self.ending_before(final + 1)
        if self._latest[1] < final:
            yield self.start_for(final), final

    def _last_from(self, first: int) -> int | None:
        """None if the recording does not reach so far."""
        if not self._length.timed:
            return first + self._length.frames - 1
        since = self._steps_taken * self._step.frames * self._period if self._step.timed else self._video.times[first]
        until = since + self._length.frames * self._period
        return self._frame_at(until) - 1 if until - self._period / 2 < self._video.end_time else None

    def _frame_at(self, seconds: float) -> int:
        """The first that starts then or later, allowing for rounded timestamps."""
        return bisect_left(self._video.times, seconds - self._period / 2)
