"""What is computed again, and what gives the same result."""

import shutil
from pathlib import Path

import pytest

import jsrda as api
from tests.experiment.samples import computed, feature_config, jsrda, predictions, rows, save, video_config


@pytest.fixture
def trained(studio):
    save(video_config(studio))
    assert computed(jsrda("train")) == {"extract": 18, "encode": 6, "train": 6}


def test_a_change_recomputes_only_what_depends_on_it(trained):
    for change, work in {
        "title=again": {},
        "jsrda.beta=0.5": {"train": 3},
        "methods=[jsrda,no-da]": {"train": 3},
        "methods.source-only.llc.words=20": {"encode": 3, "train": 3},
        "fisher.gaussians=2": {},
        "noise_control=true": {"train": 6},
        "seed=1": {"encode": 6, "train": 6},
        "trajectories.camera=fixed": {"extract": 18, "encode": 6, "train": 6},
    }.items():
        assert computed(jsrda("train", "--set", change)) == work, change


def test_two_jobs_and_python_give_the_same_as_one_job(studio):
    config = video_config(studio, methods=["bridge", "jsrda", "rews"])
    save(config)
    jsrda("run", "--jobs", 1)
    jsrda("train", "--jobs", 2, "--cache", "second", "--out", "two")
    api.run(config, cache="third", out="python", jobs=1)
    assert predictions() == predictions("two") == predictions("python")
    assert Path("python/results.csv").read_text() == Path("runs/jsrda/results.csv").read_text()


def test_renaming_and_reordering_the_files_changes_no_prediction(studio):
    options = {"protocols": ["random-split"], "noise_control": True, "random_split": {"repeats": 2}}
    save(video_config(studio, **options))
    jsrda("train")
    header, *lines = (studio / "manifest.csv").read_text().splitlines()
    Path("clips").mkdir()
    for number, line in enumerate(reversed(lines)):
        path, rest = line.split(",", 1)
        shutil.copy(studio / path, f"clips/{number}.avi")
        header += f"\n{number}.avi,{rest}"
    Path("clips/manifest.csv").write_text(header)
    assert computed(jsrda("train", "--data", "clips", "--out", "renamed")) == {}
    assert [row["predicted"] for row in rows(predictions("renamed"))] == [r["predicted"] for r in rows(predictions())]


def test_a_sweep_reuses_the_stages_that_it_does_not_touch(trained):
    assert computed(jsrda("sweep", "jsrda.beta=0.1,1,2")) == {"train": 3}
    table = rows(Path("runs/jsrda/sweep-jsrda.beta/sweeps.csv"))
    assert [(row["jsrda.beta"], row["method"]) for row in table] == [(beta, "jsrda") for beta in ("0.1", "1", "2")]
    assert [row["best"] for row in table].count("oracle") == 1
    assert Path("runs/jsrda/sweep-jsrda.beta/sweep-1.png").exists()
    assert computed(jsrda("sweep", "llc.words=30,10")) == {"encode": 6, "train": 6}


@pytest.mark.parametrize("sweeps", [[], [{"jsrda.beta": [0.1, 5]}, {"seed": [0, 1], "methods.0.noise": [0.1, 0.6]}]])
def test_the_resolved_config_runs_again_to_the_same_tables(sweeps):
    methods = ["jsrda", {"name": "jsrda", "beta": 3}, "no-da", "bridge"]
    save(feature_config(methods=methods, sweeps=sweeps, jsrda={"layers": 2}, seed=4))
    jsrda("run")
    assert computed(jsrda("run", "--config", "runs/jsrda/resolved-config.yaml", "--out", "again")) == {}
    for name in ["results.csv", "predictions.csv", *(["sweeps.csv"] if sweeps else [])]:
        assert Path("again", name).read_text() == Path("runs/jsrda", name).read_text()
