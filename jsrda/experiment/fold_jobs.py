"""A fold as a method sees it: vectors and training labels. No query's label gets this far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401 (a job limits the threads of only those libraries that are already loaded)
from sklearn.base import clone

from jsrda.config.recipes import Recipe
from jsrda.encoding import joined
from jsrda.errors import InputError
from jsrda.experiment.vectors import EncodedClips, vectors_of
from jsrda.methods import UNLABELLED, Method
from jsrda.methods.base import checked_answers
from jsrda.store.cache import Cache, digest, key_for

Answer = dict[str, list[Any]] | InputError  # for the queries, their `classes` as numbers and their `scores`


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are numbered within their view. The last view is the target."""

    vectors: tuple[tuple[EncodedClips, ...], ...]  # for each view, the parts to join
    classes: tuple[str, ...]  # what the class numbers stand for
    query_names: tuple[str, ...]
    views: np.ndarray  # for each training row
    rows: np.ndarray
    labels: np.ndarray  # class numbers, or UNLABELLED
    takes: np.ndarray  # pair numbers, or UNPAIRED
    queries: np.ndarray  # rows of the target view

    @cached_property
    def key(self) -> str:
        numbers = [array.tolist() for array in (self.views, self.rows, self.labels, self.takes, self.queries)]
        return digest([[part.key for part in parts] for parts in self.vectors], numbers)

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of labelled and of unlabelled training rows."""
        return (labelled := int(np.sum(self.labels != UNLABELLED))), len(self.labels) - labelled

    def prediction_key(self, recipe: Recipe) -> str:
        return key_for("predictions", self.key, recipe.method_key)

    def features(self, cache: Cache) -> tuple[np.ndarray, np.ndarray]:
        """The training rows and the queries."""
        found = vectors_of(cache, (part for parts in self.vectors for part in parts))
        loaded = [[found[part.key] for part in parts] for parts in self.vectors]
        width = max(sum(part.dimensions for part in parts) for parts in loaded)
        training = np.empty((len(self.rows), width), np.float32)
        for view, parts in enumerate(loaded):
            own = self.views == view
            training[own] = joined([part.rows(self.rows[own]) for part in parts], width)
        return training, joined([part.rows(self.queries) for part in loaded[-1]], width)

    def only(self, kept: np.ndarray) -> "Problem":
        """With a mask of the training rows."""
        return replace(
            self, views=self.views[kept], rows=self.rows[kept], labels=self.labels[kept], takes=self.takes[kept]
        )

    def fit(self, method: Method, training: np.ndarray, memo: dict[Any, Any]) -> Method:
        return clone(method).fit(training, self.labels, self.views, self.takes, len(self.vectors) - 1, memo)


def solve(cache: Cache, job: tuple[Problem, Sequence[Recipe]]) -> list[Answer]:
    """The methods share the stages whose settings agree."""
    problem, recipes = job
    training, queries = problem.features(cache)
    memo: dict[Any, Any] = {}
    answers: list[Answer] = []
    for recipe in recipes:
        try:
            if recipe.built_in:
                classes, scores = problem.fit(recipe.method, training, memo).predict_with_score(queries)
            else:
                classes, scores = _users_answer(problem, recipe, training, queries)
        except InputError as error:
            answers.append(error)
            continue
        answers.append({"classes": classes.tolist(), "scores": np.asarray(scores, float).tolist()})
        if recipe.reusable:
            cache.store("predictions", problem.prediction_key(recipe), answers[-1])
    return answers


def _users_answer(
    problem: Problem, recipe: Recipe, training: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    try:
        # It gets copies and its own memo, so that it cannot change what other methods are given.
        method = problem.fit(recipe.method, training.copy(), {})
        if type(method).predict is Method.predict:
            return method.predict_with_score(queries.copy())
        return checked_answers(
            method.predict(queries.copy()), np.full(len(queries), np.nan), len(queries), len(problem.classes)
        )
    except InputError:
        raise
    except Exception as error:  # with its traceback, in a type that can come back from a worker
        raise RuntimeError(f"{recipe.label} failed: {error!r}") from error
