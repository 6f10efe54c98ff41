"""Fitting the event detector on a dataset's files, and scoring it on other people's."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from jsrda import encoding
from jsrda.config.schema import Config
from jsrda.errors import InputError
from jsrda.events.choosing import Found
from jsrda.events.detector import is_unsure
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.event_jobs import FinderJob, SteppedReel
from jsrda.features.cached_steps import CachedSteps, StepJob, content_of, extract_steps
from jsrda.features.ranges import framed, is_timed
from jsrda.features.steps import StepClock
from jsrda.inference.events import EventFinder, event_seconds
from jsrda.parallel.scheduler import on_one_thread
from jsrda.protocols import Skipped
from jsrda.protocols.recordings import Reel, by_fixed_splits, for_training, people_out, reels_of
from jsrda.records import EventOutcome, Label, SearchedRecording, Task
from jsrda.store.cache import Cache


def fit_finder(config: Config, corpus: Corpus, task: Task) -> EventFinder:
    """On every labelled file of the task's views. The corpus has extracted their clips."""
    reels = for_training(_reels(corpus), task, hide_target=False)
    stepped = _stepped(corpus, reels)
    job = _job(config, corpus, [stepped[reel] for reel in reels if reel in stepped])
    if not any(label for reel in job.training for label in reel.labels):
        raise InputError(f"{corpus.dataset.name}: no file with events can be read; {min(corpus.failed.values())}")
    return on_one_thread(job.fitted, corpus.cache)


def score_events(config: Config, corpus: Corpus, tasks: Sequence[Task]) -> tuple[EventOutcome, ...]:
    reels = _reels(corpus)
    planned = [_planned(config, corpus, reels, task) for task in tasks]
    jobs = [job for _, by_fold in planned for job in by_fold.values()]
    answers = {job.key: corpus.cache.load("events", job.key) for job in jobs}
    missing = [job for job in jobs if answers[job.key] is None]
    warm_up = partial(encoding.warm_up, {type(encoder) for job in jobs for _, encoder in job.encoders})
    made = corpus.scheduler.map("events", partial(_answer, corpus.cache), missing, len(jobs) - len(missing), warm_up)
    answers |= {job.key: answer for job, answer in zip(missing, made, strict=True)}
    outcomes = []
    for outcome, by_fold in planned:
        recordings = [
            _searched(reel, fold, answers[job.key]["classes"], found)
            for fold, job in by_fold.items()
            for reel, found in zip(job.tested, answers[job.key]["found"], strict=True)
        ]
        thresholds = {fold: answers[job.key]["threshold"] for fold, job in by_fold.items()}
        outcomes.append(replace(outcome, recordings=tuple(recordings), thresholds=thresholds))
    return tuple(outcomes)


def _planned(
    config: Config, corpus: Corpus, reels: Sequence[Reel], task: Task
) -> tuple[EventOutcome, dict[str, FinderJob]]:
    """The task's empty outcome, and a job for each of its folds."""
    settings, jobs = config.settings, {}
    is_fixed = settings.protocols[0] == "fixed-split"
    people = "leave-one-actor-out" if all(reel.actors for reel in reels) else "leave-one-recording-out"
    outcome = EventOutcome("fixed-split" if is_fixed else people, task.sources, task.target)
    try:
        folds = [*(by_fixed_splits(reels, task, settings.fixed_split.only) if is_fixed else people_out(reels, task))]
        if not folds:
            raise Skipped("no recording is wholly a test file")
        stepped = _stepped(corpus, [reel for fold in folds for reel in (*fold.training, *fold.tested)])
        for fold in folds:
            training, tested = ([stepped[r] for r in side if r in stepped] for side in (fold.training, fold.tested))
            if not any(label for reel in training for label in reel.labels):
                raise Skipped(f"no file that fold '{fold.name}' would train on can be read")
            jobs[fold.name] = _job(config, corpus, training, tested)
    except Skipped as reason:
        return replace(outcome, skipped=str(reason)), {}
    return outcome, jobs


