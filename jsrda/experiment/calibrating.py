"""Scoring a model's training clips as if they were new, to calibrate it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jsrda.errors import InputError
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.fold_jobs import Problem
from jsrda.inference.calibration import Calibration, class_scores
from jsrda.methods import UNLABELLED, Method
from jsrda.protocols.held_out import held_out_parts
from jsrda.records import UNKNOWN, Clip

log = logging.getLogger(__name__)

FEWEST_CLIPS = 2
ENOUGH_CLIPS = 2000  # no further part is scored after so many


def fit_calibration(
    corpus: Corpus, problem: Problem, by_view: Sequence[Sequence[Clip]], method: Method
) -> Calibration | None:
    """`by_view` holds the clips that the problem's rows stand for. None if too few of them can be held out.

    The method is fitted again without each part, one after another, so that it needs no more memory than one fit. The
    encoders are not: they see no labels.
    """
    if len(problem.classes) < 2:
        return None
    if UNKNOWN in problem.classes:
        log.warning("a class is called '%s': `predict --unknown` will also give that label to what fits none", UNKNOWN)
    trained = [by_view[view][row] for view, row in zip(problem.views, problem.rows, strict=True)]
    taught = [clip for clip, label in zip(trained, problem.labels, strict=True) if label != UNLABELLED]
    clips = [clip for view in by_view for clip in view]
    # A clip without a label has its twin's.
    truth = {clip.take: problem.classes.index(clip.label) for clip in clips if clip.label in problem.classes}
    rows = np.array([row for row, clip in enumerate(by_view[-1]) if clip.take in truth], int)
    training, of_target = replace(problem, queries=rows).features(corpus.cache)
    choices = [dict(zip((by_view[-1][row] for row in rows), of_target, strict=True))]
    if len(by_view) > 1 and not method.codebook_per_view:  # whose source vectors mean nothing in the target view
        choices.append({trained[row]: training[row] for row in np.flatnonzero(problem.labels != UNLABELLED)})

    for asked in choices:
        held_out = held_out_parts(clips, taught, asked, corpus.copies())
        scores = dict(_scored(problem, method, trained, training, held_out.parts, asked))
        if len(scores) < FEWEST_CLIPS:
            continue
        if asked is not choices[0]:
            log.warning("too few clips of the target camera have a label or a twin: the probabilities are the source's")
        if held_out.shared:
            log.warning("the probabilities may be too sure for a new %s: too few to hold one out", held_out.shared)
        return Calibration.fitted(np.array([*scores.values()]), np.array([truth[clip.take] for clip in scores]))
    log.warning("this model gets no probabilities: they need at least two takes of each class, to hold one out")
    return None


def _scored(
    problem: Problem,
    method: Method,
    trained: Sequence[Clip],
    training: np.ndarray,
    parts: Sequence[frozenset[Clip]],
    asked: Mapping[Clip, np.ndarray],
) -> Iterator[tuple[Clip, np.ndarray]]:
    """Each asked clip that is in a part, with its class scores from a fit without that part."""
    count = 0
    for part in parts:
        kept = np.array([clip not in part for clip in trained])
        try:
            fitted = problem.only(kept).fit(method, training[kept], {})
        except InputError:  # the part took what the method needs, such as the last pair
            continue
        clips = [clip for clip in asked if clip in part]
        yield from zip(clips, class_scores(fitted, np.array([asked[clip] for clip in clips])), strict=True)
        if (count := count + len(clips)) >= ENOUGH_CLIPS:
            return
