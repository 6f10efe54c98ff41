"""Build continuous, synchronised two-camera recordings with known events.

Usage: python -m scripts.make_recordings ixmas IXMAS_SUBSET OUT
       python -m scripts.make_recordings numa SKELETONS OUT

ixmas joins real clips with pauses and cross-fades, and leaves `point` unlabelled. numa draws the skeletons of cameras 1
and 2 without a cut, and leaves `carry` unlabelled. OUT gets a noisy video for each actor and camera, and the manifest
events.csv. The recipe is fixed, so that figures measured on it stay comparable.
"""

import csv
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from jsrda.datasets.numa import ACTIONS
from scripts.render_numa import FPS, draw, read_sequences, smooth

NOISE, FADE, LONGEST_PAUSE = 1.5, 20, 40
UNLABELLED = ("point", "carry")

Take = tuple[str, str, dict[str, np.ndarray]]  # name, label, and each camera's frames or poses


def ixmas_sessions(folder: Path) -> Iterator[tuple[str, list[Take]]]:
    takes: dict[tuple[str, str, str], dict[str, np.ndarray]] = defaultdict(dict)
    for path in sorted(folder.glob("*.avi")):
        performance, _, label, camera = path.name.split("_")[:4]
        with av.open(str(path)) as video:
            frames = np.array([frame.to_ndarray(format="gray") for frame in video.decode(video=0)], float)
        takes[re.sub(r"\d", "", performance), f"{performance}-{label}", label][camera] = frames
    for cameras in ({"cam0", "cam1"}, {"cam2", "cam3"}):
        sessions = defaultdict(list)
        for (actor, name, label), views in takes.items():
            if set(views) == cameras:
                sessions[actor].append((name, label, views))
        yield from sessions.items()


def numa_sessions(folder: Path) -> Iterator[tuple[str, list[Take]]]:
    skeletons, sessions = read_sequences(folder), defaultdict(list)
    for name in sorted(skeletons):
        action, subject, repeat, camera = name.split("_")
        if camera == "v01" and (twin := name.replace("v01", "v02")) in skeletons:
            first, second = smooth(skeletons[name]), smooth(skeletons[twin])
            if min(len(first), len(second)) >= 24:
                views = {"v01": resampled(first, len(second)), "v02": second}
                sessions[subject].append((f"{subject}-{action}-{repeat}", ACTIONS[int(action[1:])], views))
    yield from sessions.items()


def resampled(rows: np.ndarray, length: int) -> np.ndarray:
    times = np.linspace(0, len(rows) - 1, length)
    before = np.minimum(times.astype(int), len(rows) - 2)
    share = (times - before)[:, None, None]
    return rows[before] * (1 - share) + rows[before + 1] * share


def joined(parts: list[np.ndarray], pauses: np.ndarray) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """Each part follows a pause, a blend from the part before, and another pause."""
    pieces, spans, last = [], [], parts[0][0]
    for part, (before, after) in zip(parts, pauses, strict=True):
        pieces += [np.repeat(last[None], before, 0), resampled(np.array([last, part[0]]), FADE)]
        pieces.append(np.repeat(part[:1], after, 0))
        start = sum(map(len, pieces))
        pieces.append(part)
        spans.append((start, start + len(part) - 1))
        last = part[-1]
    return np.concatenate([*pieces, np.repeat(last[None], FPS, 0)]), spans


def write(path: Path, frames: Iterable[np.ndarray], random: np.random.Generator) -> None:
    video = None
    for frame in frames:
        video = video or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, frame.shape[::-1], False)
        video.write(np.clip(frame + random.normal(0, NOISE, frame.shape), 0, 255).round().astype(np.uint8))
    if video:
        video.release()


def main(kind: str, folder: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    random, events = np.random.default_rng(0), []
    for actor, takes in ixmas_sessions(folder) if kind == "ixmas" else numa_sessions(folder):
        takes = [takes[index] for index in random.permutation(len(takes))]
        pauses = random.integers(0, LONGEST_PAUSE, (len(takes), 2))
        for camera in sorted(takes[0][2]):
            rows, spans = joined([views[camera] for _, _, views in takes], pauses)
            path = out / f"{actor}_{camera}.avi"
            write(path, rows if kind == "ixmas" else draw(rows, int(actor[1:]), int(camera[1:])), random)
            for (take, label, _), span in zip(takes, spans, strict=True):
                events += [] if label in UNLABELLED else [[path.name, label, camera, actor, take, *span]]
    with (out / "events.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["path", "label", "view", "actor", "take", "start", "end"], *events])


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("ixmas", "numa"):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
