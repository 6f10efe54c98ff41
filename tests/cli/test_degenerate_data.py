"""Each gives a sound result, or one line that names the cause."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from jsrda.methods import METHODS
from jsrda.video import open_video, write_video
from tests.experiment.samples import (
    entries,
    feature_arrays,
    feature_config,
    jsrda,
    predictions,
    refusal,
    rows,
    save,
    video_config,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NO_PSEUDO_LABEL = "a class that gets no pseudo-label"
STILL = [np.full((96, 96), 90, np.uint8)] * 20


def kept(arrays, mask):
    return {name: array[mask] for name, array in arrays.items()}


def numbered(arrays, first):
    return arrays | {"label": np.unique(arrays["label"], return_inverse=True)[1] + first}


def with_rows(arrays, where, values):
    arrays["features"][where] = values
    return arrays


CASES = {
    "all-zero columns": lambda a: with_rows(a, np.s_[:, ::2], 0),
    "an all-zero row": lambda a: with_rows(a, np.s_[:2], 0),
    "duplicate rows": lambda a: with_rows(a, np.s_[2:4], a["features"][:2]),
    "negative values": lambda a: a | {"features": a["features"] - 0.5},
    "labels from 0": lambda a: numbered(a, 0),
    "labels from 1": lambda a: numbered(a, 1),
    "a class of one take": lambda a: kept(a, (a["label"] != "class2") | (a["actor"] == "actor0")),
    "a class missing from the target": lambda a: kept(a, (a["label"] != "class2") | (a["view"] == "a")),
    "a class missing from the source": lambda a: kept(a, (a["label"] != "class2") | (a["view"] == "b")),
    NO_PSEUDO_LABEL: lambda a: with_rows(a, (a["label"] == "class2") & (a["view"] == "b"), a["features"][1:8:2] * 1.01),
    "fewer samples than atoms, neighbours and dimensions": lambda a: feature_arrays(2, 3, dimensions=300, spread=0.1),
}


@pytest.mark.parametrize("case", CASES)
def test_every_method_gives_a_sound_result(case):
    arrays = CASES[case](feature_arrays(spread=0.1))
    save(feature_config(arrays, methods=list(METHODS), protocols=["leave-one-actor-out", "unpaired"]))
    jsrda("train")
    found = rows(predictions())
    assert {row["method"] for row in found if row["protocol"] == "leave-one-actor-out"} == set(METHODS)
    assert {row["predicted"] for row in found} <= set(arrays["label"].astype(str))
    for method in ("bridge", "source-only", "rews"):
        if (method, case) != ("rews", NO_PSEUDO_LABEL):  # see the next test
            assert np.mean([row["label"] == row["predicted"] for row in found if row["method"] == method]) > 0.6


def test_rews_keeps_the_other_classes_apart_when_one_gets_no_pseudo_label():
    save(feature_config(CASES[NO_PSEUDO_LABEL](feature_arrays(spread=0.1)), methods=["rews"]))
    jsrda("train")
    assert all(row["predicted"] == row["label"] for row in rows(predictions()) if row["label"] != "class2")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda a: with_rows(a, np.s_[5, 2], np.nan), "NaN, infinite or too large values in 1 of its rows (5"),
        (lambda a: with_rows(a, np.s_[:], 1), "only copies of its test clips"),
        (lambda a: {name: a[name] for name in a if name != "actor"}, "the actors are unknown"),
        (lambda a: kept(a, a["label"] == "class0"), "too few takes"),
        (lambda a: kept(a, a["view"] == "a"), "no view 'b'"),
    ],
    ids=["nan", "all rows alike", "unknown actors", "one class", "one view"],
)
def test_hopeless_features_are_refused_with_the_cause(change, cause):
    save(feature_config(change(feature_arrays())))
    assert cause in refusal("run")


def test_unknown_actors_are_refused_before_extraction(studio):
    shutil.copytree(studio, "clips")
    shutil.copy(studio / "wave/wave_actor01_take1_a.avi", "clips/wave/other.avi")  # a name that tells no actor
    save({"dataset": {"root": "clips"}})
    assert "the actors are unknown" in refusal("run")
    assert not entries("trajectories")


def test_a_still_clip_counts_as_wrong_and_a_short_one_is_stretched(studio):
    shutil.copytree(studio, "clips")
    for name in ("wave/wave_actor01_take1_b.avi", "kick/kick_actor02_take1_a.avi"):
        write_video(f"clips/{name}", STILL)
    short = Path("clips/kick/kick_actor03_take1_b.avi")
    write_video(short, list(open_video(short).frames())[::3])
    save(video_config("clips"))
    assert "stretched" in jsrda("run").stdout
    still = [(row["method"], row["clip"]) for row in rows(predictions()) if row["predicted"] == "no-motion"]
    assert still == [(method, "wave/wave_actor01_take1_b.avi") for method in ("jsrda", "source-only")]
    assert {row["n"] for row in rows(Path("runs/jsrda/results.csv"))} == {"9"}


def test_a_dataset_without_any_motion_is_refused(studio):
    shutil.copytree(studio, "clips")
    for path in Path("clips").glob("*/*.avi"):
        write_video(path, STILL)
    save(video_config("clips"))
    assert "nothing in them moves" in refusal("run")
    assert "nothing in them moves" in refusal("fit", "--out", "model.h5")


def test_fewer_trajectories_than_words_or_gaussians(studio):
    few = {"llc": {"words": 500, "per_clip": 2}, "fisher": {"gaussians": 64, "per_clip": 2}}
    save(video_config(studio, methods=["jsrda", "bridge"], **few))
    jsrda("train")
    assert len(rows(predictions())) == 18
