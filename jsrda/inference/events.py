"""The part of a model that finds events in a recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, tee

import numpy as np

from jsrda.encoding import joined
from jsrda.encoding.steps import StepEncoder
from jsrda.events.detector import Detector
from jsrda.features.base import Source
from jsrda.features.steps import StepClock, step_rows
from jsrda.features.together import Together
from jsrda.records import Label
from jsrda.store.registry import storable

_STEPS_AT_ONCE = 16  # a matrix product is much quicker than that many on single vectors


@storable("event-finder")
@dataclass(frozen=True, eq=False)
class EventFinder:
    classes: tuple[str, ...]
    encoders: tuple[StepEncoder, ...]
    detector: Detector

    def events(
        self, recording: Together, sources: Sequence[Source], threshold: float | None, *, eager: bool = False
    ) -> Iterator[Label]:
        """`eager`: wait for no step that is not needed, as live input asks."""
        clock, at_once = StepClock(recording.times), 1 if eager else _STEPS_AT_ONCE
        for found in self.detector.find(self._vectors(recording, sources, at_once), threshold, at_once):
            first, last = clock.frames_of(found.start, found.stop)
            span = event_seconds(recording.times[first], *recording.seconds(last, last), recording.fps)
            yield Label(recording.name, self.classes[found.label], found.score, first, last, recording.fps, *span)

    def _vectors(self, recording: Together, sources: Sequence[Source], at_once: int) -> Iterator[np.ndarray]:
        numbers = [[source.name for source in sources].index(encoder.source_name) for encoder in self.encoders]

        def windows(steps: Iterable[list[np.ndarray | None]], number: int) -> Iterator[np.ndarray]:
            return (rows for step in steps if (rows := step[number]) is not None)

        copies = tee(step_rows(recording, sources), 1 + len(numbers))
        streams = [
            step_vectors(encoder, windows(steps, number), sources[number], at_once)
            for encoder, steps, number in zip(self.encoders, copies[1:], numbers, strict=True)
        ]
        for _, *parts in zip(copies[0], *streams, strict=False):
            yield joined([part[None] for part in parts])[0]


def step_vectors(
    encoder: StepEncoder, windows: Iterator[np.ndarray], source: Source, at_once: int = _STEPS_AT_ONCE
) -> Iterator[np.ndarray]:
    """One for each step. The last window may serve steps past the recording's end."""
    while batch := list(islice(windows, max(1, at_once // source.step_stride))):
        if (least := encoder.faintest) is not None:
            batch = [rows if len(rows) and source.clarity(rows) >= least else rows[:0] for rows in batch]
        yield from np.repeat(encoder.transform(batch), source.step_stride, axis=0)


def event_seconds(start: float, last_start: float, next_start: float, fps: float) -> tuple[float, float]:
    """An event does not last through a pause that follows its last frame."""
    return float(start), float(min(next_start, last_start + max(2 / fps, 1)))
