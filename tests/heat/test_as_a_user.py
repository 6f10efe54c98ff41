"""The source `heat` from the command line and from Python."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import jsrda as api
from jsrda.config.files import load_config
from jsrda.experiment.models import fit_model
from jsrda.experiment.runner import Experiment
from jsrda.parallel.scheduler import Scheduler
from jsrda.report import score
from tests.experiment.samples import computed, entries, jsrda, predictions, refusal, rows, save
from tests.heat.rooms import ACTIONS, FPS, action, filmed, recording, write_dataset, write_log


@pytest.mark.parametrize("shape", [(8, 8), (24, 32)])
def test_logs_get_heat_by_default_under_every_single_view_method(shape):
    methods = ["bridge", "rews", "svm", "sklearn.linear_model:RidgeClassifier"]
    study = api.run(write_dataset(shape) | {"methods": methods}, jobs=1)
    assert study.features == ("heat",)
    assert min(score(outcome)[0].value for outcome in study.outcomes) > 90


def test_a_model_labels_windows_and_has_no_answer_for_an_empty_room():
    save(write_dataset())
    jsrda("fit", "--out", "model.h5")
    frames, events = recording(99)
    write_log("new.csv", frames)
    found = {int(row["start"]): row for row in rows(jsrda("predict", "model.h5", "new.csv", "--window", "2s").stdout)}
    assert [found[first]["label"] for _, first, _ in events] == [label for label, _, _ in events]
    assert {found[first - 30]["label"] for _, first, _ in events} == {"no-motion"}
    assert (found[30]["end"], found[30]["start_seconds"], found[30]["end_seconds"]) == ("49", "3.00", "5.00")


def test_cut_stacks_in_class_folders():
    random = np.random.default_rng(0)
    for number, label in enumerate(ACTIONS * 9):
        path = Path("clips" if number < 24 else "new", label, f"{number}.npy")
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, filmed(action(label, random), random))
    api.fit({"dataset": {"root": "clips", "fps": FPS}}, jobs=1).save("model.h5")
    answers = api.Model.load("model.h5").predict("new")
    assert [(each.label, each.end_seconds) for each in answers] == [(label, 2) for label in sorted(ACTIONS)]


def test_another_sensor_is_refused():
    api.fit(write_dataset(), jobs=1).save("model.h5")
    write_log("small.csv", recording(0, (8, 8))[0])
    assert "small.csv: it has frames of 8×8" in jsrda("predict", "model.h5", "small.csv", status=3).stderr


def test_ranges_in_seconds_mean_the_same_frames():
    save(write_dataset())
    jsrda("train")
    lines = [line.split(",") for line in Path("clips.csv").read_text().split()[1:]]
    timed = [",".join([*line[:3], str(int(line[3]) / FPS), str((int(line[4]) + 1) / FPS)]) for line in lines]
    Path("clips.csv").write_text("\n".join(["path,label,actor,start_seconds,end_seconds", *timed]))
    assert computed(jsrda("train")) == {}


def test_a_damaged_cache_is_mended_and_a_changed_log_is_read_again():
    save(write_dataset())
    assert computed(jsrda("train"))["extract"] == 4
    before = predictions()
    for entry in [*entries("measurements"), *entries("vectors"), *entries("predictions")]:
        entry.write_bytes(entry.read_bytes()[:900])
    jsrda("train", "--jobs", "2")
    assert predictions() == before
    write_log("log1.csv", recording(7)[0])
    assert computed(jsrda("train"))["extract"] == 1


def test_a_log_that_was_cut_loses_only_the_clips_that_reach_the_cut():
    save(write_dataset())
    jsrda("fit", "--out", "model.h5")
    Path("log0.csv").write_bytes(Path("log0.csv").read_bytes()[:-9000])
    assert "log0.csv" in jsrda("train", status=3).stderr and len(rows(predictions())) == 23
    assert len(rows(jsrda("predict", "model.h5", "log0.csv", "--window", "20", status=3).stdout)) == 29


def test_a_garbled_row_costs_one_clip_and_shifts_no_other():
    save(write_dataset())
    lines = Path("log0.csv").read_text().splitlines()
    before = Experiment(load_config("jsrda.yaml"), scheduler=Scheduler(1)).extract()
    lines[40] = lines[40][:50]
    Path("log0.csv").write_text("\n".join(lines) + "\n")
    after = Experiment(load_config("jsrda.yaml"), scheduler=Scheduler(1)).extract()
    assert len(after.failed) == 1 and "line 41" in min(after.failed.values())
    for name in after.rows:
        found, expected = (each.rows[name][0].read(each.cache, next) for each in (after, before))
        np.testing.assert_allclose(found[:, :9], expected[:, :9], atol=0.02)


def test_a_folder_of_logs_in_utf16():
    random = np.random.default_rng(0)
    for number, label in enumerate(ACTIONS * 3):
        Path("clips", label).mkdir(parents=True, exist_ok=True)
        path = write_log(f"clips/{label}/{number}.csv", filmed(action(label, random), random))
        path.write_text(path.read_text(), encoding="utf-16")
    assert [each.label for each in api.fit({"dataset": {"root": "clips"}}, jobs=1).predict("clips/fall")] == [
        "fall"
    ] * 3


def test_check_finds_copies_and_ranges_past_the_end():
    save(write_dataset())
    Path("log1.csv").write_text(Path("log0.csv").read_text() + "\n")
    Path("clips.csv").write_text(Path("clips.csv").read_text() + "log2.csv,walk,person2,290,310\n")
    result = jsrda("check", status=3)
    assert "12 clips have the same content" in result.stdout and "frame 310 is past the end" in result.stderr


def test_a_mistyped_source():
    save(write_dataset() | {"features": ["heats"]})
    assert "did you mean 'heat'" in refusal("run")


def test_real_thermal_data_and_its_shuffled_labels(real_data):
    subprocess.run([sys.executable, real_data / "fir/unpack.py", "fir"], check=True)
    changes = {"methods": ["bridge"], "dataset.actors": ["human1", "human2"], "series.kernels": 500}
    experiment = Experiment(load_config("fir7.yaml", "fir", changes.items()), scheduler=Scheduler(1))
    assert score(experiment.train().outcomes[0])[0].value > 90
    # In this log of other people, nobody is in view for the first 100 frames.
    windows = fit_model(experiment).predict("fir/20170210/raw/20170210_p1_light1.csv", window=18, step=9)
    assert np.mean([each.label == "no-motion" for each in windows if each.end < 100]) > 0.7
    corpus = experiment.corpus()
    labels = np.random.default_rng(0).permutation([clip.label for clip in corpus.dataset.clips])
    clips = (replace(clip, label=str(label)) for clip, label in zip(corpus.dataset.clips, labels, strict=True))
    corpus.dataset = replace(corpus.dataset, clips=tuple(clips))
    assert score(experiment.train().outcomes[0])[0].value < 20
