"""`bridge`: a linear classifier that reaches the target camera through the pairs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from jsrda.methods.algebra import contiguous_folds, lead_over_second, reciprocal, squared_lengths
from jsrda.methods.base import UNLABELLED, Method
from jsrda.methods.bridge_ridge import RidgeSolution, whitened_ridge, whitened_ridge_on_features
from jsrda.methods.inputs import TrainingSet
from jsrda.store.registry import storable

FOLDS = 3  # clips are scored a third at a time, by a fit that has not seen them
FEW_ROWS = 500  # up to here the dual form is quick for any features, and rounds less
FIRST_IGNORED = 0.7  # the share of guesses that self-training starts by ignoring

Solver = Callable[[np.ndarray, np.ndarray], RidgeSolution]  # from each row's label, and the pairs to whiten by


@storable("bridge", "classes_", "n_features_in_", "coefficients_", "intercepts_")
@dataclass(eq=False, repr=False)
class Bridge(Method):
    """Ridge regression on the labelled clips and their twins, blind to what differs within a pair.

    A class with no target-view clips scores too low there, so it gets an offset, estimated by cross-validation.
    With `adapt`, it also labels the unpaired target clips, such as the queries, and learns from them. That assumes
    that they mix the classes about as the labelled clips do.
    """

    regularisation: Annotated[float, Gt(0)] = 0.1
    whitening: Annotated[float, Gt(0)] | None = 0.1  # smaller removes the pairs' differences more fully
    twins: bool = True
    head_start: Annotated[float, Ge(0)] = 1.5  # scales that offset; 0 for none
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
        # With rows of mean square length 1, the same settings serve any features.
        centred /= (size := float(np.sqrt(squared_lengths(centred)[data.labelled].mean(dtype=float))) or 1.0)
        is_dual = len(centred) <= max(centred.shape[1], FEW_ROWS)
        if is_dual and "gram" not in memo:
            memo["gram"] = (centred @ centred.T).astype(float)
        table, ridge = (memo["gram"], whitened_ridge) if is_dual else (centred, whitened_ridge_on_features)

        def solve(labels: np.ndarray, pairs: np.ndarray) -> RidgeSolution:
            rows = np.flatnonzero(labels != UNLABELLED)
            outputs = np.eye(len(data.classes))[labels[rows]]
            return ridge(table, rows, outputs, pairs, self.whitening, self.regularisation)

        labels = data.twin_labels if self.twins else data.labels
        solution = solve(labels, data.pairs)
        source_only = ~np.isin(np.arange(len(data.classes)), labels[data.views == data.target])
        head_starts = np.zeros(len(source_only))
        if self.head_start and source_only.any() and not source_only.all():
            unpaired = np.setdiff1d(data.labelled[data.views[data.labelled] == data.target], data.pairs[-1])
            own_drop, other_drop = _score_drops(solve, table, labels, data.pairs, unpaired)
            # A drop on other classes' clips is only a smaller prior. Scores sum to 1, so the rivals gained it too.
            prior = other_drop * len(source_only) / (len(source_only) - 1)
            head_starts[source_only] = prior + self.head_start * (own_drop - other_drop)
        queries = data.queries[labels[data.queries] == UNLABELLED]
        if self.adapt and len(queries) >= len(data.classes):  # fewer cannot be a mix of all classes
            labels = _guess_labels(solve, table, labels, data.pairs, queries, solution, head_starts, self.rounds)
            solution = solve(labels, data.pairs)
        else:
            solution = replace(solution, intercepts=solution.intercepts + head_starts)

        weights = centred.T @ solution.weights.astype(centred.dtype) if is_dual else solution.weights
        self.coefficients_ = weights.astype(float) / size
        self.intercepts_ = solution.intercepts - mean @ self.coefficients_

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.coefficients_ + self.intercepts_


def _score_drops(
    solve: Solver, table: np.ndarray, labels: np.ndarray, pairs: np.ndarray, unpaired: np.ndarray
) -> np.ndarray:
    """How far a class's score drops without its target clips: on clips of the class itself, and on the others.

    Each class that has some, in pairs or among the labelled `unpaired` rows, loses them in turn. The drop is measured
    on takes that are held out of both fits.
    """
    targets = np.concatenate([pairs[-1], unpaired])
    target_labels, paired = labels[targets], slice(pairs.shape[1])
    in_target = np.unique(target_labels[target_labels != UNLABELLED])
    folds = contiguous_folds(target_labels, FOLDS)

    drops = []
    for fold in range(FOLDS):
        held_out = folds == fold
        kept = labels.copy()
        kept[pairs[:, held_out[paired]]] = kept[targets[held_out]] = UNLABELLED
        asked, truth = table[targets[held_out]], target_labels[held_out]
        if len(np.unique(truth)) < 2:
            continue
        with_clips = solve(kept, pairs[:, ~held_out[paired]]).scores(asked)
        for label in np.intersect1d(in_target[fold::FOLDS], truth):
            hidden = kept.copy()
            hidden[targets[target_labels == label]] = UNLABELLED
            without_clips = solve(hidden, pairs[:, (~held_out & (target_labels != label))[paired]]).scores(asked)
            drop = (with_clips - without_clips)[:, label]
            drops.append([drop[truth == label].mean(), drop[truth != label].mean()])
    return np.mean(drops, axis=0) if drops else np.zeros(2)


def _guess_labels(
    solve: Solver,
    table: np.ndarray,
    labels: np.ndarray,
    pairs: np.ndarray,
    queries: np.ndarray,
    first: RidgeSolution,
    head_starts: np.ndarray,
    rounds: int,
) -> np.ndarray:
    """`labels` with guesses for the queries. Each round trusts more, but no clip is scored by a fit that saw it."""
    shares = np.bincount(labels[labels != UNLABELLED]) / (labels != UNLABELLED).sum()

    def centred(scores: np.ndarray) -> np.ndarray:
        """Each class's scores get the mean and, up to one common factor, the spread that its share implies."""
        spreads = scores.std(axis=0) * reciprocal(np.sqrt(shares * (1 - shares)))
        return (scores - scores.mean(axis=0)) * spreads.mean() * reciprocal(spreads, 1e-9) + shares + head_starts

    scores = centred(first.scores(table[queries]))
    for turn in range(1, rounds + 1):
        guesses, leads = scores.argmax(axis=1), lead_over_second(scores)
        ignored = FIRST_IGNORED * (1 - turn / (rounds + 1))
        trusted = np.zeros(len(queries), bool)
        for label in np.unique(guesses):
            trusted[guesses == label] = leads[guesses == label] >= np.quantile(leads[guesses == label], ignored)
        for fold in range(FOLDS):
            asked = (np.arange(len(queries)) + turn) % FOLDS == fold
            training = labels.copy()
            training[queries[trusted & ~asked]] = guesses[trusted & ~asked]
            scores[asked] = solve(training, pairs).scores(table[queries[asked]])
        scores = centred(scores)
    guessed = labels.copy()
    guessed[queries] = scores.argmax(axis=1)
    return guessed
