"""A fold and a recipe → the problem that the method is given."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from jsrda.config.recipes import Recipe
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.fold_jobs import Problem
from jsrda.experiment.vectors import EncodedClips, FoldEncoder
from jsrda.methods import UNLABELLED, UNPAIRED
from jsrda.protocols import Fold, Skipped
from jsrda.records import Clip, Task
from jsrda.store.cache import digest


class ProblemBuilder:
    """For the folds of one task. Only `clips` train anything or are asked about."""

    def __init__(self, task: Task, clips: Sequence[Clip]) -> None:
        self._task = task
        self.clips_by_view = [[clip for clip in clips if task.view_of(clip) == view] for view in task.views]
        self._place = {
            c.name: (view, row) for view, clips in enumerate(self.clips_by_view) for row, c in enumerate(clips)
        }
        self._problems: dict[tuple[object, ...], Problem] = {}
        self._encoded: dict[tuple[object, ...], EncodedClips] = {}

    def build_problem(self, corpus: Corpus, fold: Fold, recipe: Recipe, *, for_model: bool = False) -> Problem:
        method, place = recipe.method, self._place
        offered = [clip for clip in fold.labelled if clip.name in place]
        pairs = [take.clips for take in fold.pairs if all(clip.name in place for clip in take.clips)]
        if not offered:
            columns = corpus.sources[0].columns
            raise Skipped(f"no labelled source clip has {columns.name}: {columns.why_empty}")
        if (method.needs_pairs or method.codebook_per_view) and not pairs:
            raise Skipped("the method needs pairs: takes seen by the source and target cameras alike")
        paired = {clip.name for clips in pairs for clip in clips}
        usable = method.usable_labels(
            np.array([clip.label for clip in offered]),
            np.array([clip.name in paired for clip in offered]),
            np.array([not self._task.is_source(clip) for clip in offered]),
            fold.held_out,
        )
        needs = method.uses_pairs, method.uses_queries, method.codebook_per_view, recipe.built_in, tuple(usable)
        identity = corpus, fold.name, digest(corpus.encoders(recipe)), needs
        if identity not in self._problems:
            self._problems[identity] = self._build(corpus, fold, recipe, [*compress(offered, usable)], pairs, for_model)
        return self._problems[identity]

    def _build(
        self,
        corpus: Corpus,
        fold: Fold,
        recipe: Recipe,
        labelled: Sequence[Clip],
        pairs: Sequence[Sequence[Clip]],
        for_model: bool,
    ) -> Problem:
        method, place = recipe.method, self._place
        queries = [clip for clip in fold.queries if clip.name in place]
        if not recipe.built_in:  # datasets are sorted by class, so their order alone would give the labels away
            queries.sort(key=lambda clip: digest(clip.take, clip.view))
        classes = sorted({str(clip.label) for clip in labelled})
        number = {name: index for index, name in enumerate(classes)}
        label_of = {clip.name: number[str(clip.label)] for clip in labelled}
        take_of = {clip.name: take for take, clips in enumerate(pairs) for clip in clips} if method.uses_pairs else {}
        further = [*fold.unpaired, *queries] if method.uses_queries else []
        names = list(dict.fromkeys([*label_of, *take_of, *(clip.name for clip in further if clip.name in place)]))
        labels = [label_of.get(name, UNLABELLED) for name in names]
        if for_model and method.uses_queries and not method.uses_pairs:
            # A model has no queries yet. The target view's clips stand in, even if all of them are training clips.
            targets = [clip.name for clip in self.clips_by_view[-1]]
            names = [*label_of, *([name for name in targets if name not in label_of] or targets)]
            labels = [*label_of.values(), *[UNLABELLED] * (len(names) - len(label_of))]

        vectors = []
        for view in range(len(self.clips_by_view)):
            own_pairs = (clip for clips in pairs for clip in clips if place[clip.name][0] == view)
            training = [*own_pairs] if method.codebook_per_view else labelled
            vectors.append(self._vectors(corpus, view, recipe, training, for_model))
        return Problem(
            tuple(vectors),
            tuple(classes),
            tuple(clip.name for clip in queries),
            views=np.array([place[name][0] for name in names]),
            rows=np.array([place[name][1] for name in names]),
            labels=np.array(labels),
            takes=np.array([take_of.get(name, UNPAIRED) for name in names]),
            queries=np.array([place[clip.name][1] for clip in queries], int),
        )

    def _vectors(
        self, corpus: Corpus, view: int, recipe: Recipe, training: Sequence[Clip], keep: bool
    ) -> tuple[EncodedClips, ...]:
        parts = []
        for source, encoder in corpus.encoders(recipe):
            rows, learned = (
                tuple(corpus.rows[c.name][source] for c in some) for some in (self.clips_by_view[view], training)
            )
            by = FoldEncoder(encoder, corpus.sources[source].columns, learned * encoder.learns, keep and encoder.learns)
            parts.append(self._encoded.setdefault((corpus, view, by.key), EncodedClips(by, rows)))
        return tuple(parts)
