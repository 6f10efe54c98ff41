"""How well a model's probabilities and its answer `unknown` hold for new people and videos, as Markdown.

Usage: python -m scripts.check_probabilities FIR JHMDB IXMAS_SUBSET [CACHE]
"""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from jsrda.config.files import load_config
from jsrda.experiment.models import fit_model
from jsrda.experiment.runner import Experiment
from jsrda.inference.calibration import Calibration, class_scores
from jsrda.inference.model import Model
from jsrda.parallel.scheduler import Scheduler, on_one_thread
from jsrda.protocols import expand_tasks
from jsrda.protocols.held_out import held_out_parts
from jsrda.records import Clip
from jsrda.store.cache import DEFAULT_FOLDER
from scripts.compare_bridge import SEEDS

BINS = 15
UNTRAINED_EVERY = 5  # one class in so many is left out of a fit
Sides = Callable[[Sequence[Clip]], list[list[Clip]]]  # the test clips of each fold


def by_split(clips: Sequence[Clip]) -> list[list[Clip]]:
    names = sorted({name for clip in clips for name, _ in clip.splits})
    return [[clip for clip in clips if (name, "test") in clip.splits] for name in names]


def by_day(clips: Sequence[Clip]) -> list[list[Clip]]:
    """FIR's clips are named after their day, and nobody came on two."""
    return [[clip for clip in clips if clip.name[:8] == day] for day in sorted({clip.name[:8] for clip in clips})]


def by_actors(clips: Sequence[Clip]) -> list[list[Clip]]:
    actors = sorted({str(clip.actor) for clip in clips})
    return [[clip for clip in clips if clip.actor in actors[number::5]] for number in range(5)]


