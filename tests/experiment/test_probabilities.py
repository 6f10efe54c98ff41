"""A model's probabilities, and its answer `unknown`."""

import math
import statistics
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax

import jsrda as api
from jsrda.inference.calibration import Calibration
from jsrda.methods import METHODS
from jsrda.protocols.held_out import held_out_parts
from jsrda.records import Clip
from tests.experiment.samples import feature_arrays, feature_config, jsrda, refusal, rows, save

score_tables = arrays(float, st.tuples(st.integers(2, 8), st.integers(2, 5)), elements=st.floats(-8, 8, width=16))


def fit(given, method="bridge", task="single"):
    return api.fit(feature_config(given, tasks=[task]), method=method, jobs=1)


def only(given, kept):
    return {name: column[kept] for name, column in given.items()}


def top_probabilities(model, vectors):
    return np.array([max(each.probabilities.values()) for each in model.predict(vectors, all_scores=True)])


@given(score_tables, st.floats(0.1, 3), st.floats(0.01, 5), st.floats(0, 1), st.floats(0.001, 0.25))
def test_probabilities_follow_their_equation(scores, spread, sharpness, levelling, doubt):
    found = Calibration(spread, sharpness, levelling, doubt, 0, 1).probabilities(scores)
    for row, shares in zip(scores.tolist(), found, strict=True):
        count, own = len(row), statistics.pstdev(row) / spread or 1
        odds = [math.exp(sharpness * (score - max(row)) / spread / own**levelling) for score in row]
        mixed = doubt * count / (count - 1)
        assert shares == pytest.approx([(1 - mixed) * each / sum(odds) + mixed / count for each in odds])


@settings(max_examples=25, deadline=None)
@given(score_tables, st.randoms())
def test_any_fit_keeps_the_winner_and_some_doubt(scores, random):
    count, classes = scores.shape
    calibration = Calibration.fitted(scores, np.array([random.randrange(classes) for _ in scores]))
    barely = np.ones((1, classes))
    barely[0, -1] = np.nextafter(1, 2)
    asked = np.vstack([scores, 1e9 * scores, barely])
    shares = calibration.probabilities(asked)
    assert (shares.argmax(axis=1) == asked.argmax(axis=1)).all()
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares.min() > 0 and shares.max() < (count + 1) / (count + 2) + 1e-12


@pytest.mark.parametrize("classes", [2, 6])
def test_it_recovers_the_probabilities_that_drew_the_labels(classes):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 1, (4000, classes))
    truth = softmax(2 * scores, axis=1)
    labels = (rng.random((len(scores), 1)) > truth.cumsum(axis=1)).sum(axis=1)
    calibration = Calibration.fitted(300 * scores + 7, labels)
    assert np.abs(calibration.probabilities(300 * scores + 7) - truth).mean() < 0.015
    assert np.mean(300 * scores.max(axis=1) + 7 < calibration.lowest) == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_probabilities_that_agree_with_its_label(method, classes):
    fit(feature_arrays(classes, actors=3), method, "a->b").save("model.h5")
    model, new = api.Model.load("model.h5"), np.random.default_rng(1).random((8, 20))
    for plain, scored in zip(model.predict(new), model.predict(new, all_scores=True), strict=True):
        assert replace(scored, probabilities=None) == plain
        assert max(scored.probabilities, key=scored.probabilities.get) == plain.label
        assert sum(scored.probabilities.values()) == pytest.approx(1)


def test_they_hold_for_new_people():
    """Each person does each action in a way of their own, so only a known person is recognised."""
    rng = np.random.default_rng(0)
    label, actor, _ = np.indices((2, 30, 4)).reshape(3, -1)
    features = rng.normal(0, 1, (2, 30, 200))[label, actor] + rng.normal(0, 0.1, (len(label), 200))
    named = {"features": features, "label": np.array(["x", "y"])[label], "actor": actor.astype(str)}
    new = rng.normal(0, 1, (200, 200))
    assert top_probabilities(fit(named), new).mean() < 0.7
    del named["actor"]
    assert top_probabilities(fit(named), new).mean() > 0.7


def test_they_are_for_the_target_camera(caplog):
    given = feature_arrays(actors=30, spread=0.1)
    is_target = given["view"] == "b"
    given["features"][is_target] = np.random.default_rng(1).permutation(given["features"][is_target])
    given["label"][is_target] = ""
    blind = given["features"][is_target]
    assert top_probabilities(fit(given, "source-only", "a->b"), blind).mean() < 0.55
    assert "target camera" not in caplog.text
    given["take"][is_target] += 1000  # no twins
    assert top_probabilities(fit(given, "source-only", "a->b"), blind).mean() > 0.9
    assert "the probabilities are the source's" in caplog.text


