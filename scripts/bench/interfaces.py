"""Whole jobs on the IXMAS subset: two workers beside one, and predicting a clip beside extracting it."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import jsrda
from scripts.bench.commands import run_command
from scripts.bench.measure import Comparison, Cost, cost


def run() -> Iterator[Comparison]:
    data = Path(os.environ["JSRDA_TEST_DATA"]).resolve()
    with TemporaryDirectory() as scratch:
        yield two_jobs(data / "ixmas-subset", Path(scratch))
        yield from predicting(data, Path(scratch))


def two_jobs(subset: Path, folder: Path) -> Comparison:
    arguments = ["train", "--config", "table1.yaml", "--data", subset, "--set", "tasks=cam2->cam3,cam3->cam2"]
    jsrda.extract(next(subset.iterdir()))  # leaves the kernels compiled
    costs = []
    for jobs in (2, 1):
        shutil.rmtree(folder / ".jsrda", ignore_errors=True)
        usage = run_command(*arguments, "--jobs", jobs, folder=folder)
        costs.append(Cost(usage.wall_seconds, usage.peak_megabytes))
    note = "wall time with start-up; memory of the largest process"
    return Comparison("`train --jobs 2`: table1, cam2↔cam3, from video", "`--jobs 1`", costs[0], costs[1], note)


def predicting(data: Path, folder: Path) -> Iterator[Comparison]:
    subset = data / "ixmas-subset"
    groups = {"20 IXMAS clips": sorted(subset.iterdir())[::18], "vtest320": [data / "timing/vtest320.avi"]}
    for method in ("bridge", "jsrda", "rews"):
        model = jsrda.fit("ixmas", task="cam2->cam3", method=method, data=subset, cache=folder / ".jsrda/cache")
        for name, clips in groups.items():
            extracting = cost(partial(_extract, clips), repeats=5)
            ours = cost(partial(model.predict, clips), repeats=5)
            note = f"{ours.seconds / extracting.seconds:.2f} extractions"
            yield Comparison(f"`predict` with {method}: {name}", "`jsrda.extract`", ours, extracting, note)


def _extract(clips: list[Path]) -> None:
    for clip in clips:
        jsrda.extract(clip)
