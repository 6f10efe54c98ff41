"""The event detector: ridge regression from a candidate's description onto its overlap with each class's events."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from jsrda.events.candidates import FLANK, WEIGHTS, candidates, described, lengths_for, shows_something
from jsrda.events.choosing import Chooser, Found, Scored
from jsrda.events.examples import UNKNOWN, Example, in_folds
from jsrda.events.joining import joined
from jsrda.events.matching import matches, overlaps
from jsrda.methods.algebra import solve_positive
from jsrda.store.registry import storable

FREQUENCIES = 1000  # of the random Fourier features, whose products approximate exp(x·y − 1)
REGULARISATION = 0.5
NO_EVENT, WHOLE_EVENT = 0.25, 0.8  # overlaps whose targets are 0 and 1
THRESHOLDS = np.arange(20, 72, 2) / 100
_SMOOTHING = 0.04  # of F1 over the thresholds
_AS_GOOD = 0.005  # of the thresholds whose F1 is this close to the best, the middle one is chosen
_BLOCK = 2048  # candidates


@storable("event-detector", "lengths_", "frequencies_", "coefficients_", "threshold_")
@dataclass(eq=False)
class Detector:
    classes: int
    seed: int = 0

    def fit(self, examples: Sequence[Example]) -> Self:
        """The threshold is that of the best F1 on folds of the examples, each scored by a fit to the others."""
        random = np.random.default_rng(self.seed)
        self.lengths_ = lengths_for(np.concatenate([np.ptp(e.spans[e.labels != UNKNOWN], axis=1) for e in examples]))
        shape = len(WEIGHTS) * examples[0].vectors.shape[1], FREQUENCIES
        self.frequencies_ = random.standard_normal(shape, np.float32)
        folds = []
        for fold in in_folds(examples):
            cut = [example for example in fold if example.is_cut]
            folds.append([each for each in fold if not each.is_cut] + ([joined(cut, random)] if cut else []))
        products = [self._products(fold) for fold in folds]
        total = np.sum(products, axis=0)
        counts = np.zeros((len(THRESHOLDS), 2))
        for fold, own in zip(folds, products, strict=True):
            self.coefficients_ = _solution(total - own)
            counts += sum(self._counts(example) for example in fold)
        f1 = counts[:, 0] / np.maximum(counts[:, 1], 1)
        nearness = np.exp(-(((THRESHOLDS[:, None] - THRESHOLDS) / _SMOOTHING) ** 2) / 2)
        smooth = nearness @ f1 / nearness.sum(axis=1)
        plateau = np.flatnonzero(smooth >= smooth.max() - _AS_GOOD)
        best = plateau[len(plateau) // 2]
        self.coefficients_, self.threshold_ = _solution(total), float(THRESHOLDS[best])
        return self

    def find(self, vectors: Iterable[np.ndarray], threshold: float | None = None, at_once: int = 64) -> Iterator[Found]:
        """The events among a recording's step vectors, in order, each soon after its end. Memory stays flat.

        Taking more steps `at_once` is quicker, and delays the same events.
        """
        threshold = self.threshold_ if threshold is None else threshold
        steps, held = iter(vectors), np.empty((0, len(self.frequencies_) // len(WEIGHTS)), np.float32)
        chooser, forgotten, searched, is_end = Chooser(threshold, int(self.lengths_[-1])), 0, 0, False
        while not is_end:
            arrived = list(islice(steps, at_once))
            held, is_end = np.vstack([held, *arrived]), len(arrived) < at_once
            until = max(0, forgotten + len(held) - (0 if is_end else FLANK))
            new = self._scored(held, candidates(self.lengths_, searched, until, is_end=is_end) - forgotten)
            yield from chooser.events(new._replace(spans=new.spans + forgotten), np.inf if is_end else until)
            surplus = max(0, len(held) - int(self.lengths_[-1]) - 2 * FLANK)
            held, forgotten, searched = held[surplus:], forgotten + surplus, until

    def _features(self, vectors: np.ndarray, spans: np.ndarray) -> np.ndarray:
        phases = described(vectors, spans) @ self.frequencies_
        features = np.ones((len(spans), 2 * FREQUENCIES + 1), np.float32)
        features[:, :FREQUENCIES], features[:, FREQUENCIES:-1] = np.cos(phases), np.sin(phases)
        features[:, :-1] *= np.float32(FREQUENCIES**-0.5)
        return features

    def _scored(self, vectors: np.ndarray, spans: np.ndarray) -> Scored:
        """Without the candidates in which hardly anything happens."""
        spans = spans[shows_something(vectors, spans)]
        blocks = [self._features(vectors, block) @ self.coefficients_ for block in _blocks(spans)]
        scores = np.concatenate([np.empty((0, self.classes)), *blocks])
        return Scored(spans, scores.argmax(axis=1), scores.max(axis=1))

    def _products(self, examples: Sequence[Example]) -> np.ndarray:
        """XᵀX beside XᵀY, over the examples' candidates and their events themselves."""
        width = 2 * FREQUENCIES + 1
        products, held = np.zeros((width, width + self.classes)), list[tuple[np.ndarray, np.ndarray]]()

        def add_held() -> None:
            features, targets = map(np.concatenate, zip(*held, strict=True))
            products[:, :width] += features.T @ features
            products[:, width:] += features.T @ targets
            held.clear()

        for example in examples:
            spans = candidates(self.lengths_, 0, len(example.vectors), is_end=True)
            spans = np.vstack([spans[shows_something(example.vectors, spans)], example.spans])
            for block in _blocks(spans[np.argsort(spans[:, 1], kind="stable")]):
                if len(sure := block[~is_unsure(block, example.spans[example.labels == UNKNOWN])]):
                    held.append((self._features(example.vectors, sure), self._targets(sure, example)))
                if sum(len(targets) for _, targets in held) >= _BLOCK:
                    add_held()
        if held:
            add_held()
        return products

    def _targets(self, spans: np.ndarray, example: Example) -> np.ndarray:
        shares = np.clip((overlaps(spans, example.spans) - NO_EVENT) / (WHOLE_EVENT - NO_EVENT), 0, 1)
        by_class = [shares[:, example.labels == label].max(axis=1, initial=0) for label in range(self.classes)]
        return np.array(by_class, np.float32).T

    def _counts(self, example: Example) -> np.ndarray:
        """For each threshold, the numerator and the denominator of F1."""
        scored = self._scored(example.vectors, candidates(self.lengths_, 0, len(example.vectors), is_end=True))
        sure, counts = example.labels != UNKNOWN, []
        for threshold in THRESHOLDS:
            found = Chooser(threshold, int(self.lengths_[-1])).chosen(scored, np.inf)
            found = found.at(~is_unsure(found.spans, example.spans[~sure]))
            hits = matches(found.spans, found.labels, example.spans[sure], example.labels[sure]) >= 0
            counts.append([2 * hits.sum(), len(hits) + sure.sum()])
        return np.array(counts)


def is_unsure(spans: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Which spans may show one of the actions whose label is not known."""
    return overlaps(spans, unknown).max(axis=1, initial=0) > NO_EVENT


def _blocks(spans: np.ndarray) -> Iterator[np.ndarray]:
    return (spans[start : start + _BLOCK] for start in range(0, len(spans), _BLOCK))


def _solution(products: np.ndarray) -> np.ndarray:
    width = len(products)
    solved = solve_positive(products[:, :width].copy(), products[:, width:], REGULARISATION)
    return np.ascontiguousarray(solved, np.float32)
