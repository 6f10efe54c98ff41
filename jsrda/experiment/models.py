"""Training one method on a whole dataset, for a model that labels new input."""

import logging
from typing import Any

from jsrda.config.recipes import Recipe, resolve_recipes
from jsrda.config.schema import Config
from jsrda.errors import InputError
from jsrda.experiment.calibrating import fit_calibration
from jsrda.experiment.encoding_jobs import encode_all
from jsrda.experiment.events import check_sources, fit_finder
from jsrda.experiment.problems import ProblemBuilder
from jsrda.experiment.runner import Experiment
from jsrda.experiment.training import tasks_of
from jsrda.inference.model import Model
from jsrda.methods import UNLABELLED
from jsrda.parallel.scheduler import on_one_thread
from jsrda.protocols import Skipped, expand_tasks, train_on_everything
from jsrda.store.storage import as_stored

log = logging.getLogger(__name__)


def fit_model(experiment: Experiment, task_name: str | None = None, method_name: str | None = None) -> Model:
    """By default the config's first method, on its only task. It learns from the labels of every view."""
    cache, config = experiment.cache, experiment.config
    recipe = _chosen(config, method_name)
    if not recipe.built_in:
        raise InputError(
            f"{recipe.label}: a model file can hold only jsrda's own methods, since loading one never runs other code"
        )
    corpus = experiment.corpus()
    dataset = corpus.dataset
    if config.settings.events:
        check_sources(corpus)
    tasks = expand_tasks([task_name], corpus.views) if task_name else tasks_of(config, corpus)
    if len(tasks) > 1:
        raise InputError(f"a model serves one task, and there are {len(tasks)}: name one, as in --task '{tasks[0]}'")
    task = tasks[0]

    fold = train_on_everything(dataset.clips, task)
    if len({clip.label for clip in fold.labelled}) < (1 if config.settings.events else 2):
        raise InputError(
            f"{dataset.name}: task {task} needs labelled clips of at least two classes, or of one for events"
        )
    if recipe.method.needs_pairs and not fold.pairs:
        raise InputError(f"{dataset.name}: {recipe.label} needs pairs, and no take of task {task} has all its views")
    corpus.extract(clip for clip in dataset.clips if task.view_of(clip) in task.views)
    clips = [clip for clip in corpus.readable if task.view_of(clip) in task.views]
    usable = [clip for clip in clips if corpus.has_rows(clip)]
    builder = ProblemBuilder(task, usable)
    try:
        problem = builder.build_problem(corpus, train_on_everything(clips, task), recipe, for_model=True)
        if lost := {str(clip.label) for clip in usable if clip.label and task.is_source(clip)} - set(problem.classes):
            raise Skipped(
                f"{recipe.label} needs pairs of every class, and '{min(lost)}' has none; the default method does not"
            )
    except Skipped as reason:
        raise InputError("; ".join([f"{dataset.name}: {reason}", *list(corpus.failed.values())[:1]])) from None
    if unused := sum(clip.label is not None for clip in usable) - int((problem.labels != UNLABELLED).sum()):
        log.warning("%s cannot use the labels of %d clips that are in no pair", recipe.label, unused)

    encode_all(cache, experiment.scheduler, (part for parts in problem.vectors for part in parts))
    training, _ = on_one_thread(problem.features, cache)
    method = on_one_thread(problem.fit, recipe.method, training, {})
    width = training.shape[1]
    del training  # calibrating loads its own
    calibration = on_one_thread(fit_calibration, corpus, problem, builder.clips_by_view, recipe.method)
    encoders = tuple(as_stored(on_one_thread(part.by.fitted, cache)) for part in problem.vectors[-1])
    finder = fit_finder(config, corpus, task) if config.settings.events else None
    sources = tuple(as_stored(corpus.sources))
    return Model(str(task), problem.classes, sources, encoders, width, as_stored(method), finder, calibration)


def _chosen(config: Config, name: Any) -> Recipe:
    """A method that the config does not list still gets the config's sections."""
    if name is None:
        return config.recipes[0]
    listed = [recipe for recipe in config.recipes if str(name).lower() in (recipe.label.lower(), recipe.name.lower())]
    return listed[0] if listed else resolve_recipes(config.document | {"methods": [name]}, config.settings.seed)[0]
