"""Events from the command line and from Python."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import jsrda as api
from jsrda.events import detector
from jsrda.report import event_scores
from jsrda.store.cache import Cache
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
    assert computed(jsrda("run", "--config", "runs/jsrda/resolved-config.yaml", "--out", "again")) == {}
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


@pytest.mark.parametrize(("suffix", "fps"), [(".npy", 25), (".avi", 10)])
def test_per_frame_arrays_alone_or_on_their_videos_clock(suffix, fps):
    def write(name, seed):
        random, parts, events = np.random.default_rng(seed), [], []
        for label in random.permutation(["up", "down"] * 4):
            start = sum(map(len, parts)) + 30
            parts += [np.zeros((30, 3)), np.linspace([1, -2, 1], [1, 2, 1], 40)[:: 1 if label == "up" else -1]]
            events.append((label, start, start + 39))
        np.save(f"{name}.npy", np.concatenate(parts) + random.normal(0, 0.1, (560, 3)))
        if suffix == ".avi":
            write_video(f"{name}.avi", np.full((560, 48, 48), seed, np.uint8), fps)
        return events

    listed = [f"{n}{suffix},{label},{a / fps},{(b + 1) / fps}" for n in range(3) for label, a, b in write(n, n)]
    Path("clips.csv").write_text("\n".join(["path,label,start_seconds,end_seconds", *listed]))
    config = {"dataset": {"layout": "manifest", "root": "clips.csv"}, "features": "arrays", "series": {"kernels": 200}}
    events = write("new", 9)
    found = api.fit(config, events=True, jobs=1).predict(f"new{suffix}", events=True)
    assert_found([(each.label, each.start, each.end) for each in found], events)
    assert [each.start_seconds for each in found] == pytest.approx([each.start / fps for each in found])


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
        best = max(model.predict("long.avi", events=True), key=lambda each: each.score)
        assert_found([(best.label, best.start, best.end)], [(row["label"], 100, 99 + len(frames))])
    noise = np.random.default_rng(0).normal(0, 4, (200, *frames[0].shape))
    write_video("idle.avi", np.clip(frames[0] + noise, 0, 255).astype(np.uint8))
    assert model.predict("idle.avi", events=True, threshold=0.01) == []


def test_one_class_is_enough_and_a_clean_dataset_gets_a_middling_threshold():
    config = write_dataset()
    config |= {"dataset": config["dataset"] | {"classes": ["fall"]}, "events": True}
    save(config)
    assert "event" in jsrda("run").stdout
    frames, events = recording(99)
    model = api.fit(config, jobs=1)
    found = model.predict(write_log("new.csv", frames), events=True)
    assert_found([(each.label, each.start, each.end) for each in found], [e for e in events if e[0] == "fall"])
    assert 0.25 < model.events.detector.threshold_ < 0.65


def test_an_experiment_finds_what_a_model_of_the_other_people_finds():
    config = heat_config()
    frames, _ = recording(0)
    write_log("log0.csv", 21 + 0.3 * (frames - 21))  # fainter than anybody else
    searched = api.run(config | {"events": True}, jobs=1).events[0].recordings[0]
    model = api.fit(config, settings={"dataset.actors": ["person1", "person2", "person3"]}, events=True, jobs=1)
    found = model.predict("log0.csv", events=True)
    assert found
    assert_found(*([(e.label, e.start, e.end) for e in each] for each in (searched.found, found)))


def test_a_long_pause_costs_nothing_and_is_in_no_event():
    config = heat_config() | {"events": True}
    frames, events = recording(0)
    write_log("log0.csv", frames, np.arange(len(frames)) / 10 + 40_000 * (np.arange(len(frames)) >= 100))
    found = api.fit(config, jobs=1).predict("log0.csv", events=True)
    assert_found([(each.label, each.start, each.end) for each in found], [e for e in events if e[0] != "stay"])
    assert max(each.end_seconds - each.start_seconds for each in found) < 4 < 40_000 < found[-1].start_seconds
    assert max(Cache(Path(".jsrda/cache")).load("steps", entry.stem)["steps"] for entry in entries("steps")) < 500


def test_copies_of_a_file_are_left_out_together_and_a_damaged_file_skips_its_folds():
    config = heat_config() | {"events": True}
    shutil.copy("log0.csv", "log1.csv")
    Path("clips.csv").write_text(Path("clips.csv").read_text().replace("person1,30", "person1,31"))
    assert list(api.run(config, jobs=1).events[0].thresholds) == ["person0+person1", "person2", "person3"]
    Path("log3.csv").write_text(Path("log3.csv").read_text() + "30.0,21,21")
    with pytest.warns(match="log3.csv"):
        study = api.run(config, settings={"dataset.actors": ["person2", "person3"]}, jobs=1)
    assert "can be read" in study.events[0].skipped and study.outcomes[0].predictions
