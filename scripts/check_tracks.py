"""What is lost when two people share the picture and are told apart by tracks, as Markdown.

Usage: python -m scripts.check_tracks IXMAS_SUBSET JOINED_IXMAS NUMA_RECORDINGS

The last two are written by scripts.make_recordings.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import jsrda
from jsrda.datasets import DatasetSettings, load_dataset
from jsrda.records import Label
from jsrda.video import open_video
from scripts.check_streams import f1, held_out, spans
from scripts.compare_bridge import SEEDS
from scripts.other_cameras import TESTED
from scripts.render_numa import JOINTS, draw

NUMA_TESTED, NUMA_CAMERA = ("s09", "s10"), "v01"
JITTER = 0.03  # of a box's height: the standard deviation of each of its sides, anew in every frame
MISSED = 0.1  # the share of frames without a box

Boxes = Callable[[Path, np.ndarray], np.ndarray]  # a file and its frames → (n, 4) corners


def whole_frames(_: Path, frames: np.ndarray) -> np.ndarray:
    return np.tile([0.0, 0, *frames.shape[:0:-1]], (len(frames), 1))


def inset(path: Path, frames: np.ndarray) -> np.ndarray:
    """About where IXMAS's actors stand. Outstretched limbs leave it."""
    return whole_frames(path, frames)[:, [2, 3, 2, 3]] * [0.27, 0.08, 0.73, 0.95]


def silhouettes(path: Path, frames: np.ndarray) -> np.ndarray:
    """Around what differs from rendered NUMA's backdrop."""
    backdrop = next(draw(np.tile([9.0, 0, 1], (1, JOINTS, 1)), 1, int(path.stem[-2:])))
    masks = (cv2.medianBlur((cv2.absdiff(frame, backdrop) > 20).astype(np.uint8), 3) for frame in frames)
    boxes = np.array([cv2.boundingRect(mask) for mask in masks], float)
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


@dataclass(frozen=True)
class Scene:
    boxes: Boxes
    is_rough: bool = False  # with jitter, and missed frames
    zooms: tuple[float, float] = (1, 1)
    margin: int = 0  # pixels of plain grey around each person's picture

    def write(self, paths: Sequence[Path], folder: Path, random: np.random.Generator) -> tuple[Path, Path]:
        """Two files side by side, without loss, and their tracks. The shorter stands still after its end."""
        videos = [np.array([*open_video(path).frames()]) for path in paths]
        length, height = max(map(len, videos)), round(videos[0].shape[1] * max(self.zooms)) + 2 * self.margin
        tiles, rows, left = [], [], self.margin
        for person, (path, frames, zoom) in enumerate(zip(paths, videos, self.zooms, strict=True), 1):
            boxes, kept = self.boxes(path, frames) * zoom + [left, self.margin] * 2, np.ones(len(frames), bool)
            if self.is_rough:
                boxes += random.normal(0, JITTER, boxes.shape) * (boxes[:, 3:] - boxes[:, 1:2])
                kept = random.random(len(frames)) > MISSED
            numbers = np.arange(1, len(frames) + 1), np.full(len(frames), person)
            rows.append(np.column_stack([*numbers, boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])[kept])
            tile = np.array(
                [cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) for frame in frames]
            )
            tile = np.pad(tile, [(0, length - len(tile)), (0, 0), (0, 0)], "edge")
            around = [(0, 0), (self.margin, height - self.margin - tile.shape[1]), (self.margin, self.margin)]
            tiles.append(np.pad(tile, around, constant_values=int(np.median(frames[0]))))
            left += tiles[-1].shape[2]
        np.save(folder / "scene.npy", np.concatenate(tiles, axis=2))
        np.savetxt(folder / "scene.txt", np.vstack(rows), "%.2f", ",")
        return folder / "scene.npy", folder / "scene.txt"


IXMAS_SCENES = {
    "Side by side, each box the actor's whole picture": Scene(whole_frames),
    "Side by side, tight and rough boxes": Scene(inset, is_rough=True),
    "In a larger picture, at 1.5 and 3 times their size, tight and rough boxes": Scene(inset, True, (1.5, 3), 20),
}
NUMA_SCENES = {"Side by side, tight and rough boxes": Scene(silhouettes, is_rough=True)}


