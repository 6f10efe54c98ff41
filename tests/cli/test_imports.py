"""Short commands leave the slow libraries alone."""

import subprocess
import sys

import numpy as np
import pytest

from tests.experiment.samples import feature_arrays, feature_config, jsrda, save, video_config
from tests.heat.rooms import recording, write_dataset, write_log

SLOW = {"sklearn", "pandas", "scipy.stats", "scipy.optimize", "scipy.sparse", "scipy.linalg", "scipy.ndimage", "numba"}
COMMAND = "from jsrda.cli.main import main; assert not main(standalone_mode=False)"


def imported(code, *words):
    """The second of two runs counts, since the first may compile kernels."""
    command = [sys.executable, "-c", f"{code}\nimport sys; print('', *sys.modules)", *map(str, words)]
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def slow_imports(*words):
    return imported(COMMAND, *words) & SLOW


def test_check_and_cache(studio):
    save(video_config(studio, methods=["bridge", "jsrda", "rews"]))
    assert slow_imports("check", "--jobs", 1) == set()
    assert imported(COMMAND, "cache") & {*SLOW, "cv2", "av", "pydantic"} == set()


@pytest.mark.parametrize(
    ("method", "needed"), [("bridge", {"numba"}), ("rews", {"numba"}), ("jsrda", {"numba", "scipy.linalg"})]
)
def test_predict_on_video(studio, method, needed):
    save(video_config(studio))
    jsrda("fit", "--method", method, "--out", "model.h5")
    clip = min(studio.rglob("*.avi"))
    assert slow_imports("predict", "model.h5", clip, "--all-scores") == needed
    assert imported(f"import jsrda; jsrda.Model.load('model.h5').predict({str(clip)!r})") & SLOW == needed


def test_predict_events_in_heat():
    save(write_dataset())
    jsrda("fit", "--events", "--out", "model.h5")
    write_log("new.csv", recording(99)[0])
    assert slow_imports("predict", "model.h5", "new.csv", "--events") <= {"numba", "scipy.ndimage", "scipy.linalg"}


def test_predict_on_vectors():
    save(feature_config(methods=["bridge"]))
    jsrda("fit", "--out", "model.h5")
    np.save("new.npy", feature_arrays()["features"])
    assert slow_imports("predict", "model.h5", "new.npy", "--jobs", 1) == set()


@pytest.mark.parametrize("module", ["experiment.fold_jobs", "experiment.event_jobs", "adapting.adaptation"])
def test_jobs_that_solve_equations_load_the_library_before_its_threads_are_limited(module):
    assert "scipy.linalg" in imported(f"import jsrda.{module}")
