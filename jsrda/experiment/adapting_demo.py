"""`jsrda demo --adapt`: fit on one camera of the studio, and adapt to the other without its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jsrda.adapting.adaptation import Adaptation, adapted
from jsrda.errors import InputError
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.models import fit_model
from jsrda.experiment.runner import Experiment
from jsrda.inference.model import Model
from jsrda.inference.question import Question
from jsrda.records import Clip
from jsrda.studio.recordings import write_recording

LATE_FRAMES = 80  # the new camera is switched on later


@dataclass(frozen=True, eq=False)
class AdaptingDemo:
    model: Model
    adaptation: Adaptation
    accuracies: dict[str, float]  # by model and camera, on people whom neither step saw


def adapting_demo(experiment: Experiment) -> AdaptingDemo:
    """A third of the actors are labelled, a third are recorded by both cameras, and the rest are tested."""
    corpus = experiment.extract()
    actors = sorted({str(clip.actor) for clip in corpus.dataset.clips})
    if len(actors) < 3 or len(corpus.views) < 2:
        raise InputError("this demo needs at least three actors and two views")
    labelled, recorded, tested = np.array_split(actors, 3)
    old, new = corpus.views[0], corpus.views[-1]

    def clips_of(people: np.ndarray, view: str) -> list[Clip]:
        return [clip for clip in corpus.readable if clip.actor in people and clip.view == view]

    model = fit_model(restricted(experiment, labelled.tolist(), [old]))
    pair = []
    for view, late in ((old, 0), (new, LATE_FRAMES)):
        paths = [clip.path for clip in clips_of(recorded, view)]
        write_recording(paths, path := Path(paths[0].parents[1], "recordings", f"{view}.avi"), late)
        pair.append(path)
    adaptation = adapted(model, [pair], None, experiment.scheduler)
    accuracies = {
        "The model on its own camera": accuracy(model, corpus, clips_of(tested, old)),
        "The model on the new camera": accuracy(model, corpus, clips_of(tested, new)),
        "The adapted model on the new camera": accuracy(adaptation.model, corpus, clips_of(tested, new)),
    }
    return AdaptingDemo(model, adaptation, accuracies)


def restricted(experiment: Experiment, actors: Sequence[str], views: Sequence[str]) -> Experiment:
    settings = experiment.config.settings
    dataset = settings.dataset.model_copy(update={"actors": tuple(actors), "views": tuple(views)})
    config = replace(experiment.config, settings=settings.model_copy(update={"dataset": dataset}))
    return Experiment(config, experiment.cache.folder, experiment.scheduler)


def accuracy(model: Model, corpus: Corpus, clips: Sequence[Clip]) -> float:
    """In percent, from the rows that the corpus has extracted."""
    blocks = ([rows.read(corpus.cache, list) for rows in corpus.rows[clip.name]] for clip in clips)
    labels = [model.verdict(each, Question())[0] for each in blocks]
    return 100 * float(np.mean([label == clip.label for label, clip in zip(labels, clips, strict=True)]))
