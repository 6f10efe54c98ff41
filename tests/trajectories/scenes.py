"""Textured scenes filmed by a camera whose motion is known, and ways to compare sets of trajectories."""

import cv2
import numpy as np

from jsrda.trajectories import TrajectorySettings, track
from jsrda.trajectories.columns import COLUMNS, DESCRIPTORS, FRAME, SCALE, SPREAD_Y
from jsrda.trajectories.rescaling import Rescaling
from jsrda.trajectories.tracker import Tracker


def texture(width, height, seed=0):
    noise = np.random.default_rng(seed).normal(size=(2, height, width))
    image = cv2.GaussianBlur(noise[0], (0, 0), 1.5) + 2 * cv2.GaussianBlur(noise[1], (0, 0), 4)
    return np.clip(128 + 45 * image / image.std(), 0, 255).astype(np.uint8)


def camera_step(pan=(0, 0), zoom=1.0, size=(160, 120)):
    """The homography from each frame to the next: a zoom about the centre, then a pan."""
    step = np.diag([zoom, zoom, 1.0])
    step[:2, 2] = np.array(size) / 2 * (1 - zoom) + pan
    return step


def film(step=None, size=(160, 120), count=20, mover=(40, 40), start=(40, 20), velocity=(1, 2)):
    """Frames, and by frame the box of a textured rectangle that crosses them."""
    step = np.eye(3) if step is None else step
    margin = 100
    scene, patch = texture(size[0] + 2 * margin, size[1] + 2 * margin), texture(*mover, seed=1)
    frames, boxes = [], {}
    for number in range(count):
        view = np.linalg.matrix_power(step, number) @ camera_step((-margin, -margin))
        frame = cv2.warpPerspective(scene, view, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        left, top = np.array(start) + number * np.array(velocity)
        place = camera_step((left, top))[:2]
        frames.append(cv2.warpAffine(patch, place, size, frame, borderMode=cv2.BORDER_TRANSPARENT))
        boxes[number] = np.array([[left, top, left + mover[0], top + mover[1]]], float)
    return frames, boxes


def extract(frames, boxes=None, homographies=None, **settings):
    """All rows and points."""
    batches = list(track(frames, TrajectorySettings(**settings), boxes, homographies))
    rows = np.concatenate([np.empty((0, COLUMNS), np.float32)] + [batch.rows for batch in batches])
    return rows, np.concatenate([np.empty((0, 16, 2), np.float32)] + [batch.points for batch in batches])


def removed_motions(frames, boxes=None, **options):
    """For each frame pair, the homography that the tracker removes, or None."""
    settings = TrajectorySettings(**options)
    tracker = Tracker(Rescaling(*frames[0].shape[::-1], settings), settings, boxes or {}, None)
    return [tracker.follow(frame, number) for number, frame in enumerate(frames)][1:]


def corner_error(found, true, size=(160, 120)):
    corners = np.array([[[0, 0], [size[0], 0], [0, size[1]], size]], float)
    found = np.eye(3) if found is None else found
    return np.linalg.norm(
        cv2.perspectiveTransform(corners, found) - cv2.perspectiveTransform(corners, true), axis=2
    ).max()


def agreement(expected, rows, tolerance):
    """The share of expected tracks found within `tolerance` px, and each descriptor's median relative error."""
    place = slice(FRAME, SPREAD_Y + 1)
    distance = abs(expected[:, None, place] - rows[None, :, place]).max(axis=2)
    distance[abs(expected[:, None, SCALE] - rows[None, :, SCALE]) > 0.01] = np.inf
    found = distance.min(axis=1) < tolerance
    expected, rows = expected[found], rows[distance.argmin(axis=1)[found]]
    errors = {
        name: float(
            np.median(np.linalg.norm((rows - expected)[:, part], axis=1) / np.linalg.norm(expected[:, part], axis=1))
        )
        for name, part in {"header": slice(5, 10), **DESCRIPTORS}.items()
    }
    return found.mean(), errors
