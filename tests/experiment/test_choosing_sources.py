"""Which sources a config and its files come to."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from jsrda.config.files import load_config
from jsrda.experiment.runner import Experiment
from tests.experiment.samples import jsrda, refusal, save
from tests.heat.rooms import write_dataset


def write_arrays(shape, kind):
    for number in range(8):
        Path("clips", "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        np.save(
            f"clips/{'ab'[number % 2]}/{number}.npy", np.random.default_rng(number).uniform(1, 200, shape).astype(kind)
        )


def features_after_init(*options):
    jsrda("init", "clips", *options)
    return yaml.safe_load(Path("jsrda.yaml").read_text())["features"]


@pytest.mark.parametrize(("shape", "kind"), [((30, 33, 4), "f4"), ((30, 17, 2), "u2"), ((1, 30, 17, 2), "f4")])
def test_pose_estimators_files_are_skeletons(shape, kind):
    write_arrays(shape, kind)
    assert features_after_init() == ["skeleton"]


def test_init_can_be_told_what_ambiguous_files_hold():
    write_arrays((32, 60), "f4")
    assert "--features arrays" in refusal("init", "clips")
    assert features_after_init("--features", "arrays") == ["arrays"]


@pytest.mark.parametrize(
    ("keys", "source"),
    [
        ({}, "heat"),
        ({"trajectories": {"camera": "auto"}}, "trajectories"),
        ({"methods": [{"name": "svm", "llc": {"words": 9}}]}, "trajectories"),
        ({"encoder": "llc", "features": "heat"}, "heat"),
    ],
)
def test_settings_for_trajectories_keep_them_on_small_footage(keys, source):
    assert Experiment(load_config(write_dataset(actors=1) | keys)).corpus().sources[0].name == source


def test_a_sweep_must_bear_on_the_source():
    save(write_dataset() | {"features": ["heat"]})
    assert "changes nothing for the features heat" in refusal("sweep", "fisher.gaussians=4,8")
    assert "features: heat" in jsrda("sweep", "series.kernels=4,8").stdout


def test_the_studio_has_no_skeletons():
    assert "the studio films only videos" in refusal("run", "--config", "numa-skeletons.yaml", "--data", "synthetic")
    assert not Path(".jsrda/cache/studio").exists()


def test_renamed_copies_of_tables_and_figures_are_kept_and_stale_ones_go():
    save(write_dataset() | {"methods": ["bridge", "svm"]})
    jsrda("run")
    written = [*Path("runs/jsrda").glob("tables/*"), *Path("runs/jsrda").glob("figures/*")]
    copies = [path.with_name(f"final-{path.name}") for path in written]
    for path, copy in zip(written, copies, strict=True):
        copy.write_bytes(path.read_bytes())
    jsrda("run", "--set", "protocols=random-split")
    assert {path.suffix for path in written} == {".tex", ".pdf"}
    assert all(path.exists() for path in copies) and not any(path.exists() for path in written)