def answers_in(
    scene: Scene, model: jsrda.Model, paths: Sequence[Path], folder: Path, seed: int, *, events: bool
) -> Iterator[list[Label]]:
    """For each of the paths, which are taken two at a time."""
    random = np.random.default_rng(seed)
    for pair in zip(paths[::2], paths[1::2], strict=True):
        video, tracks = scene.write(pair, folder, random)
        found = model.predict(video, tracks=tracks, events=events)
        yield from ([each for each in found if each.person == person] for person in (1, 2))


def in_pairs(paths: Sequence[Path], seed: int) -> list[Path]:
    """A random order in which no two neighbours show one actor. Files' names start with their actor's."""
    shuffled = [paths[index] for index in np.random.default_rng(seed).permutation(len(paths))]
    by_actor = sorted(shuffled, key=lambda path: path.name[:3])
    half = len(paths) // 2
    return [path for pair in zip(by_actor[:half], by_actor[half:], strict=True) for path in pair]


def clip_accuracies(subset: Path, folder: Path, seed: int) -> dict[str, float]:
    clips = load_dataset(DatasetSettings(layout="ixmas", root=subset)).clips
    dataset = {"layout": "ixmas", "root": str(subset), "actors": sorted({str(c.actor) for c in clips} - set(TESTED))}
    model = jsrda.fit({"dataset": dataset, "seed": seed}, task="single", jobs=1)
    labels = {clip.path: clip.label for clip in clips if clip.actor in TESTED}
    paths = in_pairs([*labels], seed)
    found = {"Each alone": [model.predict(path) for path in paths]}
    found |= {name: [*answers_in(s, model, paths, folder, seed, events=False)] for name, s in IXMAS_SCENES.items()}
    return {
        name: 100 * mean(answer.label == labels[path] for (answer,), path in zip(answers, paths, strict=True))
        for name, answers in found.items()
    }


def event_scores(
    root: Path, tested: Sequence[str], scenes: dict[str, Scene], folder: Path, seed: int, **settings: object
) -> dict[str, float]:
    dataset = {"layout": "manifest", "root": str(root / "events.csv")} | settings
    model, truth = held_out(dataset, lambda clip: clip.actor in tested, seed=seed)
    paths = in_pairs([*truth], seed)
    found = {"Each alone": [model.predict(path, events=True) for path in paths]}
    found |= {name: [*answers_in(scene, model, paths, folder, seed, events=True)] for name, scene in scenes.items()}
    return {name: f1([*map(spans, answers)], [truth[path] for path in paths]) for name, answers in found.items()}


def print_table(title: str, about: str, metric: str, by_seed: Sequence[dict[str, float]]) -> None:
    print(f"\n## {title}\n\n{about}\n\n| People | {metric} | By seed |\n| --- | ---: | --- |")
    for name in by_seed[0]:
        values = [scores[name] for scores in by_seed]
        print(f"| {name} | {mean(values):.1f} | {', '.join(f'{value:.1f}' for value in values)} |", flush=True)


def main(subset: Path, joined: Path, numa: Path, folder: Path) -> None:
    print(
        f"Percentages, as the mean of {len(SEEDS)} seeds, for people who were not trained on. Two people's videos are "
        "pasted into one picture, so they never hide each other. The tracks are made by the script, not by a tracker: "
        f"rough boxes jitter by {JITTER:.0%} of their height, and {MISSED:.0%} of them are missing."
    )
    about = (
        f"Real clips of 48×64. All clips of {', '.join(TESTED)} are tested. A tight box is a fixed part of the clip."
    )
    print_table("IXMAS clips", about, "Accuracy", [clip_accuracies(subset, folder, seed) for seed in SEEDS])
    scores = [event_scores(joined, TESTED, IXMAS_SCENES, folder, seed) for seed in SEEDS]
    print_table("IXMAS events", "Real clips, joined into recordings. The same actors are tested.", "Event F1", scores)
    about = (
        f"Rendered scenes of 160×120, camera 1, in which people walk about. {' and '.join(NUMA_TESTED)} are tested. "
        "A tight box follows the silhouette."
    )
    scores = [event_scores(numa, NUMA_TESTED, NUMA_SCENES, folder, seed, views=[NUMA_CAMERA]) for seed in SEEDS]
    print_table("NUMA events", about, "Event F1", scores)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        subset, joined, numa = (Path(each).absolute() for each in sys.argv[1:])
        main(subset, joined, numa, Path(scratch))
