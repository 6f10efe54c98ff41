"""Nothing of a test clip reaches training, and the noise control shows where it does."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import jsrda
from jsrda.experiment.vectors import FoldEncoder
from jsrda.methods import METHODS
from jsrda.report import score
from tests.experiment.samples import feature_arrays, feature_config, video_config


def predicted(study, actor=None):
    found = {
        o.method: [(p.clip, p.predicted) for p in o.predictions if actor in (None, p.actor)] for o in study.outcomes
    }
    assert all(found.values())
    return found


def test_changing_the_test_labels_changes_no_prediction():
    arrays = feature_arrays(spread=0.6)
    before = jsrda.run(feature_config(arrays, methods=list(METHODS)), cache="one", jobs=1)
    wrong = {"class0": "class1", "class1": "class0", "class2": "new"}
    labels = [wrong[c] if actor == "actor0" else c for c, actor in zip(arrays["label"], arrays["actor"], strict=True)]
    after = jsrda.run(feature_config(arrays | {"label": np.array(labels)}, methods=list(METHODS)), cache="two", jobs=1)
    assert set(predicted(before)) == set(METHODS)
    assert predicted(after, "actor0") == predicted(before, "actor0")
    assert predicted(after, "actor1") != predicted(before, "actor1")  # there, the changed labels are training labels


def test_changing_the_target_labels_changes_no_unpaired_prediction():
    arrays = feature_arrays(spread=0.6)
    del arrays["take"]
    options = {"methods": ["bridge", "bridge-adapted", "jgsa", "rews", "svm"], "protocols": ["unpaired"]}
    before = jsrda.run(feature_config(arrays, **options), cache="one", jobs=1)
    arrays["label"][1::2] = np.roll(arrays["label"][1::2], 3)
    assert predicted(jsrda.run(feature_config(arrays, **options), cache="two", jobs=1)) == predicted(before)


@pytest.mark.parametrize(
    ("method", "protocol", "absent", "views"),
    [
        ("bridge", "leave-one-actor-out", ["actor01", "actor02", "actor03"], "a"),
        ("no-jsrda", "leave-one-actor-out", ["actor01", "actor02", "actor03"], "ab"),
        ("no-jsrda", "leave-one-class-out", None, "ab"),
    ],
)
def test_encoders_learn_from_the_folds_training_clips_alone(studio, monkeypatch, method, protocol, absent, views):
    taught, fit = [], FoldEncoder._fit

    def watched(encoder, rows):
        taught.append(sorted(clip.job.path.name for clip in encoder.training_clips))
        return fit(encoder, rows)

    monkeypatch.setattr(FoldEncoder, "_fit", watched)
    jsrda.run(video_config(studio, methods=[method], protocols=[protocol]), jobs=1)
    absent = absent or [folder.name for folder in studio.iterdir() if folder.is_dir()]
    expected = [
        sorted(path.name for path in studio.glob(f"*/*_{view}.avi") if word not in path.name)
        for word in absent
        for view in views
    ]
    assert sorted(taught) == sorted(expected)


def test_a_copied_video_does_not_train_the_fold_that_tests_it(studio, monkeypatch):
    shutil.copytree(studio, "clips")
    shutil.copy("clips/wave/wave_actor01_take1_b.avi", "clips/wave/wave_actor02_take1_b.avi")
    taught, fit = [], FoldEncoder._fit

    def watched(encoder, rows):
        taught.append(sorted(c.job.path.name[5:12] for c in encoder.training_clips if "wave" in c.job.path.name))
        return fit(encoder, rows)

    monkeypatch.setattr(FoldEncoder, "_fit", watched)
    study = jsrda.run(video_config(Path("clips"), methods=["source-only"]), jobs=1)
    assert sorted(taught) == [["actor01", "actor02"], ["actor03"], ["actor03"]]
    assert any("same content" in note for note in study.notes)


def test_copied_rows_of_noise_do_not_score():
    arrays = feature_arrays(classes=4, actors=2, takes=8, dimensions=200, spread=100)
    arrays["features"][arrays["actor"] == "actor1"] = arrays["features"][arrays["actor"] == "actor0"]
    fresh = arrays["take"] % 8 < 2
    arrays["features"][fresh] = np.abs(100 * np.random.default_rng(1).standard_normal((fresh.sum(), 200)))
    (outcome,) = jsrda.run(feature_config(arrays, methods=["source-only"], tasks=["single"]), jobs=1).outcomes
    assert score(outcome)[0].value < 50  # a classifier that met the copies would get 75 or more


def test_noise_scores_100_under_the_published_protocol_and_chance_under_the_others():
    arrays = feature_arrays(classes=5, actors=6, takes=2, dimensions=600)
    methods = ["jsrda", "bridge", "through-pairs", "source-only"]
    protocols = ["leave-one-actor-out", "random-split", "unseen-action"]
    study = jsrda.run(feature_config(arrays, methods=methods, protocols=protocols, noise_control=True), jobs=1)
    noise = [outcome for outcome in study.outcomes if outcome.input == "noise"]
    assert len(noise) == 12
    for outcome in noise:
        assert np.mean([p.label == p.predicted for p in outcome.predictions]) == pytest.approx(0.2, abs=0.16)

    real, noise = jsrda.run(
        feature_config(arrays, methods=["jsrda"], protocols=["leave-one-class-out"]), jobs=1
    ).outcomes
    assert (real.input, noise.input) == ("real", "noise")
    assert score(noise)[0].value >= 95
