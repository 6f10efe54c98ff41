"""fit, predict, and the model file."""

import multiprocessing
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import jsrda as api
from jsrda.encoding import joined
from jsrda.inference.question import Question
from jsrda.parallel import relay
from jsrda.video import open_video, write_video
from tests.experiment.samples import ended, jsrda, refusal, rows, save, start, video_config


@pytest.fixture(scope="module")
def model(studio, tmp_path_factory):
    small = {"methods": ["source-only"], "llc": {"words": 8}, "descriptors": ["hof"]}
    return api.fit(video_config(studio, **small), cache=tmp_path_factory.mktemp("cache"), jobs=1)


@pytest.mark.parametrize(("method", "task"), [("bridge", "a->b"), ("jsrda", "a->b"), ("rews", "single")])
def test_a_moved_model_predicts_the_same_in_a_new_process(studio, method, task):
    shutil.copytree(studio, "clips")
    save(video_config("clips"))
    fitted = api.fit("jsrda.yaml", task=task, method=method, jobs=1)
    clips = sorted(studio.glob("*/*_b.avi"))
    expected = fitted.predict(clips)
    assert sum(label.label == clip.parent.name for label, clip in zip(expected, clips, strict=True)) >= 6
    jsrda("fit", "--task", task, "--method", method, "--out", "model.h5")
    shutil.rmtree("clips")
    shutil.rmtree(".jsrda")
    Path("else where").mkdir()
    Path("model.h5").rename("else where/m.h5")
    out, _ = ended(start("predict", "m.h5", *clips, "--jobs", 2, cwd="else where"))
    assert rows(out) == [{"clip": each.clip, "label": each.label, "score": f"{each.score:.4f}"} for each in expected]
    assert api.Model.load("else where/m.h5").predict(clips) == expected


def test_predict_takes_more_processes_only_when_asked(studio, model, monkeypatch):
    pools, pool, clips = [], relay.local_pool, sorted(studio.glob("*/*_b.avi"))
    monkeypatch.setattr(relay, "local_pool", lambda workers, work: pools.append(workers) or pool(workers, work))
    assert model.predict(clips) == model.predict(clips, jobs=2)
    assert pools == [2]


def test_no_worker_outlives_an_unreadable_clip(studio, model):
    Path("text.avi").write_text("no video")
    with pytest.raises(api.InputError, match=r"text\.avi") as kept:
        model.predict(["text.avi", *studio.glob("*/*_b.avi")], jobs=2)
    assert (kept.value.labels, multiprocessing.active_children()) == ([], [])


@pytest.mark.parametrize("jobs", [0, -1, 2.5, "2"])
def test_jobs_must_be_a_count(model, jobs):
    with pytest.raises(api.InputError, match="or None for all cores"):
        model.predict("any.avi", jobs=jobs)


@pytest.mark.parametrize(("window", "step", "spans"), [(30, None, 15), ("1s", 40, 40), (500, None, 250)])
def test_a_timeline_equals_slicing_the_trajectories_by_hand(studio, model, monkeypatch, window, step, spans):
    frames = [frame for path in sorted(studio.glob("*/*actor01*_b.avi")) for frame in open_video(path).frames()]
    np.save("long.npy", frames)
    trajectories = api.extract("long.npy")
    monkeypatch.setattr("jsrda.features.trajectories.tracking.BLOCK_ROWS", 20)
    timeline = model.predict("long.npy", window, step)
    length = min(25 if window == "1s" else window, len(frames))
    starts = sorted({*range(0, len(frames) - length + 1, spans), len(frames) - length})
    assert [(each.start, each.end) for each in timeline] == [(first, first + length - 1) for first in starts]
    for each in timeline:
        inside = trajectories[(trajectories[:, 0] - 15 >= each.start) & (trajectories[:, 0] <= each.end)]
        labels, scores = model.method.predict_with_score(joined([model.encoders[0].transform([inside])]))
        assert (each.label, each.score) == (model.classes[labels[0]], pytest.approx(scores[0], abs=1e-5))


