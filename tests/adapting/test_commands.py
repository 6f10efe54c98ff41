"""`jsrda adapt` as a user runs it."""

import re
from pathlib import Path

import numpy as np
import pytest

import jsrda as api
from jsrda.adapting.alignment import aligned
from jsrda.adapting.motion import motion_of
from jsrda.events import detector
from tests.experiment.samples import feature_config, jsrda, refusal, rows, save

CLASSES, FPS = ("lift", "push", "turn"), 10
NEW_VIEW = np.eye(6)[[2, 3, 4, 5, 0, 1]]  # the new sensor shows each action like another


@pytest.fixture(autouse=True)
def few_frequencies(monkeypatch):
    monkeypatch.setattr(detector, "FREQUENCIES", 200)


def scene(seed, count):
    """Six channels, of which each action swings two, and each action's (label, first frame, last frame)."""
    random, parts, events = np.random.default_rng(seed), [], []
    for label in random.permutation(count) % 3:
        pause, length = random.integers(5, 30), random.integers(18, 28)
        action, phase = np.zeros((length, 6)), np.linspace(0, np.pi, length)
        action[:, 2 * label : 2 * label + 2] = np.column_stack([np.sin(phase), np.sin(2 * phase)])
        first = sum(map(len, parts)) + pause
        parts += [np.zeros((pause, 6)), action]
        events.append((CLASSES[label], first, first + length - 1))
    return np.concatenate([*parts, np.zeros((20, 6))]), events


def write(path, values):
    np.save(path, values + np.random.default_rng(len(str(path))).normal(0, 0.01, values.shape))
    return path


def config(classes=CLASSES):
    lines = ["path,label,actor,start,end"]
    for actor in range(3):
        values, events = scene(actor, 12)
        write(f"{actor}.npy", values)
        lines += [f"{actor}.npy,{label},p{actor},{first},{last}" for label, first, last in events]
    Path("clips.csv").write_text("\n".join(lines))
    dataset = {"layout": "manifest", "root": "clips.csv", "fps": FPS, "classes": list(classes)}
    return {"dataset": dataset, "features": ["arrays"], "series": {"kernels": 200}}


def write_pair(rate=1):
    values, _ = scene(50, 60)
    return write("old.npy", values), write("new-one.npy", np.repeat(values[37:] @ NEW_VIEW, rate, axis=0))


def share_right(model, rate=1):
    values, events = scene(99, 12)
    clips = [
        write(f"clip{first}.npy", np.repeat(values[first : last + 1] @ NEW_VIEW, rate, axis=0))
        for _, first, last in events
    ]
    return np.mean([each.label == event[0] for each, event in zip(model.predict(clips), events, strict=True)])


def test_labels_and_events_reach_a_new_sensor_with_another_rate():
    save(config())
    jsrda("fit", "--events", "--out", "old.h5")
    printed = jsrda("adapt", "old.h5", "--pair", *write_pair(rate=2), "--fps", 2 * FPS, "--out", "new.h5").stdout
    assert re.search(r"new-one.npy starts 3\.[678] s after old.npy", printed)
    after, before = map(int, re.search(r"agree on (\d+)% .* on (\d+)%", printed).groups())
    assert before < 20 and after > 80
    assert share_right(api.Model.load("old.h5")) < 0.2 and share_right(api.Model.load("new.h5"), rate=2) > 0.9

    values, events = scene(98, 9)
    write("tonight.npy", np.repeat(values @ NEW_VIEW, 2, axis=0))
    found = rows(jsrda("predict", "new.h5", "tonight.npy", "--events").stdout)  # the model has kept the rate
    assert [row["label"] for row in found] == [label for label, *_ in events]
    np.testing.assert_allclose([float(row["start_seconds"]) for row in found], [e[1] / FPS for e in events], atol=0.8)
    assert api.Model.load("new.h5").calibration.spread != api.Model.load("old.h5").calibration.spread
    assert "p_lift" in jsrda("predict", "new.h5", "tonight.npy", "--window", "2s", "--all-scores").stdout


@pytest.mark.parametrize("method", ["svm", "rews"])
def test_other_methods_and_a_second_adaptation(method):
    first = api.adapt(api.fit(config(), method=method, jobs=1), [write_pair()], jobs=1)
    assert first.agreement.after > first.agreement.before + 0.5 and share_right(first.model) > 0.9
    first.model.save("first.h5")
    again = api.adapt("first.h5", [("new-one.npy", "new-one.npy")], jobs=1)
    assert again.matches[0].alignment.offset == 0 and share_right(again.model) > 0.9


def test_a_model_of_one_class():
    adaptation = api.adapt(api.fit(config(["push"]), events=True, jobs=1), [write_pair()], jobs=1)
    values, events = scene(98, 9)
    found = adaptation.model.predict(write("tonight.npy", values @ NEW_VIEW), events=True)
    assert adaptation.agreement is None
    np.testing.assert_allclose([each.start for each in found], [e[1] for e in events if e[0] == "push"], atol=8)


def test_a_sensor_of_one_channel_has_motion():
    source, values = api.fit(config(), jobs=1).sources[0], scene(50, 60)[0].sum(axis=1, keepdims=True)
    old, new = (
        motion_of(source, write(Path(name), v), FPS) for name, v in [("a.npy", values), ("bb.npy", values[37:])]
    )
    assert (found := aligned(old, new)).is_sure and found.offset == pytest.approx(3.7, abs=0.15)


def test_a_pair_that_is_too_short_is_left_out_only_beside_others(caplog):
    model, short = api.fit(config(), jobs=1), [write(name, scene(7, 1)[0]) for name in ("a.npy", "b.npy")]
    assert [match.old.name for match in api.adapt(model, [short, write_pair()], jobs=1).matches] == ["old.npy"]
    assert "a.npy and b.npy are left out" in caplog.text
    with pytest.raises(api.InputError, match="too few of them"):
        api.adapt(model, [short], jobs=1)


def test_refusals_write_nothing():
    api.fit(config(), jobs=1).save("old.h5")
    old, new = write_pair()
    other, before = write("other.npy", scene(51, 60)[0]), Path("old.h5").read_bytes()
    Path("notes.txt").write_text("mine")
    for words, cause in [
        (("--pair", old, new, "--pair", old, other, "--out", "new.h5"), "old.npy and other.npy do not show the same"),
        (("--pair", old, "absent.npy", "--out", "new.h5"), "absent.npy"),
        (("--pair", old, ".", "--out", "new.h5"), "give each in a pair of its own"),
        (("--pair", old, new, "--out", "old.h5"), "old camera's model"),
        (("--pair", old, new, "--out", "notes.txt"), "notes.txt"),
    ]:
        assert cause in refusal("adapt", "old.h5", *words)
    assert not Path("new.h5").exists() and Path("old.h5").read_bytes() == before
    with pytest.raises(api.InputError, match="list of pairs"):
        api.adapt("old.h5", (old, new))
    with pytest.raises(api.InputError, match="ready-made vectors"):
        api.adapt(api.fit(feature_config(), method="bridge", jobs=1), [(old, new)])


def test_the_demo():
    small = "dataset.studio={actions: 4, actors: 3, takes: 4, width: 64, height: 64, frames: 30}"
    printed = jsrda("demo", "--adapt", "--set", small, "--set", "fisher.gaussians=8").stdout
    assert re.search(r"starts 3\.[123] s after", printed) and "The adapted model on the new camera" in printed
    assert type(api.Model.load("runs/demo-adapt/new.h5").method).__name__ == "Corrected"
