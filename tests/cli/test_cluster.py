"""A real Dask scheduler and two worker processes, on loopback."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.experiment.samples import ended, entries, jsrda, predictions, save, start, video_config, wait_for

distributed = pytest.importorskip("distributed")

# This worker stops inside its first clip, so that it is killed with a job in hand.
STALL = """
import time
from pathlib import Path
from jsrda.features.trajectories import cached as store
pack = store.pack
def stalling(rows):
    if Path('stall').exists():
        Path('stalled').touch()
        time.sleep(600)
    return pack(rows)
store.pack = stalling
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster():
    processes = []

    def launch(program, *words, prelude=""):
        code = f"{prelude}\nfrom distributed.cli.{program} import main; main()"
        processes.append(subprocess.Popen([sys.executable, "-c", code, *LOOPBACK, *words]))

    try:
        launch("dask_scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        wait_for(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
        address = json.loads(Path("scheduler.json").read_text())["address"]
        for prelude in (STALL, ""):
            launch(
                "dask_worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", "work", prelude=prelude
            )
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_predicts_like_a_local_run_also_when_a_worker_is_killed(studio, cluster):
    address, (_, stalling, _) = cluster
    save(video_config(studio, methods=["bridge", "jsrda"], noise_control=True))
    jsrda("train", "--cache", "local", "--out", "local")
    jsrda("train", "--scheduler", address)
    assert predictions() == predictions("local")

    shutil.rmtree(".jsrda")
    Path("stall").touch()
    run = start("train", "--scheduler", address, "--out", "killed")
    wait_for(lambda: Path("stalled").exists() or run.poll() is not None)
    assert len(entries("trajectories")) < 18
    stalling.kill()
    ended(run)
    assert predictions("killed") == predictions("local")


def test_a_run_whose_scheduler_dies_says_so(studio, cluster):
    address, (scheduler, _, _) = cluster
    save(video_config(studio))
    Path("stall").touch()
    run = start("train", "--scheduler", address)
    wait_for(lambda: Path("stalled").exists() or run.poll() is not None)
    scheduler.kill()
    assert "the scheduler went away" in ended(run, 1)[1]
