"""The part of a model that finds events in a recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, tee

import numpy as np

from jsrda.encoding import joined
from jsrda.encoding.steps import StepEncoder
from jsrda.events.detector import Detector, Found
from jsrda.features.base import Source
from jsrda.features.steps import STEP, frame_at, step_rows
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

    def events(self, recording: Together, sources: Sequence[Source], threshold: float | None) -> Iterator[Label]:
        for found in self.detector.find(self._vectors(recording, sources), threshold):
            first, last = frames_of(found, recording.times)
            yield Label(
                recording.name, self.classes[found.label], found.score, first, last, recording.fps,
                *recording.seconds(first, last),
            )  # fmt: skip

    def _vectors(self, recording: Together, sources: Sequence[Source]) -> Iterator[np.ndarray]:
        numbers = [[source.name for source in sources].index(encoder.source_name) for encoder in self.encoders]

        def windows(steps: Iterable[list[np.ndarray | None]], number: int) -> Iterator[np.ndarray]:
            return (rows for step in steps if (rows := step[number]) is not None)

        copies = tee(step_rows(recording, sources), 1 + len(numbers))
        streams = [
            step_vectors(encoder, windows(steps, number), sources[number].step_stride)
            for encoder, steps, number in zip(self.encoders, copies[1:], numbers, strict=True)
        ]
        for _, *parts in zip(copies[0], *streams, strict=False):
            yield joined([part[None] for part in parts])[0]


def step_vectors(encoder: StepEncoder, windows: Iterator[np.ndarray], stride: int) -> Iterator[np.ndarray]:
    """One for each step. The last window may serve steps past the recording's end."""
    while batch := list(islice(windows, _STEPS_AT_ONCE // stride)):
        yield from np.repeat(encoder.transform(batch), stride, axis=0)


def frames_of(found: Found, starts: Sequence[float] | np.ndarray) -> tuple[int, int]:
    """Its first and last, given when each frame starts."""
    first = min(frame_at(starts, found.start * STEP), len(starts) - 1)
    return first, max(first, frame_at(starts, found.stop * STEP) - 1)
