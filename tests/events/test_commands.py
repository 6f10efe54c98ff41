"""Events from the command line and from Python."""

from pathlib import Path

import numpy as np
import pytest

import jsrda as api
from jsrda.events import detector
from jsrda.report import event_scores
from jsrda.studio import StudioSettings, film_take, studio_takes, write_manifest
from jsrda.video import open_video, write_video
from tests.experiment.samples import STUDIO, computed, entries, feature_config, jsrda, refusal, rows, save
from tests.heat.rooms import recording, write_dataset, write_log


@pytest.fixture(autouse=True)
def few_frequencies(monkeypatch):
    """For speed. Forked workers inherit it."""
    monkeypatch.setattr(detector, "FREQUENCIES", 200)


def heat_config():
    config = write_dataset()
    return config | {"dataset": config["dataset"] | {"classes": ["walk", "fall"]}}


def assert_found(found, events):
    assert [label for label, *_ in found] == [label for label, *_ in events]
    for (_, first, last), (_, start, end) in zip(found, events, strict=True):
        assert (min(last, end) - max(first, start) + 1) / (max(last, end) - min(first, start) + 1) >= 0.5


def test_a_row_for_each_action_and_none_for_an_untrained_one():
    save(heat_config())
    assert "It finds events" in jsrda("fit", "--events", "--out", "model.h5").stdout
    frames, events = recording(99)
    write_log("new.csv", frames)
    found = rows(jsrda("predict", "model.h5", "new.csv", "--events").stdout)
    assert list(found[0]) == ["clip", "label", "score", "start", "end", "start_seconds", "end_seconds"]
    assert_found(
        [(row["label"], int(row["start"]), int(row["end"])) for row in found], [e for e in events if e[0] != "stay"]
    )
    assert all(float(row["start_seconds"]) == int(row["start"]) / 10 for row in found)
    assert [f"{each.score:.4f}" for each in api.Model.load("model.h5").predict("new.csv", events=True)] == [
        row["score"] for row in found
    ]
    assert len(rows(jsrda("predict", "model.h5", "new.csv", "--events", "--threshold", "0.999").stdout)) < len(found)
    assert len(rows(jsrda("predict", "model.h5", "new.csv").stdout)) == 1

    Path("new.csv").write_bytes(Path("new.csv").read_bytes()[:-9000])
    before_the_cut = rows(jsrda("predict", "model.h5", "new.csv", "--events", status=3).stdout)
    assert [row["label"] for row in before_the_cut] == [row["label"] for row in found]


def test_what_cannot_be_asked():
    save(heat_config())
    jsrda("fit", "--out", "model.h5")
    assert "fit it with --events" in refusal("predict", "model.h5", "log0.csv", "--events")
    assert "is for events" in refusal("predict", "model.h5", "log0.csv", "--threshold", "0.5")
    save(feature_config())
    assert "events need time" in refusal("fit", "--events", "--out", "model.h5")


def test_an_experiment_scores_events_and_reuses_or_mends_its_cache():
    save(heat_config() | {"events": True})
    assert computed(jsrda("run"))["events"] == 4
    results = Path("runs/jsrda/results.csv").read_text()
    scores = {row["metric"]: float(row["value"]) for row in rows(results) if row["method"] == "events"}
    assert scores["event_f1"] > 90 and len(scores) == 4 and list(Path("runs/jsrda/figures").glob("*timeline.pdf"))
    assert computed(jsrda("run")) == {}
    for entry in entries("events"):
        entry.unlink()
    for entry in entries("steps"):
        content = bytearray(entry.read_bytes())
        content[len(content) // 2] ^= 1
        entry.write_bytes(content)
    jsrda("run")
    assert Path("runs/jsrda/results.csv").read_text() == results


def test_a_tested_recordings_labels_do_not_change_what_is_found_in_it():
    config = heat_config() | {"events": True}
    before = api.run(config, jobs=1).events[0]
    lines = Path("clips.csv").read_text().replace("log0.csv,walk", "log0.csv,fall").splitlines()
    Path("clips.csv").write_text("\n".join([lines[0], *lines[2:]]))
    after = api.run(config, jobs=1).events[0]
    assert before.recordings[0].found == after.recordings[0].found != ()
    assert event_scores(after)[0].value < event_scores(before)[0].value


def test_per_frame_arrays():
    def write(name, seed):
        random, parts, events = np.random.default_rng(seed), [], []
        for label in random.permutation(["up", "down"] * 4):
            start = sum(map(len, parts)) + 60
            parts += [np.zeros((60, 3)), np.linspace([1, -2, 1], [1, 2, 1], 50)[:: 1 if label == "up" else -1]]
            events.append((label, start, start + 49))
        np.save(name, np.concatenate(parts) + random.normal(0, 0.1, (880, 3)))
        return events

    listed = [f"{n}.npy,{label},{start},{end}" for n in range(3) for label, start, end in write(f"{n}.npy", n)]
    Path("clips.csv").write_text("\n".join(["path,label,start,end", *listed]))
    config = {"dataset": {"layout": "manifest", "root": "clips.csv"}, "features": "arrays", "series": {"kernels": 200}}
    events = write("new.npy", 9)
    assert_found(
        [(e.label, e.start, e.end) for e in api.fit(config, events=True, jobs=1).predict("new.npy", events=True)],
        events,
    )


def test_video_from_cut_clips_and_nothing_in_idle_noise():
    settings = StudioSettings(**STUDIO | {"views": ["a"], "actors": 4, "frames": 50})
    write_manifest(settings, Path("clips"))
    for take in studio_takes(settings):
        film_take(settings, take, Path("clips"))
    config = {"dataset": {"layout": "manifest", "root": "clips"}, "fisher": {"gaussians": 16}}
    model = api.fit(config, events=True, jobs=1)
    for row in rows(Path("clips/manifest.csv"))[::4]:
        frames = list(open_video(Path("clips", row["path"])).frames())
        write_video("long.avi", [frames[0]] * 100 + frames + [frames[-1]] * 60)
        found = [(each.label, each.start, each.end) for each in model.predict("long.avi", events=True)]
        assert_found(found, [(row["label"], 100, 99 + len(frames))])
    noise = np.random.default_rng(0).normal(0, 4, (200, *frames[0].shape))
    write_video("idle.avi", np.clip(frames[0] + noise, 0, 255).astype(np.uint8))
    assert model.predict("idle.avi", events=True, threshold=0.01) == []
