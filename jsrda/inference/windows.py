"""Cutting a long recording into overlapping windows, as it is read."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from jsrda.errors import InputError
from jsrda.features.base import Timeline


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
        return window

    def over(self, recording: Timeline) -> Iterator[tuple[int, int]]:
        """The first and last frame of each window, as soon as its rows are known. The last ends with the recording."""

        def span(text: str) -> Span:
            timed = text.endswith("s")
            return Span(max(1, round(float(text[:-1]) * recording.fps)) if timed else int(text), timed)

        progress, length = recording.progress(), span(self.length)
        recording.check_window(length.frames, self.length)
        layout = _Layout(
            recording, length, span(self.step) if self.step else Span(max(1, length.frames // 2), length.timed)
        )
        for known in progress:
            yield from layout.ending_before(known)
            recording.forget_before(min(layout.next_start, layout.start_for(known - 1)))
        yield from layout.remaining()


class _Layout:
    """Where the windows lie among the frames that have been read so far."""

    def __init__(self, recording: Timeline, length: Span, step: Span) -> None:
        self._recording, self._length, self._step = recording, length, step
        self._period = 1 / recording.fps
        self._steps_taken, self._latest = 0, (-1, -1)

    @property
    def next_start(self) -> int:
        frames = self._steps_taken * self._step.frames
        return self._frame_at(frames * self._period) if self._step.timed else frames

    def start_for(self, last: int) -> int:
        """The first frame of a window that ends on this one."""
        if not self._length.timed:
            return max(0, last - self._length.frames + 1)
        return min(last, self._frame_at(self._recording.seconds(last, last)[1] - self._length.frames * self._period))

    def ending_before(self, stop: int) -> Iterator[tuple[int, int]]:
        while (first := self.next_start) < stop and (last := self._last_from(first)) is not None and last < stop:
            self._steps_taken += 1
            # A pause in the recording leaves some steps without a frame, or with the same ones.
            if first <= last and (first, last) != self._latest:
                self._latest = first, last
                yield first, last

    def remaining(self) -> Iterator[tuple[int, int]]:
        final = len(self._recording.times) - 1
        yield from self.ending_before(final + 1)
        if self._latest[1] < final:
            yield self.start_for(final), final

    def _last_from(self, first: int) -> int | None:
        """None if the recording does not reach so far."""
        if not self._length.timed:
            return first + self._length.frames - 1
        since = (
            self._steps_taken * self._step.frames * self._period if self._step.timed else self._recording.times[first]
        )
        until = since + self._length.frames * self._period
        _, read_until = self._recording.seconds(first, len(self._recording.times) - 1)
        return self._frame_at(until) - 1 if until - self._period / 2 < read_until else None

    def _frame_at(self, seconds: float) -> int:
        """The first that starts then or later, allowing for rounded timestamps."""
        return bisect_left(self._recording.times, seconds - self._period / 2)