@pytest.mark.parametrize("method", METHODS)
def test_two_takes_of_each_class_are_enough_even_by_one_person(method, caplog):
    given = feature_arrays(classes=2, actors=1, takes=2, spread=0.01)
    assert top_probabilities(fit(given, method, "a->b"), given["features"]).max() < 5 / 6 + 1e-9
    assert "too sure for a new person" in caplog.text


def test_one_take_of_each_class_gives_a_model_without_them():
    given = feature_arrays(actors=1)
    save(feature_config(only(given, given["view"] == "a"), tasks=["single"], methods=["bridge"]))
    assert "gets no probabilities" in jsrda("fit", "--out", "model.h5").stderr
    np.save("new.npy", given["features"])
    assert len(rows(jsrda("predict", "model.h5", "new.npy").stdout)) == 6
    assert "no probabilities" in refusal("predict", "model.h5", "new.npy", "--unknown")


def test_unknown_is_for_untrained_classes_and_far_vectors():
    given = feature_arrays(classes=6, actors=40, dimensions=200, spread=0.1)
    is_trained, is_new = given["label"] != "class5", np.isin(given["actor"], [f"actor{n}" for n in range(15)])
    model = fit(only(given, is_trained & ~is_new))

    def share(vectors):
        return np.mean([each.label == "unknown" for each in model.predict(vectors, unknown=True)])

    known = given["features"][is_trained & is_new]
    assert share(known) < 0.15
    assert share(given["features"][~is_trained]) > 0.9
    assert share(100 * known) == 1


def test_a_class_called_unknown_takes_in_what_is_unlike_every_class():
    given = feature_arrays(actors=10, spread=0.05)
    given["label"] = np.where(given["label"] == "class2", "unknown", given["label"])
    save(feature_config(given, tasks=["single"], methods=["bridge"]))
    assert "a class is called 'unknown'" in jsrda("fit", "--out", "model.h5").stderr
    first, own = (given["features"][given["label"] == name].mean(axis=0) for name in ("class0", "unknown"))
    np.save("new.npy", [own, 0.7 * first + 0.3 * own])
    found = rows(jsrda("predict", "model.h5", "new.npy", "--unknown", "--all-scores").stdout)
    assert [(row["label"], float(row["p_unknown"]) > 0.5) for row in found] == [("unknown", True), ("unknown", False)]


takes = st.tuples(st.sampled_from("xyz"), *[st.none() | st.sampled_from("012345")] * 3)


@given(st.lists(takes, min_size=1, max_size=20))
def test_parts_keep_twins_copies_and_people_together_and_leave_every_class(drawn):
    clips, copies = [], {}
    for number, (label, actor, group, content) in enumerate(drawn):
        clips += [Clip(f"{number}{v}", Path(f"{number}{v}"), label, v, str(number), actor, group=group) for v in "ab"]
        copies |= {f"{number}a": label + content} if content else {}
    parts, shared = held_out_parts(clips, clips, clips[1::2], copies)
    assert sum(map(len, parts)) == len(frozenset().union(*parts))
    for part in parts:
        rest = [clip for clip in clips if clip not in part]
        assert {clip.label for clip in rest} == {clip.label for clip in clips}
        assert {clip.take for clip in part}.isdisjoint(clip.take for clip in rest)
        assert {copies.get(clip.name) for clip in part} & {copies.get(clip.name) for clip in rest} <= {None}
        # Only the takes of a class that the part would otherwise remove may stay behind.
        actors = {clip.actor for clip in part} - {None}
        stayed = [clip for clip in rest if clip.actor in actors]
        assert shared == "person" or {clip.label for clip in stayed}.isdisjoint(clip.label for clip in part)


def test_people_who_share_a_recording_are_held_out_together_unless_all_do():
    def parts(recording_of):
        pairs = [(label, actor) for label in "xy" for actor in range(4)]
        clips = [Clip(f"{c}{n}", Path(recording_of(n)), c, "a", f"{c}{n}", str(n)) for c, n in pairs]
        found = held_out_parts(clips, clips, clips, {})
        return sorted("".join(sorted({clip.actor for clip in part})) for part in found.parts), found.shared

    assert parts(lambda actor: f"day{actor // 2}") == (["01", "23"], None)
    assert parts(lambda actor: "one") == (["0", "1", "2", "3"], "recording")
