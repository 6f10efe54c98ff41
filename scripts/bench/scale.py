"""Runs of the real datasets' size, on synthetic data: time, memory and disk by stage."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from jsrda.store.cache import REVISIONS, Cache
from jsrda.studio import StudioSettings, film_take, studio_takes
from jsrda.trajectories.columns import COLUMNS
from jsrda.video import open_video, write_video
from scripts.bench.commands import run_command
from scripts.bench.extraction import yardstick
from scripts.bench.measure import cost

PUBLISHED = ("--set", "protocols=leave-one-class-out")


@contextmanager
def _scratch(title: str) -> Iterator[Path]:
    print(f"\n{title}\n\n| Command | Wall, s | CPU, s | Largest process, MB | Cache after it, MB | Stages |")
    print("|---" * 6 + "|")
    with TemporaryDirectory() as folder:
        yield Path(folder)


def _megabytes(folder: Path) -> dict[str, float]:
    cache = Cache(folder / ".jsrda/cache")
    return {kind: sum(path.stat().st_size for path in cache.entries(kind)) / 1e6 for kind in REVISIONS}


def _step(name: str, folder: Path, *arguments: object) -> float:
    """Print a row, and return the CPU time."""
    usage = run_command(*arguments, folder=folder)
    stages = "; ".join(line for line in usage.log.splitlines() if " computed" in line and ": 0 computed" not in line)
    figures = (usage.wall_seconds, usage.cpu_seconds, usage.peak_megabytes, sum(_megabytes(folder).values()))
    print(f"| {name} | {' | '.join(f'{figure:,.0f}' for figure in figures)} | {stages} |", flush=True)
    return usage.cpu_seconds


def ixmas() -> None:
    """The preset of the paper's first table, with all its methods, protocols and tasks."""
    studio = "dataset.studio={actions: 11, actors: 10, takes: 3, width: 390, height: 291, frames: 75}"
    arguments = ("--config", "table1.yaml", "--data", "synthetic", "--set", studio)
    with _scratch("IXMAS's size: 1,650 clips of 390×291") as folder:
        run_command("check", *arguments, folder=folder)  # films, which is not part of the cost
        spent = sum(_step(command, folder, command, *arguments) for command in ("extract", "train", "eval"))

        cache = Cache(folder / ".jsrda/cache")
        clips = [cache.load("trajectories", path.stem) for path in cache.entries("trajectories")]
        pairs, count = sum(clip["frames"] - 1 for clip in clips), sum(clip["count"] for clip in clips)
        sample = [[*open_video(path).frames()] for path in sorted(folder.rglob("*.avi"))[::137]]
        cv2.setNumThreads(1)
        sampled = sum(cost(partial(yardstick, frames), repeats=1).seconds for frames in sample)
        whole = sampled * pairs / sum(len(frames) - 1 for frames in sample)
        print(f"\nThe yardstick of {pairs:,} frame pairs, from {len(sample)} clips, is {whole:,.0f} s.")
        print(f"All of the above took {spent:,.0f} s of CPU: {spent / whole:.2f} yardsticks.")
        sizes, plain = _megabytes(folder), count * COLUMNS * 4 / 1e6
        print(f"Cache, MB: {', '.join(f'{kind} {size:,.0f}' for kind, size in sizes.items())}.")
        print(f"That is {sum(sizes.values()) / plain:.0%} of {count:,} trajectories in float32 ({plain:,.0f} MB).")


def wvu() -> None:
    """JSRDA under the published protocol, with the noise control, on all 56 pairs of views."""
    views, classes, takes, words = 8, 12, 780, 2000
    rng = np.random.default_rng(0)
    labels = np.arange(takes) % classes
    performances = rng.normal(size=(classes, 40))[labels] + rng.normal(size=(takes, 40))
    clips = np.maximum(
        performances @ rng.normal(size=(views, 40, words)) + 5 * rng.normal(size=(views, takes, words)), 0
    )
    with _scratch("WVU's size: 8 views × 780 takes of 2,000 imported values") as folder:
        np.savez(
            folder / "wvu.npz",
            features=(clips / np.linalg.norm(clips, axis=2, keepdims=True)).reshape(-1, words).astype(np.float32),
            label=np.tile(labels, views),
            view=np.repeat([f"cam{view}" for view in range(views)], takes),
            take=np.tile(np.arange(takes), views),
        )
        dataset = ("--data", "wvu.npz", "--set", "dataset={layout: features, pattern: null}")
        _step("table5", folder, "run", "--config", "table5.yaml", *dataset, *PUBLISHED, "--set", "methods=jsrda")


def recording() -> None:
    """Extraction's memory for one minute and for ten."""
    settings = StudioSettings(views=("cam0",), actions=6, actors=1, takes=1, width=640, height=480, frames=75)
    with _scratch("One recording of 640×480 at 25 frames a second") as folder:
        frames: list[np.ndarray] = []
        for take in studio_takes(settings):
            film_take(settings, take, folder)
            frames += open_video(folder / take.path("cam0")).frames()
        for minutes in (1, 10):
            write_video(folder / "long.avi", islice(cycle(frames + frames[::-1]), minutes * 60 * 25))
            _step(f"extract, {minutes} min", folder, "extract", "long.avi", "--out", "long.h5")
