"""Extraction beside the yardstick: OpenCV's Farnebäck flow alone, over the same frame pairs and levels.

Also the homography beside OpenCV's, which is why we keep our own.
"""

import os
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from jsrda.trajectories import TrajectorySettings, track, warm_up
from jsrda.trajectories.homography import fit_homography
from jsrda.trajectories.planes import lay_out
from jsrda.video import open_video
from scripts.bench.measure import Comparison, cost

REAL_CLIPS = "idt/person01_boxing_d1_uncomp.avi", "timing/vtest320.avi", "timing/box390.avi"


def _generated(width: int, height: int, count: int) -> list[np.ndarray]:
    """A textured figure that sways before a textured wall, with sensor noise."""
    random = np.random.default_rng(0)
    wall, figure = (
        cv2.resize(random.uniform(30, 220, (rows // 4, columns // 4)), (columns, rows), interpolation=cv2.INTER_CUBIC)
        for columns, rows in ((width, height), (width // 4, height * 2 // 3))
    )
    frames = []
    for number in range(count):
        place = np.array([[1, 0, width * 3 / 8 + 25 * np.sin(number / 8)], [0, 1, height / 6]])
        frame = cv2.warpAffine(figure, place, (width, height), wall.copy(), borderMode=cv2.BORDER_TRANSPARENT)
        frames.append(np.clip(frame + random.normal(0, 2, frame.shape), 0, 255).astype(np.uint8))
    return frames


def _clips() -> Iterator[tuple[str, list[np.ndarray]]]:
    if folder := os.environ.get("JSRDA_TEST_DATA"):
        for name in REAL_CLIPS:
            yield Path(name).stem, list(open_video(Path(folder) / name).frames())
    yield "generated", _generated(640, 480, 60)
    yield "generated", _generated(96, 128, 100)


def yardstick(frames: list[np.ndarray]) -> None:
    height, width = frames[0].shape
    levels = len(lay_out(width, height)[0])
    flow = np.empty((height, width, 2), np.float32)
    for pair in pairwise(frames):
        cv2.calcOpticalFlowFarneback(*pair, flow, 2**-0.5, levels - 1, 10, 2, 7, 1.5, cv2.OPTFLOW_FARNEBACK_GAUSSIAN)


def _extract(frames: list[np.ndarray], settings: TrajectorySettings) -> int:
    return sum(len(batch.rows) for batch in track(frames, settings))


def homographies() -> Comparison:
    """Matches on a pan, of which a person spoils a fifth. Both stop at the same confidence and number of trials."""
    random = np.random.default_rng(0)
    points = random.uniform(0, (320, 240), (200, 1000, 2))
    moved = points + np.array([2, -1]) + random.normal(0, 0.1, points.shape)
    moved[:, :200] += random.normal(0, 5, (200, 200, 2))
    matches = np.concatenate([points, moved], axis=2).transpose(0, 2, 1)
    ours = cost(lambda: [fit_homography(pair.copy(), 320.0, np.empty((3, 3))) for pair in matches])
    peer = cost(lambda: [cv2.findHomography(*pair, cv2.RANSAC, 1.0) for pair in zip(points, moved, strict=True)])
    return Comparison("Homography: 200 frame pairs of 1,000 matches", "OpenCV", ours, peer)


def run() -> Iterator[Comparison]:
    cv2.setNumThreads(1)
    warm_up()
    yield homographies()
    for name, frames in _clips():
        height, width = frames[0].shape
        peer = cost(partial(yardstick, frames), repeats=2)
        for camera in "moving", "fixed", "auto":
            work = partial(_extract, frames, TrajectorySettings(camera=camera))
            ours = cost(work, repeats=2)
            note = f"{ours.seconds / peer.seconds:.2f} yardsticks, {work()} trajectories"
            yield Comparison(f"Extraction, {camera}: {name}, {width}×{height}", "Farnebäck flow", ours, peer, note)
