"""Draw Northwestern-UCLA's skeletons as 160x120 videos in the NUMA layout.

Usage: python scripts/render_numa.py SRC OUT

SRC is the download's folder all_sqe, or its parent. A sequence that repeats an earlier camera's is left out, as 95 of
camera 3's do. The drawing is fixed, so that figures measured on it stay comparable.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from jsrda.errors import InputError
from jsrda.parallel.scheduler import Scheduler

WIDTH, HEIGHT, FOCAL = 160, 120, 150
FPS = 25
SUBPIXEL_BITS = 4
JOINTS = 20
SEQUENCE_NAME = re.compile(r"a\d+_s\d+_e\d+_v\d+")  # action, subject, take, view
# Kinect joint, Kinect joint, radius in metres.
BONES = [
    (0, 1, 0.15), (1, 2, 0.16), (2, 3, 0.09),
    (2, 4, 0.06), (4, 5, 0.055), (5, 6, 0.045), (6, 7, 0.04),
    (2, 8, 0.06), (8, 9, 0.055), (9, 10, 0.045), (10, 11, 0.04),
    (0, 12, 0.08), (12, 13, 0.075), (13, 14, 0.055), (14, 15, 0.04),
    (0, 16, 0.08), (16, 17, 0.075), (17, 18, 0.055), (18, 19, 0.04),
]  # fmt: skip


def smooth(poses: np.ndarray) -> np.ndarray:
    """Double the frame rate (to at least 24 frames) and damp the sensor's jitter."""
    poses = poses.astype(float)
    poses[..., 2] = np.maximum(poses[..., 2], 0.5)
    if len(poses) > 1:
        times = np.linspace(0, len(poses) - 1, max(2 * len(poses) - 1, 24))
        before = np.minimum(times.astype(int), len(poses) - 2)
        share = (times - before)[:, None, None]
        poses = poses[before] * (1 - share) + poses[before + 1] * share
    return gaussian_filter1d(poses, 1.5, axis=0, mode="nearest")


def fixed_point(point: np.ndarray) -> tuple[int, ...]:
    return tuple((point * 2**SUBPIXEL_BITS).astype(int).tolist())


def draw(poses: np.ndarray, subject: int, view: int) -> Iterator[np.ndarray]:
    """Each subject has its own dotted clothes, each view its own backdrop."""
    rng = np.random.default_rng(subject)
    shades = rng.integers(60, 230, len(BONES))
    dots = [(rng.random(7), rng.uniform(-0.6, 0.6, 7), rng.integers(0, 255, 7)) for _ in BONES]
    speckle = np.random.default_rng(100 + view).integers(0, 120, (HEIGHT, WIDTH))
    backdrop = cv2.GaussianBlur(speckle.astype(np.uint8), (0, 0), 1.5)
    for pose in poses:
        joints = [WIDTH / 2, HEIGHT / 2] + FOCAL * pose[:, :2] * [1, -1] / pose[:, 2:]
        frame = backdrop.copy()
        for bone in np.argsort([-(pose[a, 2] + pose[b, 2]) for a, b, _ in BONES]):
            a, b, metres = BONES[bone]
            radius = FOCAL * metres / pose[a, 2]
            ends = fixed_point(joints[a]), fixed_point(joints[b])
            cv2.line(frame, *ends, int(shades[bone]), max(1, round(2 * radius)), cv2.LINE_AA, SUBPIXEL_BITS)
            along = joints[b] - joints[a]
            across = radius * np.array([-along[1], along[0]]) / (np.linalg.norm(along) + 1e-6)
            for u, v, shade in zip(*dots[bone], strict=True):
                centre = fixed_point(joints[a] + u * along + v * across)
                cv2.circle(frame, centre, 14, int(shade), -1, cv2.LINE_AA, SUBPIXEL_BITS)
        yield frame


def read_poses(path: Path) -> np.ndarray:
    """(frames, joints, xyz) in metres, in the sensor's single precision."""
    try:
        poses = np.array(json.loads(path.read_bytes())["skeletons"], np.float32)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not JSON with an array of numbers under 'skeletons' ({error})") from None
    if poses.shape[1:] != (JOINTS, 3) or not np.isfinite(poses).all():
        raise InputError(f"{path}: 'skeletons' must be finite and of shape (frames, {JOINTS}, 3); it is {poses.shape}")
    return poses


def read_sequences(source: Path) -> dict[str, np.ndarray]:
    """By name, camera 1's first."""
    paths = [path for below in ("*.json", "all_sqe/*.json") for path in source.glob(below)]
    paths = [path for path in paths if SEQUENCE_NAME.fullmatch(path.stem)]
    if not paths:
        raise InputError(f"{source}: no files such as all_sqe/a06_s01_e00_v03.json")
    paths.sort(key=lambda path: (path.stem.split("_")[-1], path.stem))
    return {path.stem: read_poses(path) for path in paths}


def copies_among(sequences: dict[str, np.ndarray]) -> set[str]:
    """The names of the sequences that equal an earlier one."""
    first: dict[bytes, str] = {}
    return {name for name, poses in sequences.items() if first.setdefault(poses.tobytes(), name) != name}


def video_path(out: Path, name: str) -> Path:
    action, subject, take, view = name.split("_")
    return out / "multiview_action_videos" / action / f"{view}_{subject}_{take}.avi"


def render(job: tuple[Path, str, np.ndarray]) -> None:
    out, name, poses = job
    _, subject, _, view = name.split("_")
    path = video_path(out, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, (WIDTH, HEIGHT), isColor=False)
    if not video.isOpened():
        raise InputError(f"{path}: cannot be written")
    for frame in draw(smooth(poses), int(subject[1:]), int(view[1:])):
        video.write(frame)
    video.release()


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def main(source: Path, out: Path) -> None:
    try:
        sequences = read_sequences(source)
        copies = copies_among(sequences)
        if stale := sorted(path for name in copies if (path := video_path(out, name)).exists()):
            raise InputError(f"{stale[0]}: shows a copy of another sequence; render into an empty folder")
        jobs = [(out.absolute(), name, poses) for name, poses in sequences.items() if name not in copies]
        Scheduler(progress=True).map("render", render, jobs)
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {len(jobs):,} videos to {out}, and left out {len(copies):,} copies of other sequences.")


if __name__ == "__main__":
    main()
