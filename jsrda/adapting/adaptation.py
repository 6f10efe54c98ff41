"""`jsrda adapt`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np

from jsrda.adapting.agreement import Change, held_out_scores, label_agreement, step_similarity
from jsrda.adapting.alignment import Alignment, aligned
from jsrda.adapting.correction import ScoreCorrection, Twins, corrected_axes
from jsrda.adapting.motion import TICK, Motion, motion_of
from jsrda.adapting.probabilities import carried
from jsrda.adapting.spans import WHOLE, ReadingJob, Spans, encoded_spans, shared_spans
from jsrda.encoding.steps import StepEncoder
from jsrda.errors import InputError
from jsrda.features.base import Source
from jsrda.features.steps import STEP
from jsrda.inference.answering import warm_up
from jsrda.inference.model import Model
from jsrda.methods.corrected import Corrected, uncorrected_scores
from jsrda.parallel.scheduler import Scheduler, on_one_thread
from jsrda.store.storage import as_stored

log = logging.getLogger(__name__)
WINDOWS = (1.6, 3.6)  # seconds
MOST_SPANS = 3000  # of each kind; the work grows with their square
FEWEST_SPANS = 12
SHORTEST = 15.0  # seconds

Named = str | PathLike[str]


@dataclass(frozen=True)
class Match:
    """A pair of recordings."""

    old: Path
    new: Path
    alignment: Alignment
    shared_seconds: float


@dataclass(frozen=True, eq=False)
class Adaptation:
    model: Model
    matches: tuple[Match, ...]
    agreement: Change | None  # of labels on held-out time; None for a model of one class
    step_similarity: Change | None  # None for a model without events
    damage: tuple[str, ...]  # of recordings, whose other frames were used


def adapt(
    model: Model | Named, pairs: Iterable[Sequence[Named]], *, fps: float | None = None, jobs: int | None = None
) -> Adaptation:
    """Carry a model to a new camera. Each pair is (the model's camera, the new one), filming the same happenings.

    `fps` is the new camera's rate, if its footage states none. Raises InputError for a pair that does not match.
    """
    return adapted(model if isinstance(model, Model) else Model.load(Path(model)), pairs, fps, Scheduler(jobs))


def adapted(model: Model, pairs: Iterable[Sequence[Named]], fps: float | None, scheduler: Scheduler) -> Adaptation:
    files = [each for pair in _checked(model, pairs) for each in zip(pair, (model.fps, fps), strict=True)]
    motions = scheduler.map("motion", partial(_motion, model.sources[0]), files)
    timed = [(old, new, aligned(old, new)) for old, new in zip(motions[::2], motions[1::2], strict=True)]
    # Nothing could prove a very short pair, so it does not speak against the others.
    is_moot = [not fit.is_sure and min(old.seconds, new.seconds) < SHORTEST for old, new, fit in timed]
    if not all(is_moot):
        for (old, _), (new, _) in compress(zip(files[::2], files[1::2], strict=True), is_moot):
            log.warning("%s and %s are left out: they are too short to find their offset", old, new)
        files = [file for number, file in enumerate(files) if not is_moot[number // 2]]
        timed = [each for each, moot in zip(timed, is_moot, strict=True) if not moot]
    matches = tuple(_match(files[2 * number][0], files[2 * number + 1][0], *each) for number, each in enumerate(timed))

    spans = _spans(model, timed)
    jobs = [
        ReadingJob(*file, {kind: (of.old, of.new)[number % 2][of.pairs == number // 2] for kind, of in spans.items()})
        for number, file in enumerate(files)
    ]
    for source in model.sources:
        scheduler = source.scheduler_for_inputs(scheduler)
    read = scheduler.map("encode", partial(encoded_spans, model), jobs, None, partial(warm_up, model))

    def seen_by_both(kind: int) -> tuple[Spans, np.ndarray, np.ndarray]:
        old, new = (np.concatenate([each.pop(kind) for each in read[side::2]]) for side in (0, 1))
        if len(both := np.flatnonzero(old.any(axis=1) & new.any(axis=1))) < FEWEST_SPANS:
            raise InputError(f"{matches[0].new}: the model's features find too little in what both cameras filmed")
        return spans[kind].at(both), old[both].astype(np.float32), new[both].astype(np.float32)

    agreement = similarity = None
    if WHOLE in spans:
        model, agreement = on_one_thread(_corrected, model, *seen_by_both(WHOLE))
    if finder := model.events:
        moved = [on_one_thread(_moved, each, *seen_by_both(kind)) for kind, each in enumerate(finder.encoders)]
        similarity = Change(*np.mean([change for _, change in moved], axis=0).tolist())
        model = replace(model, events=replace(finder, encoders=tuple(encoder for encoder, _ in moved)))
    damage = tuple(dict.fromkeys(motion.damage for motion in motions if motion.damage))
    return Adaptation(replace(model, fps=fps), matches, agreement, similarity, damage)


def _checked(model: Model, pairs: Iterable[Sequence[Named]]) -> list[list[Path]]:
    if any(source.encoders == () for source in model.sources):
        raise InputError("this model was fitted on ready-made vectors, and adapting needs recordings")
    for source in model.sources:
        source.check()
    checked = []
    for pair in pairs:
        if isinstance(pair, str | PathLike) or len(pair) != 2:
            raise InputError("give a list of pairs, each with the old camera's recording and the new one's")
        found = [model.sources[0].find([path]) for path in pair]
        for path, clips in zip(pair, found, strict=True):
            if len(clips) > 1:
                raise InputError(f"{path}: the folder holds {len(clips)} recordings; give each in a pair of its own")
        checked.append([Path(clip) for (clip,) in found])
    if not checked:
        raise InputError("adapting needs at least one pair of recordings")
    return checked


def _motion(source: Source, file: tuple[Path, float | None]) -> Motion:
    return motion_of(source, *file)


def _match(old: Path, new: Path, old_motion: Motion, new_motion: Motion, alignment: Alignment) -> Match:
    if not alignment.is_sure:
        if damage := old_motion.damage or new_motion.damage:
            raise InputError(f"{damage}. In what decodes, the motion of {old} and {new} matches at no offset")
        raise InputError(
            f"{old} and {new} do not show the same happenings, or too few of them: their motion matches at no offset. "
            "They must share at least a minute of varied action. If the new footage states no frame rate, give --fps"
        )
    ticks = np.arange(TICK / 2, old_motion.seconds, TICK)
    shared = old_motion.is_filmed(ticks) & new_motion.is_filmed(alignment.in_new(ticks))
    return Match(old, new, alignment, float(shared.sum() * TICK))


def _spans(model: Model, timed: Sequence[tuple[Motion, Motion, Alignment]]) -> dict[int, Spans]:
    """A source that looks at fewer steps, because each is dear, gets fewer spans too."""
    most = MOST_SPANS // max(source.step_stride for source in model.sources)
    spans = {WHOLE: shared_spans(timed, WINDOWS, 0.5, most)} if len(model.classes) > 1 else {}
    by_name = {source.name: source for source in model.sources}
    for kind, encoder in enumerate(model.events.encoders if model.events else ()):
        source = by_name[encoder.source_name]
        hop = STEP * source.step_stride / source.step_window
        spans[kind] = shared_spans(timed, [source.step_window], hop, MOST_SPANS // source.step_stride)
    return spans


def _corrected(model: Model, spans: Spans, old: np.ndarray, new: np.ndarray) -> tuple[Model, Change]:
    method, calibration = model.method, model.calibration
    twins = Twins(old, new, uncorrected_scores(method, old), uncorrected_scores(method, new), spans.weights)
    correction = ScoreCorrection(twins)
    method = as_stored(Corrected(method, *correction.fitted(np.arange(len(old)))))
    scores = held_out_scores(spans, twins, correction)
    if calibration:
        calibration = carried(calibration, twins.old_scores, scores, twins.weights)
    return replace(model, method=method, calibration=calibration), label_agreement(twins, scores)


def _moved(encoder: StepEncoder, spans: Spans, old: np.ndarray, new: np.ndarray) -> tuple[StepEncoder, Change]:
    problem = encoder.axes, new, old @ encoder.axes
    return replace(encoder, axes=corrected_axes(*problem)), step_similarity(spans, *problem)
