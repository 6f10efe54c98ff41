"""How well two cameras agree, on time that the correction was not fitted to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jsrda.adapting.correction import ScoreCorrection, Twins, corrected_axes, evened
from jsrda.adapting.spans import Spans
from jsrda.methods.algebra import lead_over_second, unit_rows

FOLDS = 4


class Change(NamedTuple):
    before: float
    after: float


def held_out(spans: Spans) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit and to test: each stretch of time is tested once, and no span that touches it is fitted."""
    for tested in np.array_split(np.arange(len(spans.pairs)), FOLDS):
        touches = np.zeros(len(spans.pairs), bool)
        for pair in np.unique(spans.pairs[tested]):
            times = spans.old[tested[spans.pairs[tested] == pair]]
            touches |= (spans.pairs == pair) & (spans.old[:, 1] > times.min()) & (spans.old[:, 0] < times.max())
        if len(tested) and not touches.all():
            yield np.flatnonzero(~touches), tested


def held_out_scores(spans: Spans, twins: Twins, correction: ScoreCorrection) -> np.ndarray:
    """The new camera's, each corrected as other time teaches."""
    scores = twins.new_scores.copy()
    for fitted, tested in held_out(spans):
        coefficients, intercepts = correction.fitted(fitted)
        scores[tested] += twins.new[tested] @ coefficients + intercepts
    return scores


def label_agreement(twins: Twins, scores: np.ndarray) -> Change:
    """The share of windows that get the old camera's label, among the half that it is surest of.

    Many of the others fall between actions, and have no right label. All scores are evened out, or the cameras would
    agree merely by favouring the same class.
    """
    old, *new = (evened(each, twins.weights) for each in (twins.old_scores, twins.new_scores, scores))
    leads, labels = lead_over_second(old), old.argmax(axis=1)
    weights = twins.weights * (leads >= np.median(leads))
    return Change(*(float(np.average(each.argmax(axis=1) == labels, weights=weights)) for each in new))


def step_similarity(spans: Spans, axes: np.ndarray, new: np.ndarray, old_steps: np.ndarray) -> Change:
    """The mean cosine of the two cameras' step vectors, in the last of the stretches."""
    *_, (fitted, tested) = held_out(spans)

    def similarity(projection: np.ndarray) -> float:
        cosines = np.sum(unit_rows(new[tested] @ projection) * unit_rows(old_steps[tested]), axis=1)
        return float(np.average(cosines, weights=spans.weights[tested]))

    return Change(similarity(axes), similarity(corrected_axes(axes, new[fitted], old_steps[fitted])))
