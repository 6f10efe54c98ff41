"""Tiny datasets, and the command line run in this process or in its own."""

import csv
import io
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from jsrda.cli.main import main

from jsrda.studio import StudioSettings, film_take, studio_takes, write_manifest

REPOSITORY = Path(__file__).parents[2]
COMMAND = [sys.executable, "-c", "from jsrda.cli.main import main; main(prog_name='jsrda')"]
STUDIO = {"views": ["a", "b"], "overhead": False, "actions": 3, "actors": 3, "takes": 1}
STUDIO |= {"width": 96, "height": 96, "frames": 24}
SMALL = {"llc": {"words": 30}, "fisher": {"gaussians": 4}, "picture": False}


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """18 clips and their manifest. Tests that change them work on a copy."""
    folder = tmp_path_factory.getbasetemp() / "studio"
    settings = StudioSettings(**STUDIO)
    write_manifest(settings, folder)
    for take in studio_takes(settings):
        film_take(settings, take, folder)
    return folder


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def video_config(root, **changes):
    dataset = {"layout": "manifest", "root": str(root), "name": "studio"}
    return {"dataset": dataset, "methods": ["jsrda", "source-only"], "tasks": ["a->b"], **SMALL, **changes}


def feature_arrays(classes=3, actors=4, takes=1, dimensions=20, spread=0.3):
    rng = np.random.default_rng(0)
    centres = rng.random((classes, dimensions))
    label, actor, repeat, view = np.indices((classes, actors, takes, 2)).reshape(4, -1)
    return {
        "features": np.abs(centres[label] + spread * rng.standard_normal((len(label), dimensions))),
        "label": np.array([f"class{number}" for number in label]),
        "actor": np.array([f"actor{number}" for number in actor]),
        "view": np.array(["a", "b"])[view],
        "take": (label * actors + actor) * takes + repeat,
    }


def feature_config(arrays=None, **changes):
    np.savez("vectors.npz", **(arrays or feature_arrays()))
    dataset = {"layout": "features", "root": "vectors.npz"}
    return {"dataset": dataset, "methods": ["jsrda", "source-only"], "tasks": ["a->b"], **changes}


def save(config, path="jsrda.yaml"):
    Path(path).write_text(yaml.safe_dump(config, sort_keys=False))


def jsrda(*words, status=0):
    """A traceback fails the test."""
    words = [str(word) for word in words]
    if words[0] not in ("init", "show", "cache") and "--jobs" not in words:
        words += ["--jobs", "1"]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def refusal(*words):
    """The one line that a refused command ends with."""
    lines = jsrda(*words, status=1).stderr.strip().splitlines()
    assert lines[-1].startswith("Error: "), lines
    return lines[-1]


def start(*words, prelude="", **options):
    """In a process group of its own, like a job of a shell."""
    # If the tests run in the background, their children inherit a SIGINT that is ignored.
    foreground = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [*COMMAND[:-1], f"{foreground}\n{prelude}\n{COMMAND[-1]}", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def ended(process, status=0):
    out, errors = process.communicate(timeout=120)
    assert process.returncode == status, errors
    assert "Traceback" not in errors and "Exception" not in errors, errors
    return out, errors


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def computed(result):
    """Jobs by stage, from the log; stages that computed nothing are left out."""
    counts = {}
    for stage, count in re.findall(r"^(\w+): ([1-9]\d*) computed", result.stderr, re.MULTILINE):
        counts[stage] = counts.get(stage, 0) + int(count)
    return counts


def rows(source):
    return list(csv.DictReader(io.StringIO(source if isinstance(source, str) else source.read_text())))


def predictions(out="runs/jsrda"):
    return Path(out, "predictions.csv").read_text()


def entries(kind, cache=".jsrda/cache"):
    return sorted(Path(cache, kind).glob("[0-9a-f]*.h5"))
