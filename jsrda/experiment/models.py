"""Training one method on a whole dataset, for a model that labels new video."""

import logging

from jsrda.config.recipes import Recipe, resolve_recipes
from jsrda.config.schema import Config
from jsrda.errors import InputError
from jsrda.experiment.problems import Poser
from jsrda.experiment.runner import Experiment
from jsrda.experiment.training import tasks_of
from jsrda.experiment.vectors import Encoded, encode_all
from jsrda.inference.model import Model
from jsrda.methods import UNLABELLED
from jsrda.parallel.scheduler import on_one_thread
from jsrda.protocols import Skipped, expand_tasks, train_on_everything
from jsrda.store.storage import as_stored

log = logging.getLogger(__name__)


def fit_model(experiment: Experiment, task_name: str | None = None, method_name: str | None = None) -> Model:
    """By default the config's first method, on its only task. It learns from the labels of every view."""
    corpus, cache, config = experiment.corpus(), experiment.cache, experiment.config
    dataset = corpus.dataset
    if dataset.features is not None:
        raise InputError(f"{dataset.name}: a model labels video, and this dataset holds features; use the estimators")
    tasks = expand_tasks([task_name], corpus.views) if task_name else tasks_of(config, corpus)
    if len(tasks) > 1:
        raise InputError(f"a model serves one task, and there are {len(tasks)}: name one, as in --task '{tasks[0]}'")
    task, recipe = tasks[0], _chosen(config, method_name)

    fold = train_on_everything(dataset.clips, task)
    if len({clip.label for clip in fold.labelled}) < 2:
        raise InputError(f"{dataset.name}: task {task} needs labelled clips of at least two classes")
    if recipe.method.needs_pairs and not fold.pairs:
        raise InputError(f"{dataset.name}: {recipe.label} needs pairs, and no take of task {task} has all its views")
    corpus.extract((clip for clip in dataset.clips if task.view_of(clip) in task.views), cache, experiment.scheduler)
    clips = [clip for clip in corpus.readable if task.view_of(clip) in task.views]
    try:
        poser = Poser(corpus, task, clips, cache, config.settings.seed)
        posed = poser.pose(train_on_everything(clips, task), recipe, "real", for_model=True)
    except Skipped as reason:
        raise InputError("; ".join([f"{dataset.name}: {reason}", *list(corpus.failed.values())[:1]])) from None

    problem = posed.problem
    offered = sum(clip.label is not None and corpus.moves(clip) for clip in clips)
    if unused := offered - int((problem.labels != UNLABELLED).sum()):
        log.warning(
            "%s learns from pairs, and leaves out the labels of %d other clips; bridge uses all", recipe.label, unused
        )
    encode_all(cache, experiment.scheduler, (part for parts in problem.vectors for part in parts))
    training, _ = on_one_thread(problem.features, cache)
    method = on_one_thread(problem.fit, recipe.method, training, {})
    fittings = [part.fitting for part in problem.vectors[-1] if isinstance(part, Encoded)]
    encoders = tuple(as_stored(on_one_thread(fitting.fitted, cache)) for fitting in fittings)
    camera = corpus.standard, any(clip.boxes for clip in clips if task.is_target(clip))
    return Model(str(task), posed.classes, corpus.settings, encoders, training.shape[1], as_stored(method), *camera)


def _chosen(config: Config, name: str | None) -> Recipe:
    """A method that the config does not list still gets the config's sections."""
    if name is None:
        return config.recipes[0]
    listed = [recipe for recipe in config.recipes if name.lower() in (recipe.label.lower(), recipe.name)]
    return listed[0] if listed else resolve_recipes(config.document | {"methods": [name]}, config.settings.seed)[0]
