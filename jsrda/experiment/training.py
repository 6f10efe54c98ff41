"""Every fold of every method of some configs: planned, looked up in the cache, and run where it is missing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from jsrda import methods
from jsrda.config.recipes import Recipe
from jsrda.config.schema import Config
from jsrda.errors import InputError
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.fold_jobs import Problem, solve
from jsrda.experiment.problems import Input, Posed, Poser
from jsrda.experiment.vectors import encode_all
from jsrda.methods import Method
from jsrda.parallel.scheduler import Scheduler
from jsrda.protocols import PROTOCOLS, Skipped, Split, Task, expand_tasks, split
from jsrda.records import NO_MOTION, Outcome, Prediction, UntrainedClass
from jsrda.store.cache import Cache

Answers = dict[str, list[int] | InputError]  # by prediction key


@dataclass
class Trial:
    """One method on one task under one protocol."""

    split: Split
    recipe: Recipe
    input: Input
    skipped: str | None
    posed: list[Posed] = field(default_factory=list)  # one for each fold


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
    return splits


def nothing_to_run(reasons: Iterable[str], corpus: Corpus) -> InputError:
    unread = (
        f". {len(corpus.failed)} clips are unreadable, such as {min(corpus.failed.values())}" if corpus.failed else ""
    )
    return InputError(f"{corpus.dataset.name}: every task is skipped. {'; '.join(dict.fromkeys(reasons))}{unread}")


def plan(config: Config, corpus: Corpus, cache: Cache) -> Iterator[Trial]:
    for each in splits_of(config, corpus):
        poser = Poser(corpus, each.task, each.clips, cache, config.settings.seed)
        controlled = config.settings.noise_control or PROTOCOLS[each.protocol].leaks
        inputs: tuple[Input, ...] = ("real", "noise") if controlled else ("real",)
        for recipe in config.recipes:
            for input in inputs:
                try:
                    yield Trial(each, recipe, input, each.skipped, [poser.pose(f, recipe, input) for f in each.folds])
                except Skipped as reason:
                    yield Trial(each, recipe, input, str(reason))


def answer(trials: Sequence[Trial], cache: Cache, scheduler: Scheduler) -> Answers:
    answers: Answers = {}
    missing: dict[str, tuple[Problem, dict[str, Method]]] = {}
    for trial in trials:
        for problem in (posed.problem for posed in trial.posed):
            key = problem.prediction_key(trial.recipe.method)
            if key in answers:
                continue
            stored = cache.load("predictions", key) if len(problem.queries) else []
            if stored is None:
                missing.setdefault(problem.key, (problem, {}))[1][key] = trial.recipe.method
            else:
                answers[key] = stored
    encode_all(cache, scheduler, (part for p, _ in missing.values() for parts in p.vectors for part in parts))
    jobs = [(problem, [*wanted.values()]) for problem, wanted in missing.values()]
    cached = len({posed.problem.key for trial in trials for posed in trial.posed}) - len(jobs)
    solved = scheduler.map("train", partial(solve, cache), jobs, cached, methods.warm_up)
    for (_, wanted), results in zip(missing.values(), solved, strict=True):
        answers.update(zip(wanted, results, strict=True))
    return answers


def outcome_of(trial: Trial, corpus: Corpus, answers: Answers) -> Outcome:
    """The first place where a prediction meets its clip's label."""
    predictions: list[Prediction] = []
    untrained: list[UntrainedClass] = []
    skipped = trial.skipped
    for fold, posed in zip(trial.split.folds, trial.posed, strict=False):
        numbers = answers[posed.problem.prediction_key(trial.recipe.method)]
        if isinstance(numbers, InputError):
            predictions, untrained, skipped = [], [], f"fold '{fold.name}': {numbers}"
            break
        lacking = {*fold.lost_to_copies, *(str(clip.label) for clip in fold.queries)} - set(posed.classes)
        untrained += [UntrainedClass(fold.name, label, label in fold.lost_to_copies) for label in sorted(lacking)]
        names = (posed.classes[number] for number in numbers)
        for clip in fold.queries:
            predicted = next(names) if corpus.moves(clip) else NO_MOTION
            row = Prediction(fold.name, clip.name, clip.actor, str(clip.label), predicted, fold.held_out, fold.repeat)
            predictions.append(row)
    task = trial.split.task
    return Outcome(
        trial.recipe.label,
        trial.split.protocol,
        task.sources,
        task.target,
        trial.input,
        tuple(predictions),
        skipped,
        trial.split.takes_left_out,
        trial.recipe.method.uses_queries,
        tuple(untrained),
    )
