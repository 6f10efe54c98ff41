"""`bridge`: a linear classifier that reaches the target camera through the pairs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from jsrda.methods.algebra import lead_over_second, reciprocal
from jsrda.methods.base import UNLABELLED, Method
from jsrda.methods.bridge_ridge import Solution, whitened_ridge
from jsrda.methods.inputs import TrainingSet
from jsrda.store.registry import storable

PARTS = 3  # clips are scored a third at a time, by a fit that has not seen them
DOUBTED = 0.7  # the share of guesses that self-training starts by ignoring

Solver = Callable[[np.ndarray, np.ndarray], Solution]  # from each row's label, and the pairs to whiten by


@storable("bridge", "classes_", "n_features_in_", "coefficients_", "intercepts_")
@dataclass(eq=False, repr=False)
class Bridge(Method):
    """Ridge regression on the labelled clips and their twins, blind to what differs within a pair.

    A class that the target view has never shown scores too low there, and gets a head start that makes up for it.
    With `adapt`, it also labels the unpaired target clips, such as the queries, and learns from them. That assumes
    that they mix the classes about as the labelled clips do.
    """

    regularisation: Annotated[float, Gt(0)] = 0.1
    whitening: Annotated[float, Gt(0)] | None = 0.1  # smaller removes the pairs' differences more fully
    twins: bool = True
    head_start: Annotated[float, Ge(0)] = 1.5  # times the measured fall; 0 for none
    adapt: bool = False
    rounds: Annotated[int, Ge(0), Le(100)] = 3

    uses_pairs = True
    default_encoding: ClassVar[Mapping[str, Any]] = {
        "encoder": "fisher",
        "fisher": {"gaussians": 64, "pca_share": 0.25, "mirror": 0.5, "balance": 0.5},
    }

    @property
    def uses_queries(self) -> bool:
        return self.adapt

    def _fit(self, data: TrainingSet, memo: dict[Any, Any]) -> None:
        mean = data.features[data.labelled].mean(axis=0)
        centred = data.features - mean
        if "gram" not in memo:
            memo["gram"] = (centred @ centred.T).astype(float)
        # With rows of mean square length 1, the same settings serve any features.
        spread = memo["gram"].diagonal()[data.labelled].mean() or 1.0
        gram = memo["gram"] / spread

        solve = partial(self._solve, gram, len(data.classes))
        labels = data.twin_labels if self.twins else data.labels
        solution = solve(labels, data.pairs)
        unshown = ~np.isin(np.arange(len(data.classes)), labels[data.views == data.target])
        head_starts = np.zeros(len(unshown))
        if self.head_start and unshown.any() and not unshown.all():
            loose = np.setdiff1d(data.labelled[data.views[data.labelled] == data.target], data.pairs[-1])
            own, others = _falls_when_unshown(solve, gram, labels, data.pairs, loose)
            # The fall that all clips share is only a smaller prior. Scores sum to 1, so the rivals gained it too.
            prior = others * len(unshown) / (len(unshown) - 1)
            head_starts[unshown] = prior + self.head_start * (own - others)
        pool = data.queries[labels[data.queries] == UNLABELLED]
        if self.adapt and len(pool) >= len(data.classes):  # fewer cannot be a mix of all classes
            labels = _self_trained(solve, gram, labels, data.pairs, pool, solution, head_starts, self.rounds)
            solution = solve(labels, data.pairs)
        else:
            solution = replace(solution, intercepts=solution.intercepts + head_starts)

        self.coefficients_ = (centred.T @ (solution.duals / spread).astype(centred.dtype)).astype(float)
        self.intercepts_ = solution.intercepts - mean @ self.coefficients_

    def _solve(self, gram: np.ndarray, classes: int, labels: np.ndarray, pairs: np.ndarray) -> Solution:
        rows = np.flatnonzero(labels != UNLABELLED)
        return whitened_ridge(gram, rows, np.eye(classes)[labels[rows]], pairs, self.whitening, self.regularisation)

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.coefficients_ + self.intercepts_


def _falls_when_unshown(
    solve: Solver, gram: np.ndarray, labels: np.ndarray, pairs: np.ndarray, loose: np.ndarray
) -> np.ndarray:
    """How far a class's score falls without target clips: for new target clips of that class, and for the others.

    Each class that has some, in pairs or among the labelled `loose` rows, plays the unshown one in turn, on takes that
    are held out of both fits.
    """
    targets = np.concatenate([pairs[-1], loose])
    target_labels, paired = labels[targets], slice(pairs.shape[1])
    shown = np.unique(target_labels[target_labels != UNLABELLED])
    # Neighbouring takes tend to share their actor, so each part is a run of a class's takes.
    parts = np.full(len(targets), -1)
    for label in shown:
        members = np.flatnonzero(target_labels == label)
        parts[members] = np.arange(len(members)) * PARTS // len(members) if len(members) > 1 else -1

    falls = []
    for part in range(PARTS):
        held_out = parts == part
        kept = labels.copy()
        kept[pairs[:, held_out[paired]]] = kept[targets[held_out]] = UNLABELLED
        asked, truth = gram[targets[held_out]], target_labels[held_out]
        if len(np.unique(truth)) < 2:
            continue
        when_shown = solve(kept, pairs[:, ~held_out[paired]]).scores(asked)
        for label in np.intersect1d(shown[part::PARTS], truth):
            hidden = kept.copy()
            hidden[targets[target_labels == label]] = UNLABELLED
            without = solve(hidden, pairs[:, (~held_out & (target_labels != label))[paired]]).scores(asked)
            fall = (when_shown - without)[:, label]
            falls.append([fall[truth == label].mean(), fall[truth != label].mean()])
    return np.mean(falls, axis=0) if falls else np.zeros(2)


def _self_trained(
    solve: Solver,
    gram: np.ndarray,
    labels: np.ndarray,
    pairs: np.ndarray,
    pool: np.ndarray,
    first: Solution,
    head_starts: np.ndarray,
    rounds: int,
) -> np.ndarray:
    """`labels` with guesses for the pool. Each round trusts more of them, but no clip vouches for itself."""
    shares = np.bincount(labels[labels != UNLABELLED]) / (labels != UNLABELLED).sum()

    def centred(scores: np.ndarray) -> np.ndarray:
        """Each class's scores get the mean and, up to one common factor, the spread that its share implies."""
        spreads = scores.std(axis=0) * reciprocal(np.sqrt(shares * (1 - shares)))
        return (scores - scores.mean(axis=0)) * spreads.mean() * reciprocal(spreads, 1e-9) + shares + head_starts

    scores = centred(first.scores(gram[pool]))
    for turn in range(1, rounds + 1):
        guesses, leads = scores.argmax(axis=1), lead_over_second(scores)
        doubted = DOUBTED * (1 - turn / (rounds + 1))
        trusted = np.zeros(len(pool), bool)
        for label in np.unique(guesses):
            trusted[guesses == label] = leads[guesses == label] >= np.quantile(leads[guesses == label], doubted)
        for part in range(PARTS):
            asked = (np.arange(len(pool)) + turn) % PARTS == part
            taught = labels.copy()
            taught[pool[trusted & ~asked]] = guesses[trusted & ~asked]
            scores[asked] = solve(taught, pairs).scores(gram[pool[asked]])
        scores = centred(scores)
    guessed = labels.copy()
    guessed[pool] = scores.argmax(axis=1)
    return guessed
