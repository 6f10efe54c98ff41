"""A recording as a series of short windows, one for each step of time. Events are found among these."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from jsrda.features.base import Recording, Source
from jsrda.features.tail import MARGIN, Tail, forget_before, per_frame
from jsrda.features.together import Together

STEP, LONGEST_PAUSE = 0.2, 60.0  # seconds


class StepClock:
    """When each frame starts, with long pauses shortened, so that the number of steps follows that of the frames."""

    def __init__(self, times: Sequence[float] | np.ndarray) -> None:
        self._times, self._starts, self._skipped = times, per_frame(is_live=isinstance(times, Tail)), 0.0
        if isinstance(times, Tail):
            times.before_forgetting.append(lambda: forget_before(times.first + MARGIN, self.starts))

    @property
    def starts(self) -> Sequence[float]:
        """Of all frames so far: `times` may grow."""
        for frame in range(len(self._starts), len(self._times)):
            pause = self._times[frame] - self._times[frame - 1] if frame else 0
            self._skipped += max(0, pause - LONGEST_PAUSE)
            self._starts.append(self._times[frame] - self._skipped)
        return self._starts

    def frame_at(self, seconds: float) -> int:
        """The first that starts then or later, allowing for rounding."""
        return bisect_left(self.starts, seconds - 1e-4)

    def frames_of(self, start: float, stop: float) -> tuple[int, int]:
        """The first and the last frame of these steps."""
        first = min(self.frame_at(start * STEP), len(self._times) - 1)
        return first, max(first, self.frame_at(stop * STEP) - 1)


def step_rows(recording: Together, sources: Sequence[Source]) -> Iterator[list[np.ndarray | None]]:
    """For each step, the rows of each source's window about it; None where a source's last window still serves."""
    clock = StepClock(recording.times)
    reach = max(source.step_window for source in sources) + STEP * max(source.step_stride for source in sources)

    def start_of(source: Source, step: int) -> float:
        return max(0, (step + source.step_stride / 2) * STEP - source.step_window / 2)

    def due(step: int) -> float:
        """When the step has ended, and all its windows."""
        ends = (start_of(each, step) + each.step_window for each in sources if step % each.step_stride == 0)
        return max([(step + 1) * STEP, *ends])

    def rows_at(source: Source, reader: Recording, step: int, end: float) -> np.ndarray | None:
        if step % source.step_stride:
            return None
        # At the two ends the window moves inwards, since a shorter one could hold no trajectory.
        window = source.step_window
        since = max(0, min(start_of(source, step), end - window))
        first, stop = clock.frame_at(since), clock.frame_at(since + window)
        blocks = reader.span(first, stop - 1) if stop > first else None
        return np.concatenate([*blocks]) if blocks else np.empty((0, source.columns.width), np.float32)

    step, pairs = 0, list(zip(sources, recording.readers, strict=True))
    for known in recording.progress():
        while due(step) <= clock.starts[known - 1]:
            yield [rows_at(*pair, step, np.inf) for pair in pairs]
            step += 1
            recording.forget_before(clock.frame_at(step * STEP - reach))
    last = len(recording.times) - 1
    end = clock.starts[last] + min(float(np.ptp(recording.seconds(last, last))), LONGEST_PAUSE)
    for remaining in range(step, max(1, round(end / STEP))):
        yield [rows_at(*pair, remaining, end) for pair in pairs]