def test_predict_goes_on_past_still_and_unreadable_clips(studio, model):
    model.save("model.h5")
    write_video("new/still.avi", [np.full((96, 96), 90, np.uint8)] * 20)
    Path("new/broken.avi").write_text("no video")
    shutil.copy(studio / "wave/wave_actor01_take1_a.avi", "new/wave.avi")
    result = jsrda("predict", "model.h5", "new", status=3)
    still, wave = rows(result.stdout)
    assert (still["label"], wave["label"]) == ("no-motion", model.predict("new/wave.avi")[0].label)
    assert "broken.avi" in result.stderr
    first, *_ = rows(jsrda("predict", "model.h5", "new/wave.avi", "--window", 20).stdout)
    assert [first[key] for key in ("start", "end", "start_seconds", "end_seconds")] == ["0", "19", "0.00", "0.80"]
    assert "a trajectory needs 16" in refusal("predict", "model.h5", "new", "--window", 2)


def test_a_damaged_model_is_refused_or_unharmed(studio, model):
    trajectories = [[api.extract(studio / "wave/wave_actor01_take1_b.avi")]]
    model.save("model.h5")
    whole, expected = Path("model.h5").read_bytes(), model.verdict(trajectories, Question())[:2]
    places = np.r_[0:64, np.random.default_rng(0).integers(len(whole), size=500)]
    damaged = [whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :] for place in places]
    refused = 0
    for content in [*damaged, b"", whole[:100], whole[:-1]]:
        Path("damaged.h5").write_bytes(content)
        try:
            loaded = api.Model.load("damaged.h5")
        except api.InputError as error:
            assert str(error).startswith("damaged.h5: the file is damaged")
            refused += 1
        else:
            assert loaded.verdict(trajectories, Question())[:2] == expected
    assert refused > 300


def test_a_newer_format_and_another_kind_of_file_are_named(studio, model):
    model.save("model.h5")
    with h5py.File("model.h5", "r+") as file:
        file.attrs["format_version"] = 3
    assert "newer than this release's" in refusal("predict", "model.h5", studio)
    jsrda("extract", studio / "wave/wave_actor01_take1_a.avi", "--out", "rows.h5")
    assert "'jsrda export' file" in refusal("predict", "rows.h5", studio)
    assert "no such model file" in refusal("predict", "absent.h5", studio)


@pytest.mark.parametrize("method", ["rews", "jgsa", "bridge-adapted"])
def test_a_method_that_learns_from_queries_is_fitted_on_the_target_clips(studio, method):
    fitted = api.fit(video_config(studio), method=method, jobs=1)
    assert {label.label for label in fitted.predict(studio / "wave")} <= set(fitted.classes)


def test_fit_needs_one_task(studio):
    save(video_config(studio, tasks=["cross-view"]))
    assert "--task 'a->b'" in refusal("fit", "--out", "model.h5")


def test_a_labelled_clip_without_its_twin_does_not_draw_all_of_jsrdas_answers(studio):
    shutil.copytree(studio, "clips")
    write_video("clips/wave/wave_actor01_take1_b.avi", [np.full((96, 96), 90, np.uint8)] * 20)
    config = video_config("clips", methods=["jsrda"])
    (outcome,) = api.run(config, jobs=1).outcomes
    for actor in ("actor02", "actor03"):
        assert {each.predicted for each in outcome.predictions if each.actor == actor} != {"wave"}
    assert len(api.fit(config, jobs=1).method.classifier_.labels_) == 2 * 8  # both clips of each pair

    for path in Path("clips/wave").glob("*_b.avi"):
        write_video(path, [np.full((96, 96), 90, np.uint8)] * 20)
    with pytest.raises(api.InputError, match="needs pairs of every class, and 'wave' has none"):
        api.fit(config, jobs=1)


@pytest.mark.parametrize("method", ["bridge", "bridge-adapted", "source-only", "through-pairs", "rews", "jgsa"])
def test_fit_learns_from_labels_of_the_target_camera(studio, method):
    # Nothing but the target camera's own labels shows what a wave is.
    clips = [path for path in studio.glob("*/*.avi") if (path.parent.name == "wave") == path.stem.endswith("b")]
    Path("clips.csv").write_text("path,label,view\n" + "".join(f"{p},{p.parent.name},{p.stem[-1]}\n" for p in clips))
    fitted = api.fit(video_config("clips.csv"), method=method, jobs=1)
    assert {each.label for each in fitted.predict(studio.glob("wave/*_b.avi"))} == {"wave"}
