"""Fitting and experiments with an empty cache, on a dataset and on ten times as much: by command, Python and make."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np
import yaml

import jsrda
from scripts.bench.commands import run_command
from scripts.bench.measure import cpu_seconds

SHARES = (10, 1)  # every tenth clip, then all
PROJECT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Work:
    name: str
    command: str  # fit or run
    configs: list[dict[str, Any]]  # the small one and the large one


def _videos(subset: Path, folder: Path, every: int) -> dict[str, Any]:
    (root := folder / f"videos-{every}").mkdir(exist_ok=True)
    for path in sorted(subset.iterdir(), key=lambda path: path.name.split("_")[1])[::every]:
        (root / path.name).symlink_to(path)
    return {"layout": "ixmas", "root": str(root)}


def _joints(packed: Path, folder: Path, every: int) -> dict[str, Any]:
    root = folder / f"joints-{every}"
    with np.load(packed) as file:
        for name in sorted(file.files)[::every]:
            (root / name[:3]).mkdir(parents=True, exist_ok=True)
            np.save(root / name[:3] / name, np.nan_to_num(file[name]))
    return {"layout": "folders", "root": str(root)}


def _vectors(folder: Path, count: int) -> dict[str, Any]:
    random, labels = np.random.default_rng(0), np.arange(count) % 20
    vectors = (0.2 * random.normal(size=(20, 512))[labels] + random.normal(size=(count, 512))).astype(np.float32)
    np.savez(path := folder / f"{count}.npz", features=vectors, label=labels, actor=np.arange(count) * 5 // count)
    return {"layout": "features", "root": str(path)}


def _works(data: Path, fir: Path, folder: Path) -> Iterator[Work]:
    def work(name: str, command: str, datasets: list[dict[str, Any]], **settings: Any) -> Work:
        common = {"tasks": ["single"], "methods": ["bridge"], **settings}
        return Work(name, command, [common | {"dataset": dataset} for dataset in datasets])

    videos = [_videos(data / "ixmas-subset", folder, every) for every in SHARES]
    yield work("`fit` on trajectories: 36, 360 clips", "fit", videos)
    if find_spec("transformers"):
        fewer = [_videos(data / "ixmas-subset", folder, 5 * every) for every in SHARES]
        yield work("`fit` on `network`: 8, 72 clips", "fit", fewer, features=["network"])
    joints = [_joints(data / "nucla-skeletons/skeletons.npz", folder, every) for every in SHARES]
    for source in "skeleton", "arrays":
        yield work(f"`fit` on `{source}`: 139, 1,389 sequences", "fit", joints, features=[source])
    logs: list[dict[str, Any]] = [{"root": str(fir), "actors": ["human1"]}, {"root": str(fir)}]
    yield work("`fit` on `heat`: 1 of FIR's people, all 9", "fit", logs, extends="fir7.yaml")
    yield work("The same with `--events`", "fit", logs, extends="fir-events.yaml")
    vectors = [_vectors(folder, count) for count in (2000, 20_000)]
    yield work("`fit` on 2,000, 20,000 vectors", "fit", vectors)
    own = {"methods": ["sklearn.linear_model:RidgeClassifier"], "protocols": ["leave-one-actor-out"]}
    yield work("`run` on them with a user's classifier", "run", vectors, **own)


def _row(work: Work, folder: Path) -> str:
    def command(config: dict[str, Any]) -> Any:
        place = Path(mkdtemp(dir=folder))
        (place / "jsrda.yaml").write_text(yaml.safe_dump(config))
        return run_command(work.command, "--out", "made.h5" if is_fit else "made", "--jobs", 1, folder=place)

    def call(config: dict[str, Any]) -> None:
        place = Path(mkdtemp(dir=folder))
        if is_fit:
            jsrda.fit(config, cache=place, jobs=1).save(place / "made.h5")
        else:
            jsrda.run(config, cache=place, out=place / "made", jobs=1)

    is_fit = work.command == "fit"
    call(work.configs[0])  # compiles and imports
    commands = [*map(command, work.configs)]
    cells = (
        (f"{usage.cpu_seconds:.1f}" for usage in commands),
        (f"{cpu_seconds(partial(call, config)):.1f}" for config in work.configs),
        (f"{usage.peak_megabytes:,.0f}" for usage in commands),
    )
    return f"| {work.name} | {' | '.join(map(', '.join, cells))} |"


def _by_make(fir: Path, folder: Path) -> str:
    """The targets differ only in their preset, so one stands for all."""
    words = ["--jobs", "1", "--cache"]
    direct = run_command("run", "--config", "fir7.yaml", "--data", fir, *words, "direct", folder=folder)
    variables = f"DATA={fir}", f"OUT={folder / 'make'}", f"ARGS={' '.join(words)} {folder / 'make/cache'}"
    made = run_command("fir7", *variables, folder=PROJECT, program="make")
    return f"`make fir7` takes {made.cpu_seconds:.1f} s of CPU, and its command {direct.cpu_seconds:.1f} s."


def learning() -> None:
    """Needs FIR, the folder of Nagoya's recordings, besides JSRDA_TEST_DATA."""
    data, fir = (Path(os.environ[name]).resolve() for name in ("JSRDA_TEST_DATA", "FIR"))
    print("\n| Work | Command, CPU s | Python, CPU s | Command's peak, MB |\n" + "|---" * 4 + "|")
    with TemporaryDirectory() as name:
        for work in _works(data, fir, folder := Path(name)):
            print(_row(work, folder), flush=True)
        print(f"\n{_by_make(fir, folder)}")
