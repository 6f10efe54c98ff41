"""Every fold of every method of some configs: planned, looked up in the cache, and run where it is missing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import isnan
from typing import TYPE_CHECKING

from jsrda import methods
from jsrda.config.recipes import Recipe
from jsrda.config.schema import Config
from jsrda.errors import InputError
from jsrda.experiment.corpus import Corpus
from jsrda.parallel.scheduler import Scheduler
from jsrda.protocols import PROTOCOLS, Fold, Skipped, Split, expand_tasks, split
from jsrda.records import NO_MOTION, Input, Outcome, Prediction, Task, UntrainedClass
from jsrda.store.cache import Cache

if TYPE_CHECKING:
    from jsrda.experiment.fold_jobs import Answer, Problem


class NothingToRun(InputError):
    """No task can be run."""


@dataclass
class PlannedOutcome:
    """One method on one task under one protocol, before it has run."""

    split: Split
    recipe: Recipe
    input: Input
    skipped: str | None
    problems: Sequence[Problem] = ()  # one for each fold


def tasks_of(config: Config, corpus: Corpus) -> list[Task]:
    views = corpus.views
    return expand_tasks(config.settings.tasks or ["cross-view" if len(views) > 1 else "single"], views)


def splits_of(config: Config, corpus: Corpus) -> list[Split]:
    """Refuses a config under which nothing can run."""
    settings, clips, copies, tasks = config.settings, corpus.readable, corpus.copies(), tasks_of(config, corpus)
    splits = [split(clips, task, name, settings, copies) for name in settings.protocols for task in tasks]
    if all(each.skipped for each in splits):
        raise nothing_to_run((f"{each.protocol}: {each.skipped}" for each in splits), corpus)
    if all(recipe.method.needs_pairs for recipe in config.recipes) and not any(
        f.pairs for s in splits for f in s.folds
    ):
        raise nothing_to_run([f"{config.recipes[0].label} needs pairs, and these folds have none"], corpus)
    for recipe in config.recipes if not corpus.scheduler.address else ():  # a cluster's workers check their own
        sizes = (_sizes(recipe.method, fold) for each in splits for fold in each.folds)
        recipe.method.check_memory(*max(sizes, key=sum), recipe.label)
    return splits


def _sizes(method: methods.Method, fold: Fold) -> tuple[int, int]:
    """The numbers of labelled and unlabelled clips that it is given, at most."""
    further = len(fold.unpaired) + len(fold.queries)
    return len(fold.labelled), len(fold.pairs) * method.uses_pairs + further * method.uses_queries


def nothing_to_run(reasons: Iterable[str], corpus: Corpus) -> NothingToRun:
    unread = (
        f". {len(corpus.failed)} clips are unreadable, such as {min(corpus.failed.values())}" if corpus.failed else ""
    )
    return NothingToRun(f"{corpus.dataset.name}: every task is skipped. {'; '.join(dict.fromkeys(reasons))}{unread}")


def plan(config: Config, corpus: Corpus) -> Iterator[PlannedOutcome]:
    from jsrda.experiment.problems import ProblemBuilder

    for each in splits_of(config, corpus):
        builder = ProblemBuilder(each.task, [clip for clip in each.clips if corpus.has_rows(clip)])
        for recipe in config.recipes:
            inputs: dict[Input, Corpus] = {"real": corpus}
            if config.settings.noise_control or PROTOCOLS[each.protocol].leaks:
                inputs["noise"] = corpus.noise_control(recipe, config.settings.seed)
            for input, rows in inputs.items():
                try:
                    problems = [builder.build_problem(rows, fold, recipe) for fold in each.folds]
                    yield PlannedOutcome(each, recipe, input, each.skipped, problems)
                except Skipped as reason:
                    yield PlannedOutcome(each, recipe, input, str(reason))


def answer(planned: Sequence[PlannedOutcome], cache: Cache, scheduler: Scheduler) -> dict[str, Answer]:
    """By prediction key."""
    from jsrda.experiment.encoding_jobs import encode_all
    from jsrda.experiment.fold_jobs import solve

    answers: dict[str, Answer] = {}
    missing: dict[str, tuple[Problem, dict[str, Recipe]]] = {}
    for each in planned:
        for problem in each.problems:
            if (key := problem.prediction_key(each.recipe)) in answers:
                continue
            stored = cache.load("predictions", key) if len(problem.queries) else {"classes": [], "scores": []}
            if stored is None:
                missing.setdefault(problem.key, (problem, {}))[1][key] = each.recipe
            else:
                answers[key] = stored
    encode_all(cache, scheduler, (part for p, _ in missing.values() for parts in p.vectors for part in parts))
    jobs = [(problem, [*wanted.values()]) for problem, wanted in missing.values()]
    cached = len({problem.key for each in planned for problem in each.problems}) - len(jobs)
    scheduler = scheduler.able_to_carry([each.recipe.method for each in planned if not each.recipe.built_in])
    needs = (r.method.least_memory(*problem.sizes) for problem, recipes in jobs for r in recipes)
    solved = scheduler.within_memory(max(needs, default=0)).map(
        "train", partial(solve, cache), jobs, cached, methods.warm_up
    )
    for (_, wanted), results in zip(missing.values(), solved, strict=True):
        answers.update(zip(wanted, results, strict=True))
    return answers


def outcome_of(planned: PlannedOutcome, answers: dict[str, Answer]) -> Outcome:
    """The first place where a prediction meets its clip's label."""
    predictions: list[Prediction] = []
    untrained: list[UntrainedClass] = []
    skipped, task = planned.skipped, planned.split.task
    for fold, problem in zip(planned.split.folds, planned.problems, strict=False):
        found = answers[problem.prediction_key(planned.recipe)]
        if isinstance(found, InputError):
            predictions, untrained, skipped = [], [], f"fold '{fold.name}': {found}"
            break
        lacking = {*fold.lost_to_copies, *(str(clip.label) for clip in fold.queries)} - set(problem.classes)
        untrained += [UntrainedClass(fold.name, label, label in fold.lost_to_copies) for label in sorted(lacking)]
        names = (problem.classes[number] for number in found["classes"])
        answered = dict(zip(problem.query_names, zip(names, found["scores"], strict=True), strict=True))
        for clip in fold.queries:
            name, score = answered.get(clip.name, (NO_MOTION, 0.0))
            row = fold.name, clip.name, clip.actor, str(clip.label), name, fold.held_out, fold.repeat
            predictions.append(Prediction(*row, None if isnan(score) else score, clip.group))
    return Outcome(
        planned.recipe.label,
        planned.split.protocol,
        task.sources,
        task.target,
        planned.input,
        tuple(predictions),
        skipped,
        planned.split.takes_left_out,
        planned.recipe.method.uses_queries,
        tuple(untrained),
        planned.split.overlaps,
    )
