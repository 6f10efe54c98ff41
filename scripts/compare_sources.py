"""The feature sources on whole real datasets, over three seeds and with shuffled labels, as Markdown.

Usage: python -m scripts.compare_sources FIR JHMDB SKELETONS IXMAS_SUBSET
"""

import sys
from dataclasses import dataclass, field, replace
from operator import attrgetter
from statistics import mean
from typing import Any

import numpy as np

from jsrda.config.files import load_config
from jsrda.experiment.runner import Experiment
from jsrda.records import Study
from jsrda.report import mean_score
from scripts.compare_bridge import SEEDS

METHODS = ("bridge", "svm", "rews", "jsrda")
SINGLE_VIEW = METHODS[:3]


@dataclass(frozen=True)
class Row:
    heading: str
    preset: str
    data: str
    features: tuple[str, ...]
    methods: tuple[str, ...] = SINGLE_VIEW
    settings: dict[str, Any] = field(default_factory=dict)
    seeds: tuple[int, ...] = SEEDS

    def cells(self) -> list[str]:
        runs = [_accuracies(self._experiment(self.methods, seed).train()) for seed in self.seeds]
        means = {method: f"{mean(run[method] for run in runs):.1f}" for method in self.methods}
        seeds = ", ".join(f"{run['bridge']:.1f}" for run in runs)
        return [self.heading, " + ".join(self.features), *(means.get(m, "") for m in METHODS), seeds, *self._shuffled()]

    def _experiment(self, methods: tuple[str, ...], seed: int) -> Experiment:
        settings = {"features": [*self.features], "methods": [*methods], "seed": seed, **self.settings}
        return Experiment(load_config(self.preset, self.data, settings.items()))

    def _shuffled(self) -> list[str]:
        """The accuracy of `bridge` once the clips have swapped labels at random, and the largest class's share."""
        experiment = self._experiment(("bridge",), SEEDS[0])
        corpus = experiment.corpus()
        # A pair must keep one label. Without pairs, a take's clips can be on both sides, and so must not.
        unit = attrgetter("name" if experiment.config.settings.protocols == ("unpaired",) else "take")
        labels = {unit(clip): str(clip.label) for clip in corpus.dataset.clips}
        takes = list(labels)
        swapped = dict(zip(takes, np.random.default_rng(0).permutation(len(takes)), strict=True))
        clips = tuple(replace(clip, label=labels[takes[swapped[unit(clip)]]]) for clip in corpus.dataset.clips)
        corpus.dataset = replace(corpus.dataset, clips=clips)
        largest = np.unique([str(clip.label) for clip in clips], return_counts=True)[1].max() / len(clips)
        return [f"{_accuracies(experiment.train())['bridge']:.1f}", f"{100 * largest:.1f}"]


def _accuracies(study: Study) -> dict[str, float]:
    """For each method, the mean over the tasks."""
    methods = dict.fromkeys(outcome.method for outcome in study.outcomes)
    return {name: mean_score([each for each in study.outcomes if each.method == name])[0].value for name in methods}


def rows(fir: str, jhmdb: str, skeletons: str, ixmas: str) -> list[Row]:
    actor_out = {"protocols": ["leave-one-actor-out"]}
    fused = ("trajectories", "network")
    joints = ("numa-skeletons.yaml", skeletons, ("skeleton",))
    return [
        Row("FIR, 5 classes, actor out", "fir.yaml", fir, ("heat",)),
        Row("FIR, 7 classes, actor out", "fir7.yaml", fir, ("heat",)),
        Row("Skeletons, cameras 1 and 2 → 3", *joints, settings={"protocols": ["unpaired"]}),
        Row("The same with pairs, actor out, one seed", *joints, METHODS, actor_out, SEEDS[:1]),
        Row("JHMDB, 3 splits", "jhmdb.yaml", jhmdb, fused),
        *(Row("The same", "jhmdb.yaml", jhmdb, (source,), ("bridge",)) for source in fused),
        Row("IXMAS subset, actor out", "ixmas-subset.yaml", ixmas, fused, METHODS),
        *(Row("The same", "ixmas-subset.yaml", ixmas, (source,), ("bridge",)) for source in fused),
    ]


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    print(f"Accuracy in percent on real recordings, as the mean of {len(SEEDS)} seeds. Methods share their vectors.\n")
    headings = ["Data", "Sources", *(f"`{m}`" for m in METHODS), "`bridge` by seed", "Labels shuffled", "Largest class"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows(*sys.argv[1:]):
        print(f"| {' | '.join(row.cells())} |", flush=True)


if __name__ == "__main__":
    main()
