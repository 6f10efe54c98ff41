"""What the cache's narrow number types and our k-means cost in accuracy, with the actor left out.

Usage: python -m scripts.check_shortcuts IXMAS_SUBSET
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

import jsrda
from jsrda.datasets import DatasetSettings, load_dataset
from jsrda.encoding import LLC
from jsrda.features.trajectories.cached import pack, unpack
from jsrda.methods import JSRDA, UNLABELLED, ThroughPairs
from jsrda.parallel.scheduler import Scheduler
from jsrda.protocols import Fold, ProtocolSettings, Task, split
from jsrda.trajectories.columns import DESCRIPTORS

SEEDS = range(3)
VIEW_PAIRS = (("cam0", "cam1"), ("cam2", "cam3"))
VARIANTS = ("as the product runs", "float32 storage", "float32 storage, and scikit-learn's k-means")


class LloydLLC(LLC):
    """Random initial words and 10 iterations of Lloyd's method."""

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        kmeans = KMeans(min(self.words, len(samples)), init="random", max_iter=10, n_init=1, random_state=self.seed)
        self.codebook_ = kmeans.fit(samples[:, DESCRIPTORS["shape"].start :]).cluster_centers_


def score_fold(exact: dict[str, np.ndarray], job: tuple[str, int, Fold, Fold]) -> list[tuple[str, str, int, bool]]:
    """Whether each query is right, in both directions between two views."""
    variant, seed, *folds = job
    narrow = variant == VARIANTS[0]
    sides = [[*fold.labelled, *other.queries] for fold, other in zip(folds, folds[::-1], strict=True)]
    rows = [[unpack(pack(exact[clip.name])) if narrow else exact[clip.name] for clip in side] for side in sides]
    known = len(folds[0].labelled)
    encoders = [(LloydLLC if variant == VARIANTS[2] else LLC)(seed=seed).fit(side[:known]) for side in rows]
    stored = np.float16 if narrow else np.float32
    vectors = [[encoder.transform(side).astype(stored).astype(np.float32) for side in rows] for encoder in encoders]

    def answers() -> Iterator[tuple[str, str, int, bool]]:
        for source, target in ((0, 1), (1, 0)):
            labels = np.array([*(clip.label for clip in sides[source][:known]), *[UNLABELLED] * known], object)
            for method, codebook in ((JSRDA(seed=seed), target), (ThroughPairs(), source)):
                asked = vectors[codebook][target]
                training = np.vstack([vectors[source][source][:known], asked[:known]])
                method.fit(training, labels, np.repeat([0, 1], known), np.tile(np.arange(known), 2), 1)
                for clip, predicted in zip(sides[target][known:], method.predict(asked[known:]), strict=True):
                    yield type(method).__name__, variant, seed, clip.label == predicted

    return list(answers())


def main(root: Path) -> None:
    clips = load_dataset(DatasetSettings(layout="ixmas", root=root)).clips
    right = defaultdict(list)
    for views in VIEW_PAIRS:
        tasks = (Task((source,), target) for source, target in (views, views[::-1]))
        splits = [split(clips, task, "leave-one-actor-out", ProtocolSettings()) for task in tasks]
        exact = {clip.name: jsrda.extract(clip.path) for clip in splits[0].clips}
        folds = list(zip(splits[0].folds, splits[1].folds, strict=True))
        jobs = [(variant, seed, *pair) for variant in VARIANTS for seed in SEEDS for pair in folds]
        for answers in Scheduler(progress=True).map("folds", partial(score_fold, exact), jobs):
            for method, variant, seed, correct in answers:
                right[method, variant, seed].append(correct)
    print("| Method | Variant | Accuracy | By seed |\n|---|---|---|---|")
    for method in ("JSRDA", "ThroughPairs"):
        for variant in VARIANTS:
            scores = [100 * np.mean(right[method, variant, seed]) for seed in SEEDS]
            print(f"| {method} | {variant} | {np.mean(scores):.1f} | {', '.join(f'{each:.1f}' for each in scores)} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
