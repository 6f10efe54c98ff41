"""A recording as a series of short windows, one for each step of time. Events are found among these."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from jsrda.features.base import Source
from jsrda.features.together import Together

STEP = 0.2  # seconds


def step_rows(recording: Together, sources: Sequence[Source]) -> Iterator[list[np.ndarray | None]]:
    """For each step, the rows of each source's window about it; None where a source's last window still serves."""
    times, widest = recording.times, max(source.step_window for source in sources)
    reach = widest + STEP * max(source.step_stride for source in sources)

    def rows_at(step: int, end: float) -> list[np.ndarray | None]:
        found: list[np.ndarray | None] = []
        for source, reader in zip(sources, recording.readers, strict=True):
            if step % source.step_stride:
                found.append(None)
                continue
            # At the two ends the window moves inwards, since a shorter one could hold no trajectory.
            since = max(
                0, min((step + source.step_stride / 2) * STEP - source.step_window / 2, end - source.step_window)
            )
            first, stop = frame_at(times, since), frame_at(times, since + source.step_window)
            blocks = reader.span(first, stop - 1) if stop > first else None
            found.append(np.concatenate([*blocks]) if blocks else np.empty((0, source.columns.width), np.float32))
        return found

    step = 0
    for known in recording.progress():
        while step * STEP + reach <= times[known - 1]:
            yield rows_at(step, np.inf)
            step += 1
            recording.forget_before(frame_at(times, step * STEP - reach))
    end = recording.seconds(0, len(times) - 1)[1]
    for last_steps in range(step, max(1, round(end / STEP))):
        yield rows_at(last_steps, end)


def frame_at(times: Sequence[float] | np.ndarray, seconds: float) -> int:
    """The first that starts then or later, allowing for rounding."""
    return bisect_left(times, seconds - 1e-4)