def check_sources(corpus: Corpus) -> None:
    if any(source.encoders == () for source in corpus.sources):
        raise InputError(f"{corpus.dataset.name}: events need time, and it has one vector for each clip")


def _reels(corpus: Corpus) -> list[Reel]:
    check_sources(corpus)
    dataset, contents = corpus.dataset, {}
    for path in {clip.path for clip in (*dataset.clips, *dataset.other_actions)}:
        with suppress(InputError):  # it is reported when it is read
            contents[path] = content_of(corpus.cache, corpus.sources[0], path)
    return reels_of(dataset.clips, dataset.other_actions, dataset.other_people, corpus.copies(), contents)


def _job(
    config: Config, corpus: Corpus, training: Sequence[SteppedReel], tested: Sequence[SteppedReel] = ()
) -> FinderJob:
    return FinderJob(corpus.encoders(config.default_recipe()), config.settings.seed, training, tested)


def _stepped(corpus: Corpus, reels: Sequence[Reel]) -> dict[Reel, SteppedReel]:
    """Without the files that cannot be read, which join the corpus's failures."""
    files = {reel.path: reel.clips[0].boxes for reel in reels}
    by_source = [
        extract_steps(
            [StepJob(source.for_steps(), *file, corpus.dataset.fps) for file in files.items()],
            corpus.cache,
            corpus.scheduler,
        )
        for source in corpus.sources
        if files
    ]
    found, stepped = dict(zip(files, zip(*by_source, strict=True), strict=True)), {}
    top = os.path.commonpath([clip.path.parent for clip in corpus.dataset.clips])
    for reel in reels:
        steps = tuple(each for each in found[reel.path] if isinstance(each, CachedSteps))
        if len(steps) < len(by_source):
            error = str(next(each for each in found[reel.path] if isinstance(each, InputError)))
            corpus.failed.setdefault(reel.clips[0].name, error)
            continue
        times, frames, labels = steps[0].times, [], []
        for listed in reel.events:
            clip = framed(listed, times) if is_timed(listed) else listed
            # A range that does not fit the file has failed as a clip.
            if not isinstance(clip, InputError) and max(clip.start or 0, clip.end or 0) < len(times) - 1:
                frames.append([clip.start or 0, len(times) - 1 if clip.end is None else clip.end + 1])
                labels.append(clip.label)
        ranges = np.array(frames, int).reshape(-1, 2)
        stepped[reel] = SteppedReel(
            Path(os.path.relpath(reel.path, top)).as_posix(), steps, ranges, tuple(labels), reel.group, reel.is_cut
        )
    return stepped


def _answer(cache: Cache, job: FinderJob) -> dict[str, Any]:
    def search() -> dict[str, Any]:
        finder = job.fitted(cache)
        found = [[*finder.detector.find(reel.vectors(cache, finder.encoders))] for reel in job.tested]
        return {"classes": finder.classes, "threshold": finder.detector.threshold_, "found": found}

    return cache.remember("events", job.key, search)


def _searched(reel: SteppedReel, fold: str, classes: Sequence[str], found: Sequence[Found]) -> SearchedRecording:
    """The first place where found events meet the true ones."""
    times, fps = reel.steps[0].times, reel.steps[0].fps

    def label(name: str, score: float, first: int, last: int) -> Label:
        return Label(
            reel.name, name, score, first, last, fps, *event_seconds(times[first], times[last], times[last + 1], fps)
        )

    clock = StepClock(times[:-1])
    listed = zip(reel.labels, reel.frames.tolist(), strict=True)
    true = sorted((label(name, 1.0, first, stop - 1) for name, (first, stop) in listed if name), key=lambda e: e.start)
    events = [Found(*each) for each in found]
    unknown = reel.spans[np.array([name is None for name in reel.labels], bool)]
    unsure = is_unsure(np.array([each[:2] for each in events]).reshape(-1, 2), unknown)
    kept = (label(classes[e.label], e.score, *clock.frames_of(e.start, e.stop)) for e in compress(events, ~unsure))
    return SearchedRecording(reel.name, fold, float(times[-1]), tuple(true), tuple(kept))
