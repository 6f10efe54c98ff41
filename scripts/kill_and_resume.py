"""Kill one run again and again, and compare its final predictions with an undisturbed run's.

    python -m scripts.kill_and_resume [--kills 20] [--jobs 2] [--seed 0]

Each kill comes a random time after the cache has grown by a random number of files, so that the kills spread over
filming, extraction, encoding and training on any machine. They hit the parent alone and its whole group in turn.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

CONFIG = """
dataset:
  layout: synthetic
  studio: {views: [a, b, c], actions: 4, actors: 4, takes: 2, width: 96, height: 96, frames: 24}
methods: [bridge, jsrda, source-only]
protocols: [leave-one-actor-out, leave-one-class-out]
llc: {words: 30}
fisher: {gaussians: 4}
"""
STAGES = ("studio", "trajectories", "vectors", "predictions")


def start(folder: Path, jobs: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-c", "from jsrda.cli.main import main; main()", "run", "--jobs", str(jobs)]
    with (folder / "log.txt").open("wb") as log:
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)


def finished_files(folder: Path) -> Counter[str]:
    cache = folder / ".jsrda/cache"
    return Counter({stage: sum(1 for _ in (cache / stage).rglob("[!.]*.*")) for stage in STAGES})


def run_to_the_end(folder: Path, jobs: int) -> bytes:
    if start(folder, jobs).wait():
        sys.exit((folder / "log.txt").read_text())
    return (folder / "runs/jsrda/predictions.csv").read_bytes()


def kill_repeatedly(folder: Path, totals: Counter[str], kills: int, jobs: int, chance: random.Random) -> None:
    for kill in range(kills):
        stage = STAGES[kill * len(STAGES) // kills]
        done = finished_files(folder)[stage]
        goal = done + chance.randint(1, max(1, totals[stage] * len(STAGES) // (2 * kills)))
        process = start(folder, jobs)
        while process.poll() is None and finished_files(folder)[stage] < goal:
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.01))
        if process.poll() is not None:
            sys.exit(f"the run ended before kill {kill + 1}:\n{(folder / 'log.txt').read_text()}")
        (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.wait()
        counts = finished_files(folder)
        print(f"kill {kill + 1:2}:", ", ".join(f"{name} {counts[name]}/{totals[name]}" for name in STAGES), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("kills", 20), ("jobs", 2), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        calm, troubled = Path(temporary, "calm"), Path(temporary, "troubled")
        for folder in (calm, troubled):
            folder.mkdir()
            (folder / "jsrda.yaml").write_text(CONFIG)
        expected = run_to_the_end(calm, options.jobs)
        kill_repeatedly(troubled, finished_files(calm), options.kills, options.jobs, random.Random(options.seed))
        if run_to_the_end(troubled, options.jobs) != expected:
            sys.exit("The predictions differ.")
    print(f"After {options.kills} kills, all {len(expected.splitlines()) - 1:,} predictions are identical.")


if __name__ == "__main__":
    main()
