import json
from pathlib import Path

import numpy as np
import pytest

import jsrda as package
from jsrda.records import NO_MOTION
from tests.experiment.samples import computed, jsrda, rows, save
from tests.skeleton.people import ACTIONS, acted, in_pixels, saved, with_column

CONFIG = {"dataset": {"layout": "manifest", "root": "clips.csv"}, "methods": ["bridge"], "series": {"kernels": 300}}


def accuracy(study):
    return np.mean([each.predicted == each.label for each in study.outcomes[0].predictions])


def estimated(action, seed, frames=30):
    return with_column(in_pixels(acted(action, seed, frames, "coco")))


@pytest.fixture
def clips():
    lines = ["path,label,actor"]
    for seed in range(18):
        action = ACTIONS[seed % 3]
        lines.append(f"{saved(estimated(action, seed, 20 + seed), f'clips/{seed}.npy')},{action},actor{seed // 6}")
    Path("clips.csv").write_text("\n".join(lines))
    save(CONFIG)


def test_run_leaves_out_unlike_files_and_reuses_its_work(clips):
    saved(acted(), "clips/0.npy")
    saved(np.zeros((9, 17, 3)), "clips/1.npy")
    first = jsrda("run", status=3)
    assert "0.npy: it has 20 joints (kinect1) in 3-D, but the dataset has 17 joints (coco) in 2-D" in first.output
    found = rows(Path("runs/jsrda/predictions.csv"))
    assert [row["predicted"] for row in found if row["predicted"] != row["label"]] == [NO_MOTION] and len(found) == 17
    assert computed(jsrda("run", status=3)) == {}


def test_a_saved_model_labels_files_folders_and_windows(clips):
    jsrda("fit", "--out", "model.h5")
    for action in ACTIONS:
        saved(estimated(action, 99), f"new/{action}.npy")
    assert [row["label"] for row in rows(jsrda("predict", "model.h5", "new").stdout)] == sorted(ACTIONS)

    saved(np.concatenate([estimated("kick", 50), np.zeros((30, 17, 3)), estimated("wave", 51)]), "long.npy")
    timeline = rows(jsrda("predict", "model.h5", "long.npy", "--window", "3s", "--step", 30, "--fps", 10).stdout)
    assert [(row["start"], row["label"]) for row in timeline] == [("0", "kick"), ("30", NO_MOTION), ("60", "wave")]

    fitted, loaded = package.fit(CONFIG, jobs=1), package.Model.load("model.h5")
    assert fitted.predict("new") == loaded.predict("new")
    with pytest.raises(package.InputError, match="kinect1"):
        loaded.predict(saved(acted()))


def test_skeletons_fuse_with_arrays():
    """Neither source alone tells all six classes apart."""
    random, lines = np.random.default_rng(0), ["path,label,actor"]
    for seed in range(36):
        action, loud = ACTIONS[seed % 3], seed // 3 % 2
        saved(acted(action, seed), f"clips/{seed}.skeleton.npy")
        saved(random.normal(3 * loud, 1, (40, 6)), f"clips/{seed}.arrays.npy")
        lines.append(f"clips/{seed}.skeleton.npy,{action}{loud},actor{seed // 12}")
    Path("clips.csv").write_text("\n".join(lines))
    alone = [accuracy(package.run(CONFIG | {"features": [name]}, jobs=1)) for name in ("skeleton", "arrays")]
    fused = CONFIG | {"features": ["skeleton", "arrays"]}
    assert max(alone) < 0.75 and accuracy(package.run(fused, jobs=1)) > 0.9
    package.fit(fused, jobs=1).save("model.h5")
    labels = [row["label"] for row in rows(jsrda("predict", "model.h5", "clips").stdout)]
    assert labels == [line.split(",")[1] for line in lines[1:]]


@pytest.mark.parametrize(("shuffled", "low", "high"), [(False, 0.8, 1), (True, 0, 0.25)])
def test_northwestern_ucla_across_cameras(real_data, shuffled, low, high):
    """One take of each action and person."""
    with np.load(real_data / "nucla-skeletons" / "skeletons.npz") as sequences:
        names = [name for name in sequences if "_e01_" in name]
        Path("all_sqe").mkdir()
        random = np.random.default_rng(0)
        for view in ("v01", "v02", "v03"):
            own = [name for name in names if name.endswith(view)]
            for name, content in zip(own, random.permutation(own) if shuffled else own, strict=True):
                Path("all_sqe", f"{name}.json").write_text(json.dumps({"skeletons": sequences[content].tolist()}))
    settings = {"methods": ["bridge"], "protocols": ["unpaired"], "series.kernels": 1000}
    assert low <= accuracy(package.run("numa-skeletons.yaml", data="all_sqe", settings=settings, jobs=1)) <= high
