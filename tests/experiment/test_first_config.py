"""What `init` makes of well-known names, and whether the folds that follow from it keep their promise."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
import yaml

from jsrda.datasets import DatasetSettings, load_dataset
from jsrda.protocols import SINGLE, ProtocolSettings, split
from tests.datasets.trees import touch
from tests.experiment.samples import jsrda, refusal, save

CLASSES = ("brush_hair", "run")


def started(name):
    """The config, what was printed, and the clips. A clip's source is a digit from 1 to 5."""
    touch(Path("data"), *(name.format(c=c, s=s, n=n) for c, s, n in product(CLASSES, range(1, 6), range(1, 4))))
    printed = jsrda("init", "data").stdout
    config = yaml.safe_load(Path("jsrda.yaml").read_text())
    return config, printed, load_dataset(DatasetSettings(**config["dataset"])).clips


@pytest.mark.parametrize(
    ("name", "protocols"),
    [
        ("{c}/v_{c}_g0{s}_c0{n}.avi", ["leave-one-actor-out", "random-split"]),
        ("{c}/v_{c}_0{s}/v_{c}_0{s}_0{n}.mpg", ["leave-one-actor-out", "random-split"]),
        ("{c}/person0{s}_{c}_d{n}_uncomp.avi", ["leave-one-actor-out"]),
        ("{c}/S001C001P00{s}R00{n}A001_rgb.avi", ["leave-one-actor-out"]),
        ("{c}/a1_s{s}_t{n}_color.avi", ["leave-one-actor-out"]),
        ("{c}/A_film_{s}_{c}_f_cm_np1_ri_med_{n}.avi", ["random-split"]),
        ("{c}/-abc_defgh{s}_0000{n}0_0000{n}9.mp4", ["random-split"]),
        ("{c}/day {s}-Scene-00{n}.mp4", ["random-split"]),
    ],
)
def test_a_source_stays_on_one_side(name, protocols):
    config, _, clips = started(name)
    assert config["protocols"] == protocols[:1]
    source = {name.format(c=c, s=s, n=n): (c, s) for c, s, n in product(CLASSES, range(1, 6), range(1, 4))}
    for protocol in protocols:
        folds = split(clips, SINGLE, protocol, ProtocolSettings()).folds
        assert len(folds) == 5
        for fold in folds:
            trained, tested = ({source[clip.name] for clip in side} for side in (fold.labelled, fold.queries))
            assert {c for c, _ in trained} == {c for c, _ in tested} == set(CLASSES)
            assert trained.isdisjoint(tested)
            if "v_{c}" not in name:  # UCF numbers its videos within each class
                assert {s for _, s in trained}.isdisjoint(s for _, s in tested)


def test_a_random_split_of_unknown_clips_comes_with_a_caution():
    config, printed, _ = started("{c}/{s}{n}.avi")
    assert config["protocols"] == ["random-split"]
    for text in (printed, Path("jsrda.yaml").read_text()):
        assert "random-split scores too high if training and test clips share a person or a source video" in text
        assert "leak-free" not in text.lower()


@pytest.mark.parametrize("name", ["{c}/clip{n}.npy", "{c}/{w}.npy", "train/{c}/{n}.npy", "cam{n}/{c}/{w}1.npy"])
def test_per_clip_features_are_refused_by_every_command(name):
    for c, (n, w), extra in product(CLASSES, enumerate("xyz"), ("", "b")):
        path = Path("data", name.format(c=c, n=n, w=w + extra))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.ones((20, 480)))
    save({"dataset": {"root": "data"}}, "mine.yaml")
    for command in (["init", "data"], ["check", "--config", "mine.yaml"], ["run", "--config", "mine.yaml"]):
        line = refusal(*command)
        assert ".npy: an array of shape (20, 480) looks like a clip's features" in line
        assert "numpy.savez" in line
