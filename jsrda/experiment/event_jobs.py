"""Files' cached steps and their events → a fitted event finder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import scipy.linalg  # noqa: F401 (a job limits the threads of only those libraries that are already loaded)

from jsrda.encoding import Encoder, joined
from jsrda.encoding.steps import StepEncoder
from jsrda.events.detector import Detector
from jsrda.events.examples import UNKNOWN, Example
from jsrda.features.base import least_clarity
from jsrda.features.cached_steps import CachedSteps
from jsrda.features.steps import STEP, StepClock
from jsrda.inference.events import EventFinder, step_vectors
from jsrda.store.cache import Cache, key_for

SAMPLED_WINDOWS = 1500  # that an encoder learns from: half of them in events, since most footage may be idle


@dataclass(frozen=True, eq=False)
class SteppedReel:
    name: str
    steps: tuple[CachedSteps, ...]  # for each source
    frames: np.ndarray  # (events, 2): each one's first frame, and the one after its last
    labels: tuple[str | None, ...]
    group: int
    is_cut: bool

    @cached_property
    def spans(self) -> np.ndarray:
        """In steps."""
        lead = self.steps[0]
        edges = np.array(StepClock(lead.times).starts)
        ends = np.minimum(edges[self.frames[:, 1]], edges[self.frames[:, 1] - 1] + max(2 / lead.fps, 1))
        return np.minimum(np.column_stack([edges[self.frames[:, 0]], ends]) / STEP, lead.steps - np.array([0.5, 0]))

    def vectors(self, cache: Cache, encoders: Sequence[StepEncoder]) -> np.ndarray:
        by_name, parts = {each.job.source.name: each for each in self.steps}, []
        for encoder in encoders:
            steps = by_name[encoder.source_name]
            vectors = step_vectors(encoder, steps.windows(cache), steps.job.source)
            parts.append(np.array([*islice(vectors, steps.steps)]))
        return joined([part[: min(map(len, parts))] for part in parts])


@dataclass(frozen=True)
class FinderJob:
    encoders: Sequence[tuple[int, Encoder]]  # each with the number of its source
    seed: int
    training: Sequence[SteppedReel]
    tested: Sequence[SteppedReel] = ()

    @cached_property
    def key(self) -> str:
        taught = [[[s.key for s in r.steps], r.frames.tolist(), r.labels, r.group, r.is_cut] for r in self.training]
        return key_for("events", self.encoders, self.seed, taught, [[s.key for s in r.steps] for r in self.tested])

    def fitted(self, cache: Cache) -> EventFinder:
        classes = sorted({label for reel in self.training for label in reel.labels if label is not None})
        encoders = tuple(self._step_encoder(cache, source, encoder) for source, encoder in self.encoders)
        examples = []
        for reel in self.training:
            labels = np.array([UNKNOWN if label is None else classes.index(label) for label in reel.labels], int)
            examples.append(Example(reel.vectors(cache, encoders), reel.spans, labels, reel.group, reel.is_cut))
        return EventFinder(tuple(classes), encoders, Detector(len(classes), self.seed).fit(examples))

    def _step_encoder(self, cache: Cache, number: int, encoder: Encoder) -> StepEncoder:
        source, in_event = self.training[0].steps[number].job.source, []
        for reel in self.training:
            marks = np.zeros(len(reel.steps[number].counts), bool)
            for start, stop in (reel.spans / source.step_stride).astype(int):
                marks[start : stop + 1] = True
            in_event.append(marks)
        busy, events = (
            np.concatenate([reel.steps[number].counts > 0 for reel in self.training]),
            np.concatenate(in_event),
        )
        random, chosen = np.random.default_rng(self.seed), np.zeros(len(busy), bool)
        for among, count in ((busy & events, SAMPLED_WINDOWS // 2), (busy, SAMPLED_WINDOWS)):
            chosen[random.permutation(np.flatnonzero(among & ~chosen))[: count - chosen.sum()]] = True
        by_reel = zip(self.training, np.split(chosen, np.cumsum([*map(len, in_event)])[:-1]), strict=True)
        windows = [
            rows.copy() for reel, own in by_reel for rows in reel.steps[number].windows(cache, np.flatnonzero(own))
        ]
        fitted = StepEncoder.fitted(encoder, windows, source.columns)
        if all(reel.is_cut for reel in self.training):  # no recording shows what idle time looks like
            return replace(fitted, faintest=least_clarity([*map(source.clarity, windows)]))
        return fitted
