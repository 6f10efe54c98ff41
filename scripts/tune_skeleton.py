"""Cross-validate the source `skeleton` within Northwestern-UCLA's training cameras. Camera 3 is never read.

Usage: python scripts/tune_skeleton.py FOLDER_OF_JSON_FILES [TRIAL ...]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jsrda.encoding import Series
from jsrda.features.columns import Columns
from jsrda.features.skeleton.files import open_joints
from jsrda.features.skeleton.rows import COLUMNS
from jsrda.features.skeleton.source import Skeleton
from jsrda.methods.bridge import Bridge
from jsrda.methods.bridge_ridge import whitened_ridge

SEEDS = 2
ACTOR_FOLDS = 5
KINECT_AS_COCO = [3, 3, 3, 3, 3, 4, 8, 5, 9, 6, 10, 12, 16, 13, 17, 14, 18]

Change = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def in_pixels(joints: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a pose estimator writes them: COCO's joints, y down, and a confidence."""
    seen = joints[:, KINECT_AS_COCO]
    pixels = [320, 240] + seen[..., :2] * [525, -525] / np.where(seen[..., 2:] > 0, seen[..., 2:], np.nan)
    return np.concatenate([pixels, random.uniform(0.5, 1, (*pixels.shape[:2], 1))], axis=2)


def tilted(joints: np.ndarray, random: np.random.Generator) -> np.ndarray:
    angle = np.radians(random.uniform(-25, 25))
    return joints @ [[1, 0, 0], [0, np.cos(angle), np.sin(angle)], [0, -np.sin(angle), np.cos(angle)]]


CHANGES: dict[str, Change] = {
    "as-recorded": lambda joints, _: joints,
    "2-d": in_pixels,
    "missed": lambda joints, random: np.where(random.random((*joints.shape[:2], 1)) < 0.1, np.nan, joints),
    "tilted": tilted,
    "half-rate": lambda joints, random: joints[:: random.integers(1, 3)],
}


def rows_after(change: Change, files: list[Path], *, reorder: bool = True) -> list[np.ndarray]:
    source, random, found = Skeleton({}), np.random.default_rng(0), []
    with TemporaryDirectory() as folder:
        for file in files:
            np.save(
                changed := Path(folder, "clip.npy"),
                change(np.array(open_joints(file, reorder=reorder)(), float), random),
            )
            measured = source.measure(changed, None)
            found.append(source.rows(measured.values[:], measured.times[:-1]))
    return found


def accuracies(rows: list[np.ndarray], files: list[Path], columns: Columns, seed: int) -> list[float]:
    """From each camera to the other: with the same people on both sides, and with the tested people left out."""
    labels, actors, views = (
        np.unique([file.stem.split("_")[part] for file in files], return_inverse=True)[1] for part in (0, 1, 3)
    )
    outputs, no_pairs, folds = np.eye(labels.max() + 1)[labels], np.empty((2, 0), int), actors % ACTOR_FOLDS
    right = np.zeros((2, len(files)), bool)
    for view in (0, 1):
        source = views == view
        encoder = Series(seed=seed).fit([rows[index] for index in np.flatnonzero(source)], columns=columns)
        vectors = encoder.transform(rows)
        gram = (vectors @ vectors.T).astype(float)
        splits = [(0, source, ~source)]
        splits += [(1, source & (folds != fold), ~source & (folds == fold)) for fold in range(ACTOR_FOLDS)]
        for kind, training, tested in splits:
            fitted = whitened_ridge(
                gram, np.flatnonzero(training), outputs[training], no_pairs, None, Bridge.regularisation
            )
            right[kind, tested] = fitted.scores(gram[tested]).argmax(axis=1) == labels[tested]
    return (100 * right.mean(axis=1)).tolist()


def main(folder: str, *trials: str) -> None:
    files = sorted(Path(folder).rglob("a*_v0[12].json"))
    recorded = rows_after(CHANGES["as-recorded"], files)
    print(f"{'trial':20} same people  people left out")
    for trial in trials or [*CHANGES, "not-reordered", *(f"without-{part}" for part in COLUMNS.parts)]:
        rows, columns = recorded, COLUMNS
        if trial.startswith("without-"):
            parts = {name: part for name, part in COLUMNS.parts.items() if f"without-{name}" != trial}
            columns = replace(COLUMNS, parts=parts)
        elif trial == "not-reordered":
            rows = rows_after(CHANGES["as-recorded"], files, reorder=False)
        elif trial != "as-recorded":
            rows = rows_after(CHANGES[trial], files)
        same, apart = np.mean([accuracies(rows, files, columns, seed) for seed in range(SEEDS)], axis=0)
        print(f"{trial:20} {same:11.1f} {apart:16.1f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
