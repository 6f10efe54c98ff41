"""Models on ready-made vectors, and what a model file holds."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest

import jsrda as api
from jsrda.methods import METHODS
from jsrda.store.registry import BY_CLASS
from tests.experiment.samples import feature_arrays, feature_config, jsrda, refusal, rows, save, video_config


def undeclared(value):
    """Fitted attributes that a model file would lose."""
    if type(value) not in BY_CLASS:
        return []
    fitted = {name: item for name, item in vars(value).items() if name.endswith("_") and name[0] != "_"}
    return [
        *(fitted.keys() - BY_CLASS[type(value)].state),
        *(name for item in fitted.values() for name in undeclared(item)),
    ]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_stored_whole(method):
    arrays = feature_arrays()
    fitted = api.fit(feature_config(arrays), method=method, jobs=1)
    fitted.save("model.h5")
    assert api.Model.load("model.h5").predict(arrays["features"]) == fitted.predict(arrays["features"])
    kind, preset = METHODS[method]
    labels = np.where(arrays["view"] == "a", arrays["label"], None)
    takes = np.where(arrays["actor"] == "actor0", -1, arrays["take"])
    assert undeclared(kind(**preset).fit(arrays["features"], labels, arrays["view"], takes, "b")) == []


def test_a_model_on_vectors_answers_as_its_estimator_does():
    arrays = feature_arrays(spread=0.5)
    save(feature_config(arrays, tasks=["single"], methods=["bridge"]))
    jsrda("fit", "--out", "model.h5")
    new = np.random.default_rng(1).random((7, 20), np.float32)
    labels, scores = api.Bridge().fit(arrays["features"].astype(np.float32), arrays["label"]).predict_with_score(new)
    np.save("new.npy", new)
    np.savez("new.npz", features=new)
    for name in ("new.npy", "new.npz"):
        found = rows(jsrda("predict", "model.h5", name, "--jobs", 2).stdout)
        assert [(row["clip"], row["label"]) for row in found] == [(f"{name}[{n}]", labels[n]) for n in range(7)]
        assert [float(row["score"]) for row in found] == pytest.approx(scores, abs=1e-3)
    model = api.Model.load("model.h5")
    assert [each.label for given in (new, new.tolist(), new[0]) for each in model.predict(given)] == [
        *labels,
        *labels,
        labels[0],
    ]

    np.save("narrow.npy", new[:, :5])
    np.save("holes.npy", new * np.nan)
    Path("a.mp4").write_text("video")
    assert "vectors of 20 values, and these have 5" in refusal("predict", "model.h5", "narrow.npy")
    assert "holes.npy: 'features' has NaN" in refusal("predict", "model.h5", "holes.npy")
    assert "a.mp4: this model was fitted on vectors" in refusal("predict", "model.h5", "a.mp4")
    assert all("no windows" in refusal("predict", "model.h5", "new.npy", "--window", span) for span in ("50", "2s"))


def test_a_model_file_names_its_parts_by_their_registered_names(studio):
    api.fit(video_config(studio), method="bridge", jobs=1).save("model.h5")
    with h5py.File("model.h5") as file:
        index, version = json.loads(file["index"][()].tobytes()), file.attrs["format_version"]
    names = [part["$object"] for part in (*index["sources"], *index["encoders"], index["method"])]
    assert (version, names) == (2, ["trajectories", "fisher", "bridge"])
    assert list(index["method"]["state"]) == ["classes_", "n_features_in_", "coefficients_", "intercepts_"]
