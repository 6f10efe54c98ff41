"""What `init` makes of well-known names, and whether the folds that follow from it keep their promise."""

from itertools import product
from pathlib import Path

import pytest
import yaml

from jsrda.config.files import load_config
from jsrda.datasets import DatasetSettings, load_dataset
from jsrda.protocols import SINGLE, ProtocolSettings, expand_tasks, split
from tests.datasets.downloads import DOWNLOADS
from tests.datasets.trees import log_text, touch, write
from tests.datasets.trees import save as save_array
from tests.experiment.samples import jsrda, refusal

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


def initialised(folder="data"):
    """The layout, features and first protocol that a run would get. Every task can run."""
    jsrda("init", folder)
    settings = load_config("jsrda.yaml").settings
    clips = load_dataset(settings.dataset, settings.features).clips
    tasks = expand_tasks(settings.tasks, sorted({clip.view for clip in clips}))
    assert [split(clips, task, settings.protocols[0], settings).skipped for task in tasks] == [None] * len(tasks)
    return settings.dataset.layout, *settings.features, settings.protocols[0]


@pytest.mark.parametrize(
    ("shape", "source"), [((20, 480), "arrays"), ((30, 17, 3), "skeleton"), ((20, 8, 8), "heat"), (None, "heat")]
)
@pytest.mark.parametrize("name", ["{c}/clip{n}", "{c}/{w}", "all/{c}/{n}"])
def test_folders_of_arrays_and_logs(name, shape, source):
    for c, (n, w) in product(CLASSES, enumerate("uvwxyz")):
        stem = name.format(c=c, n=n, w=w)
        save_array(Path("data"), f"{stem}.npy", shape) if shape else write(Path("data"), f"{stem}.csv", log_text())
    assert initialised() == ("folders", source, "random-split")


def test_arrays_that_could_be_frames_are_not_guessed():
    for c, n in product(CLASSES, range(3)):
        save_array(Path("data"), f"{c}/{n}.npy", (40, 50))
    assert "could be one frame or a whole clip's features" in refusal("init", "data")


def test_companions_are_offered_and_not_chosen():
    touch(Path("data"), *(f"{c}/{n}.{end}" for c in CLASSES for n in range(6) for end in ("avi", "skeleton.npy")))
    assert initialised() == ("folders", "trajectories", "random-split")
    assert "To fuse those, add skeleton." in Path("jsrda.yaml").read_text()


@pytest.mark.parametrize(("sides", "protocol"), [(("Train", "Test"), "fixed-split"), ("12", "leave-one-actor-out")])
def test_a_manifests_own_split_comes_first(sides, protocol):
    rows = (f"{c}{n}.avi,{c},p{n},{sides[n > 3]}\n" for c in CLASSES for n in range(6))
    write(Path("data"), "m.csv", "path,label,actor,split\n" + "".join(rows))
    assert initialised() == ("manifest", "trajectories", protocol)


@pytest.mark.parametrize("parent", [False, True])
@pytest.mark.parametrize(
    ("layout", "source", "protocol"),
    [
        ("fir", "heat", "leave-one-actor-out"),
        ("numa-skeletons", "skeleton", "unpaired"),
        *((layout, "trajectories", "fixed-split") for layout in ("jhmdb", "hmdb51", "ucf101", "ntu")),
    ],
)
def test_public_datasets_are_recognised_and_download_no_weights(layout, source, protocol, parent):
    DOWNLOADS[layout](Path("data/unpacked"))
    assert initialised("data" if parent else "data/unpacked") == (layout, source, protocol)
