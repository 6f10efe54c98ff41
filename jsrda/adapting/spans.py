"""Choosing the spans that both cameras filmed, and encoding them in one pass over a recording."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jsrda.adapting.alignment import Alignment
from jsrda.adapting.motion import Motion
from jsrda.features.together import Together
from jsrda.inference.model import Model

WHOLE = -1  # the kind of a window that the model labels; other kinds are the numbers of its step encoders
_LEAST_WEIGHT = 0.02  # a few idle spans show what the empty scene looks like


@dataclass(frozen=True, eq=False)
class Spans:
    """Rows of equally long arrays."""

    pairs: np.ndarray  # the number of the pair of recordings
    old: np.ndarray  # (n, 2) seconds
    new: np.ndarray
    weights: np.ndarray  # up to 1, where both cameras see much motion

    def at(self, rows: np.ndarray) -> "Spans":
        return Spans(self.pairs[rows], self.old[rows], self.new[rows], self.weights[rows])


def shared_spans(
    pairs: Sequence[tuple[Motion, Motion, Alignment]], lengths: Sequence[float], hop: float, most: int
) -> Spans:
    """Spans of these lengths, `hop` of a length apart, in the order of time. Past `most`, busy ones are preferred."""
    parts = []
    for number, (old_motion, new_motion, alignment) in enumerate(pairs):
        starts = [np.arange(0, old_motion.seconds - length, hop * length) for length in lengths]
        old = np.concatenate([each[:, None] + [0, length] for each, length in zip(starts, lengths, strict=True)])
        old = old[np.argsort(old.sum(axis=1), kind="stable")]
        new = alignment.in_new(old)
        inside = (new[:, 0] >= 0) & (new[:, 1] <= new_motion.seconds)
        inside &= old_motion.is_filmed(old.mean(axis=1)) & new_motion.is_filmed(new.mean(axis=1))
        old, new = old[inside], new[inside]
        weights = np.clip(2 * np.minimum(old_motion.within(old), new_motion.within(new)), _LEAST_WEIGHT, 1)
        parts.append((np.full(len(old), number), old, new, weights))
    spans = Spans(*map(np.concatenate, zip(*parts, strict=True)))
    waits = np.random.default_rng(0).exponential(1 / spans.weights)  # the shortest are a weighted sample
    return spans.at(np.sort(np.argsort(waits)[:most]))


@dataclass(frozen=True, eq=False)
class ReadingJob:
    path: Path
    fps: float | None
    wanted: dict[int, np.ndarray]  # by kind, (n, 2) seconds


def encoded_spans(model: Model, job: ReadingJob) -> dict[int, np.ndarray]:
    """By kind, a vector for each span: zero where the source finds nothing."""
    encoders = [each.encoder for each in model.events.encoders] if model.events else []
    names = [source.name for source in model.sources]
    vectors = {
        kind: np.zeros((len(spans), model.width if kind == WHOLE else encoders[kind].dimensions), np.float16)
        for kind, spans in job.wanted.items()
    }
    openers = [source.for_steps().inputs([job.path], job.fps, None)[0] for source in model.sources]
    with closing(Together(openers)) as recording:
        for kind, row, first, last in _when_known(recording, job.wanted):
            if kind == WHOLE:
                if any(blocks := recording.span(first, last)):
                    vectors[kind][row] = model.vector(blocks)
            elif rows := recording.readers[names.index(encoders[kind].columns_["name"])].span(first, last):
                vectors[kind][row] = encoders[kind].encode(rows)
    return vectors


def _when_known(recording: Together, wanted: dict[int, np.ndarray]) -> Iterator[tuple[int, int, int, int]]:
    """Each span's kind, row, and first and last frame."""
    waiting = deque(
        sorted((*span[::-1], kind, row) for kind in wanted for row, span in enumerate(wanted[kind].tolist()))
    )
    longest = max((until - since for until, since, _, _ in waiting), default=0)

    def frame_at(seconds: float) -> int:
        return bisect_left(recording.times, seconds - 1e-4)

    for known in recording.progress():
        while waiting and waiting[0][0] <= recording.times[known - 1]:
            until, since, kind, row = waiting.popleft()
            if frame_at(until) > frame_at(since):
                yield kind, row, frame_at(since), frame_at(until) - 1
        if not waiting:
            return
        recording.forget_before(frame_at(recording.times[known - 1] - longest))