def calibration_error(confidences: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence that weigh as their clips do."""
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / len(bins))


class Trial:
    """One dataset under one seed."""

    def __init__(self, row: "Row", seed: int, cache: str) -> None:
        config = load_config(row.preset, row.data, {**row.settings, "seed": seed}.items())
        self._experiment = Experiment(config, cache, Scheduler(1))
        self._corpus = corpus = self._experiment.corpus()
        self._task = task = expand_tasks([row.task], corpus.views)[0]
        corpus.extract(clips := [clip for clip in corpus.dataset.clips if task.view_of(clip) in task.views])
        self.clips = [clip for clip in clips if clip.name in corpus.rows and corpus.has_rows(clip)]
        self.folds = [(self.without(tested), [*filter(task.is_target, tested)]) for tested in row.sides(self.clips)]

    def without(self, tested: Sequence[Clip]) -> list[Clip]:
        """Also without their copies and their source videos, some of which JHMDB's splits have on both sides."""
        copies = self._corpus.copies()

        def origins(clip: Clip) -> set[str | None]:
            return {clip.name, clip.group, copies.get(clip.name)} - {None}

        barred = set().union(*map(origins, tested))
        return [clip for clip in self.clips if barred.isdisjoint(origins(clip))]

    def fit(self, clips: Sequence[Clip]) -> Model:
        """As `jsrda fit` on a dataset of only these clips."""
        self._corpus.dataset = replace(self._corpus.dataset, clips=tuple(clips))
        return fit_model(self._experiment, str(self._task))

    def vectors(self, model: Model, clips: Sequence[Clip]) -> np.ndarray:
        def vector(clip: Clip) -> np.ndarray:
            return model.vector([rows.read(self._corpus.cache, list) for rows in self._corpus.rows[clip.name]])

        return np.concatenate([on_one_thread(vector, clip) for clip in clips])

    def with_fresh_encoders(self, model: Model, clips: Sequence[Clip]) -> Model:
        """Calibrated the slow way: without each part, the encoders are fitted again too."""
        scores, labels = [], []
        for part in held_out_parts(clips, clips, [*filter(self._task.is_target, clips)], self._corpus.copies()).parts:
            inner = self.fit([clip for clip in clips if clip not in part])
            asked = [clip for clip in clips if clip in part and self._task.is_target(clip)]
            scores.append(class_scores(inner.method, self.vectors(inner, asked)))
            labels += [model.classes.index(str(clip.label)) for clip in asked]
        return replace(model, calibration=Calibration.fitted(np.concatenate(scores), np.array(labels)))

    def measures(self, *, fresh_encoders: bool = False) -> list[float]:
        """Over the test clips of all folds together."""
        answers = []
        for training, tested in self.folds:
            model = self.fit(training)
            model = self.with_fresh_encoders(model, training) if fresh_encoders else model
            vectors = self.vectors(model, tested)
            scores = model.method.predict_with_score(vectors)[1]
            for clip, score, (shares, _) in zip(tested, scores, _judged(model, vectors), strict=True):
                truth = model.classes.index(str(clip.label))
                answers.append([shares.argmax() == truth, shares.max(), shares[truth], score])
        is_right, confidences, of_truth, scores = np.array(answers).T
        errors = [calibration_error(each, is_right) for each in (confidences, scores)]
        return [len(answers), is_right.mean(), confidences.mean(), errors[0], -np.log(of_truth).mean(), errors[1]]

    def unknown_shares(self, turn: int) -> list[float]:
        """Of the test clips of untrained classes, of trained ones, and of those that had the right label."""
        classes, answers = sorted({str(clip.label) for clip in self.clips}), []
        for number, (training, tested) in enumerate(self.folds, turn * len(self.folds)):
            untrained = classes[number % UNTRAINED_EVERY :: UNTRAINED_EVERY]
            model = self.fit([clip for clip in training if clip.label not in untrained])
            for clip, (shares, is_unlike) in zip(tested, _judged(model, self.vectors(model, tested)), strict=True):
                answers.append([is_unlike, clip.label in untrained, model.classes[shares.argmax()] == clip.label])
        is_unknown, is_untrained, is_right = np.array(answers).T
        return [is_unknown[among].mean() for among in (is_untrained, ~is_untrained, is_right)]


def _judged(model: Model, vectors: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    assert model.calibration
    return map(partial(model.calibration.judge, model.method), vectors[:, None])


@dataclass(frozen=True)
class Row:
    heading: str
    preset: str
    data: str
    sides: Sides
    task: str = "single"
    settings: dict[str, Any] = field(default_factory=dict)


def print_table(headings: Sequence[str], lines: Iterator[Sequence[str]]) -> None:
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for cells in lines:
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    logging.disable(logging.WARNING)
    fir, jhmdb, ixmas, cache = [*sys.argv[1:], str(DEFAULT_FOLDER)][:4]
    rows = [
        Row("JHMDB, 3 splits", "jhmdb.yaml", jhmdb, by_split),
        Row("FIR, 5 classes, day out", "fir.yaml", fir, by_day),
        Row("FIR, 7 classes, day out", "fir7.yaml", fir, by_day),
    ]
    for method in ("bridge", "svm", "jsrda"):
        settings = {"dataset.classes": None, "methods": [method]}
        heading = f"IXMAS subset, cam0 → cam1, 2 actors out, `{method}`"
        rows.append(Row(heading, "ixmas.yaml", ixmas, by_actors, "cam0->cam1", settings))

    def probabilities(row: Row) -> list[str]:
        runs = np.array([Trial(row, seed, cache).measures() for seed in SEEDS])
        count, accuracy, confidence, error, log_loss, of_score = runs.mean(axis=0)
        by_seed = ", ".join(f"{each:.3f}" for each in runs[:, 3])
        shares = f"{100 * accuracy:.1f}", f"{100 * confidence:.1f}"
        return [row.heading, f"{count:,.0f}", *shares, f"{error:.3f}", by_seed, f"{log_loss:.3f}", f"{of_score:.3f}"]

    def unknown(row: Row) -> list[str]:
        runs = [Trial(row, seed, cache).unknown_shares(turn) for turn, seed in enumerate(SEEDS)]
        return [row.heading, *(f"{100 * share:.1f}" for share in np.mean(runs, axis=0))]

    def encoders(row: Row) -> list[str]:
        runs = [Trial(row, SEEDS[0], cache).measures(fresh_encoders=fresh) for fresh in (False, True)]
        return [row.heading, *(f"{run[column]:.3f}" for column in (3, 4) for run in runs)]

    print(
        f"Real recordings at default settings, as the mean of {len(SEEDS)} seeds. The test clips of all folds are "
        "pooled, and no model saw their people or source videos. So JHMDB's splits lose the training clips that are "
        "cut from a tested video.\n\n## Probabilities\n\n"
        f"The error is the expected calibration error of the top label, in {BINS} equal bins. Accuracy and the mean "
        "top probability are in percent.\n"
    )
    headings = ["Data", "Clips", "Accuracy", "Top probability", "Error", "By seed", "Log loss", "Error of `score`"]
    print_table(headings, map(probabilities, rows))
    print(
        f"\n## Unknown\n\nEach fit lacks one class in {UNTRAINED_EVERY}, in turn. The figures are the percentages of "
        "test clips that are answered `unknown`.\n"
    )
    print_table(["Data", "Untrained classes", "Trained classes", "Clips that had the right label"], map(unknown, rows))
    print(
        "\n## Encoders\n\n`fit` keeps its encoders while it holds clips out. Here they are also fitted again without "
        "each part, under one seed.\n"
    )
    headings = ["Data", "Error, kept", "Error, fitted again", "Log loss, kept", "Log loss, fitted again"]
    print_table(headings, map(encoders, [rows[0], rows[1], rows[3], rows[5]]))


if __name__ == "__main__":
    main()
