"""Every table of the papers has a target, which reaches its preset and its data."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from jsrda.config.files import PRESETS, load_config
from jsrda.protocols import expand_tasks
from tests.experiment.samples import REPOSITORY, refusal

TARGETS = dict.fromkeys(["table1", "table2", "table8", "figure4"], "ixmas")
TARGETS |= dict.fromkeys(["table3", "table4", "figure6"], "numa") | dict.fromkeys(["table5", "figure8"], "wvu")
TARGETS |= dict.fromkeys(["table6", "table7", "excerpts"], "muhavi") | {"infar": "infar"}


@pytest.fixture
def make():
    """Runs the Makefile with a jsrda that prints its arguments, and returns those of each call."""
    if not shutil.which("make"):
        pytest.skip("needs make")
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, name)
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/jsrda").write_text('#!/bin/sh\nprintf "%s|" "$@"; echo\n')
    Path(".venv/bin/jsrda").chmod(0o755)
    for name in ("bin/python", ".installed", ".installed-network"):
        Path(".venv", name).touch()

    def run(*words):
        done = subprocess.run(["make", "-s", *words], env={"PATH": os.environ["PATH"]}, capture_output=True, check=True)
        return [line.split("|")[:-1] for line in done.stdout.decode().splitlines()]

    return run


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_is_wired(make, target):
    dataset = TARGETS[target]
    ((*words, out),) = make(target)
    assert (words[0], words[3:], out) == ("run", ["--data", f"data/{dataset}", "--out"], f"runs/{target}")
    assert load_config(words[2]).settings.dataset.layout == dataset
    message = refusal(*words, out)
    assert "download" in message and str(Path(f"data/{dataset}")) in message
    assert make(target, "DATA=my data/it's here", "OUT=my runs")[0][4:] == [
        "my data/it's here",
        "--out",
        f"my runs/{target}",
    ]

    stand_in = load_config(words[2], make(target, "DATA=synthetic")[0][4]).settings
    assert stand_in.dataset.name == f"synthetic-{dataset}"
    assert expand_tasks(stand_in.tasks, stand_in.dataset.studio.views)


@pytest.mark.parametrize("target", ["fir", "fir7", "fir-rews", "fir-events", "jhmdb", "numa-skeletons", "ixmas-subset"])
def test_a_whole_dataset_is_wired(make, target):
    dataset = "fir" if target.startswith("fir") else target
    ((*words, out),) = make(target)
    assert (words[2:5], out) == ([f"{target}.yaml", "--data", f"data/{dataset}"], f"runs/{target}")
    assert "download" in refusal(*words, out)


def test_tables_runs_every_target_on_its_own_dataset(make):
    calls = make("tables", "DATA=all data")
    assert {call[6]: call[4] for call in calls} == {f"runs/{t}": f"all data/{name}" for t, name in TARGETS.items()}


def test_the_other_targets(make):
    assert make("demo") == [["demo", "--out", "runs/demo"]]
    assert make("-n", "test", "lint", "bench")


@pytest.mark.parametrize("preset", sorted(path.name for path in PRESETS.glob("*.yaml")))
def test_a_preset_and_its_resolved_config_mean_the_same(preset):
    def meaning(config):
        points = [point for grid in config.grids for _, point in grid.points]
        return [(c.settings.model_dump(), [recipe.resolved() for recipe in c.recipes]) for c in (config, *points)]

    config = load_config(preset)
    Path("resolved.yaml").write_text(config.resolved(), encoding="utf-8")
    assert meaning(load_config("resolved.yaml")) == meaning(config)
