"""A fold and a recipe → the problem that the method is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from jsrda.config.recipes import Recipe
from jsrda.datasets import Clip
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.fold_jobs import Problem
from jsrda.experiment.vectors import Encoded, Fitting, Noise, Vectors
from jsrda.methods import UNLABELLED, UNPAIRED
from jsrda.protocols import Fold, Skipped, Task
from jsrda.store.cache import Cache, digest

Input = Literal["real", "noise"]


@dataclass(frozen=True)
class Posed:
    problem: Problem
    classes: tuple[str, ...]  # what the class numbers stand for


class Poser:
    """Poses the folds of one task. Clips without trajectories train nothing and are not asked about."""

    def __init__(self, corpus: Corpus, task: Task, clips: Sequence[Clip], cache: Cache, seed: int) -> None:
        self._corpus, self._task, self._cache, self._seed = corpus, task, cache, seed
        self._clips = [[c for c in clips if task.view_of(c) == view and corpus.moves(c)] for view in task.views]
        self._place = {c.name: (view, row) for view, clips in enumerate(self._clips) for row, c in enumerate(clips)}
        self._posed: dict[tuple[object, ...], Posed] = {}
        self._shared: dict[object, Vectors] = {}

    def pose(self, fold: Fold, recipe: Recipe, input: Input, *, for_model: bool = False) -> Posed:
        method = recipe.method
        needs = (method.uses_pairs, method.uses_queries, method.needs_pairs)
        identity = (fold.name, input, digest(recipe.encoders), method.codebook_per_view, needs)
        if identity not in self._posed:
            self._posed[identity] = self._pose(fold, recipe, input, for_model)
        return self._posed[identity]

    def _pose(self, fold: Fold, recipe: Recipe, input: Input, for_model: bool) -> Posed:
        method, place = recipe.method, self._place
        labelled = [clip for clip in fold.labelled if clip.name in place]
        pairs = [take.clips for take in fold.pairs if all(clip.name in place for clip in take.clips)]
        queries = [clip for clip in fold.queries if clip.name in place]
        if not labelled:
            raise Skipped("no labelled source clip has trajectories: nothing in them moves")
        if method.needs_pairs and not pairs:
            raise Skipped("the method needs pairs: takes seen by the source and target cameras alike")
        if method.needs_pairs:
            offered = [clip for clip in labelled if self._task.is_source(clip)]
            paired = {clip for clips in pairs for clip in clips}
            twins = [clip for clip in labelled if clip in paired and not self._task.is_source(clip)]
            labelled = [*_without_strays(offered, pairs, fold.held_out), *twins]
            if for_model and (lost := {str(clip.label) for clip in offered} - {clip.label for clip in labelled}):
                raise Skipped(f"{recipe.label} needs pairs of every class, and '{min(lost)}' has none; bridge does not")

        classes = sorted({str(clip.label) for clip in labelled})
        number = {name: index for index, name in enumerate(classes)}
        label_of = {clip.name: number[str(clip.label)] for clip in labelled}
        take_of = {clip.name: take for take, clips in enumerate(pairs) for clip in clips} if method.uses_pairs else {}
        further = [*fold.unpaired, *queries] if method.uses_queries else []
        names = list(dict.fromkeys([*label_of, *take_of, *(clip.name for clip in further if clip.name in place)]))
        labels = [label_of.get(name, UNLABELLED) for name in names]
        if for_model and method.uses_queries and not method.uses_pairs:
            # A model has no queries yet. The target view's clips stand in, even if all of them are training clips.
            targets = [clip.name for clip in self._clips[-1]]
            names = [*label_of, *([name for name in targets if name not in label_of] or targets)]
            labels = [*label_of.values(), *[UNLABELLED] * (len(names) - len(label_of))]

        vectors = []
        for view in range(len(self._clips)):
            if method.codebook_per_view:
                teachers = [clip for clips in pairs for clip in clips if place[clip.name][0] == view]
            else:
                teachers = labelled
            vectors.append(self._vectors(view, recipe, teachers, input, for_model or not method.codebook_per_view))
        problem = Problem(
            tuple(vectors),
            views=np.array([place[name][0] for name in names]),
            rows=np.array([place[name][1] for name in names]),
            labels=np.array(labels),
            takes=np.array([take_of.get(name, UNPAIRED) for name in names]),
            queries=np.array([place[clip.name][1] for clip in queries], int),
        )
        return Posed(problem, tuple(classes))

    def _vectors(
        self, view: int, recipe: Recipe, teachers: Sequence[Clip], input: Input, keep: bool
    ) -> tuple[Vectors, ...]:
        clips, corpus = self._clips[view], self._corpus
        features = corpus.dataset.features
        if input == "noise":
            width = sum(encoder.dimensions for encoder in recipe.encoders) if features is None else features.shape[1]
            if (view, width) not in self._shared:
                self._shared[view, width] = Noise(tuple(f"{c.take}/{c.view}" for c in clips), width, self._seed)
            return (self._shared[view, width],)
        if features is not None:
            return (corpus.imported(clips, self._cache),)
        extracted, taught_by = (tuple(corpus.extracted[clip.name] for clip in some) for some in (clips, teachers))
        fittings = [Fitting(encoder, taught_by, keep) for encoder in recipe.encoders]
        return tuple(self._shared.setdefault((view, f.key), Encoded(f, extracted)) for f in fittings)


def _without_strays(labelled: list[Clip], pairs: Sequence[Sequence[Clip]], held_out: str | None) -> list[Clip]:
    """The labelled clips for a method that builds its dictionary from the pairs.

    A pair's code has one entry, and every other clip's is dense. So a single labelled clip outside the pairs, say
    because its twin did not move, would be every query's nearest neighbour. Such clips stay only where the protocol
    asks for them, or where they are the larger set and have every class.
    """
    paired = {clip.name for clips in pairs for clip in clips}
    strays = [clip for clip in labelled if clip.name not in paired]
    if 2 * len(strays) > len(labelled) and {clip.label for clip in strays} == {clip.label for clip in labelled}:
        return labelled
    return [clip for clip in labelled if clip.name in paired or clip.label == held_out]
