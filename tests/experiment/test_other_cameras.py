"""A model, and an experiment, on footage of another rate, size or noise."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import jsrda as api
from jsrda.config.files import load_config
from jsrda.experiment.runner import Experiment
from jsrda.features.trajectories.cached import pack, trajectories_key, unpack
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import Survey, survey
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache
from jsrda.trajectories import TrajectorySettings
from jsrda.video import open_video
from scripts.other_cameras import CAMERAS, Camera, model_and_clips, right_answers
from tests.experiment.samples import computed, jsrda, rows, save, video_config
from tests.trajectories.scenes import film
from tests.video.footage import encode
from tests.video.test_noise import noisy

SETTINGS = TrajectorySettings()


@pytest.fixture(scope="module")
def model(studio, tmp_path_factory):
    return api.fit(video_config(studio), task="single", method="bridge", cache=tmp_path_factory.mktemp("cache"), jobs=1)


@pytest.fixture(scope="module")
def ixmas(real_data, tmp_path_factory):
    return model_and_clips(real_data / "ixmas-subset", tmp_path_factory.mktemp("cache"))


@pytest.mark.parametrize("name", CAMERAS)
def test_real_clips_keep_their_labels(ixmas, name):
    model, labels = ixmas
    some = dict([*labels.items()][::5])  # for time; results/cameras.md has all 72
    assert right_answers(model, some, CAMERAS[name], Path()) >= len(some) - 1


@pytest.mark.parametrize(
    "camera", [Camera(fps=18), Camera(fps=50), Camera(zoom=4), Camera(margin=0.75), Camera(noise=6, fps=30)], ids=str
)
def test_studio_clips_keep_their_labels(studio, model, camera):
    labels = {path: path.parent.name for path in studio.glob("*/*_b.avi")}
    assert right_answers(model, labels, camera, Path()) >= len(labels) - 1


@pytest.mark.parametrize("codec", ["ffv1", "libx264"])
@pytest.mark.parametrize("deviation", [1, 2, 4, 8])
def test_a_noisy_still_scene_has_no_motion(real_data, model, deviation, codec):
    picture = next(open_video(min((real_data / "ixmas-subset").iterdir())).frames())
    path = encode("still.mkv", noisy([picture] * 75, deviation), codec, stored="gray")
    assert {label.label for window in (None, "1s") for label in model.predict(path, window)} == {"no-motion"}


def test_a_stack_is_timed_by_fps_or_else_by_the_model(studio, model):
    slow = Camera(fps=12).record(studio / "kick/kick_actor01_take1_b.avi", Path())
    np.save("stack.npy", list(open_video(slow).frames()))
    (expected,), (told,), (untold,) = (
        model.predict(slow),
        model.predict("stack.npy", fps=12),
        model.predict("stack.npy"),
    )
    assert (told.label, told.end, told.end_seconds) == (expected.label, 11, pytest.approx(1))
    assert told.score == pytest.approx(expected.score, abs=0.05)
    assert untold.end_seconds == pytest.approx(12 / 25)
    assert model.predict(slow, fps=99) == [expected]
    model.save("model.h5")
    (row,) = rows(jsrda("predict", "model.h5", "stack.npy", "--fps", 12, "--window", "2s").stdout)
    assert (row["end_seconds"], row["score"]) == ("1.00", f"{told.score:.4f}")


def test_a_model_learns_the_rate_of_stacks_from_fps(studio):
    for path in studio.glob("*/*_a.avi"):
        Path("clips", path.parent.name).mkdir(parents=True, exist_ok=True)
        np.save(Path("clips", path.parent.name, path.stem), list(open_video(path).frames()))
    save(video_config("clips", dataset={"root": "clips"}, tasks=["single"], methods=["source-only"]))
    assert "--fps" in jsrda("fit", "--out", "unknown.h5").stderr
    assert "extract" not in computed(jsrda("fit", "--fps", 9, "--out", "nine.h5"))
    assert [api.Model.load(name).sources[0].standard.fps for name in ("unknown.h5", "nine.h5")] == [None, 9]


def extracted(root):
    experiment = Experiment(load_config(video_config(root), None, ()), scheduler=Scheduler(1))
    return experiment, next(experiment.extract().by_source())[1]


def test_uniform_clean_clips_are_tracked_as_they_are_and_keep_their_keys(studio):
    experiment, clips = extracted(studio)
    for clip in clips.values():
        assert clip.key == trajectories_key(experiment.cache, TrackingJob(clip.job.path, SETTINGS))
        stored = np.concatenate(clip.read(experiment.cache, list))
        assert np.array_equal(stored[:, 10:], unpack(pack(api.extract(clip.job.path)))[:, 10:])


def test_the_key_of_a_clean_clip_is_the_one_in_released_caches():
    Path("clip.avi").write_bytes(b"any bytes")
    assert (
        trajectories_key(Cache(Path("cache")), TrackingJob(Path("clip.avi"), SETTINGS))
        == "84aafdf897868c62a8dc419f17bb3c73"
    )


def test_an_experiment_brings_its_clips_to_the_commonest_camera(studio):
    shutil.copytree(studio, "clips")
    cameras = {"wave": Camera(fps=50), "kick": Camera(zoom=3), "punch": Camera(noise=8)}
    for action, camera in cameras.items():
        for path in Path("clips", action).glob("*actor01*"):
            camera.record(path, Path("copies")).replace(path)
    (_, plain), (experiment, mixed) = extracted(studio), extracted("clips")
    for name, clip in mixed.items():
        assert (clip.key == plain[name].key) == ("actor01" not in name)
        assert clip.frames == pytest.approx(plain[name].frames, abs=1)
        assert 0.5 < clip.count / plain[name].count < 1.5
    assert experiment.train().notes == (
        "Clips resampled to 25 frames a second: 2",
        "Clips of another frame size, brought to the scale of the commonest: 2",
    )


def seen(side=120, mover=0.5, fps=25.0, samples=20):
    return Survey(fps, [1 / fps] * 2 if fps else [], side, mover, samples, clean=True)


def test_the_standard_is_the_commonest_camera():
    rates = [29.97, 30, 30, 25, 25, None, None, None, None]
    assert Standard.of([seen(fps=fps) for fps in rates]).fps == 30
    assert Standard.of([seen(fps=fps) for fps in (8, 25, 60)]).fps == 25
    assert Standard.of([seen(fps=None)]).fps is None
    assert Standard.of([seen(1080, 0.1), seen(240, 0.5)]) == Standard.of([seen(240, 0.5)])


@pytest.mark.parametrize(
    ("found", "is_new", "side"),
    [
        (seen(1080), False, 120),  # the same view, finer
        (seen(60), False, 120),
        (seen(1080, None), False, 120),
        (seen(1080, 0.25), False, 240),  # a wider view
        (seen(1080, 0.08), False, 480),
        (seen(1080, 0.01), False, 120),  # too small to be a person
        (seen(200, 1.0), False, 60),  # a crop
        (seen(120, 0.2), False, 120),  # the standard's own camera
        (seen(120, 0.2), True, 300),  # the same make of camera, further away
        (seen(120, 0.2, samples=3), True, 120),
        (seen(120, 0.3), True, 120),
    ],
)
def test_the_scale_follows_the_frame_unless_the_movers_say_otherwise(found, is_new, side):
    applied = Standard.of([seen()]).applied(TrackingJob(Path(), SETTINGS), found, is_new=is_new)
    assert applied.settings.tracked_side(found.side) == side


def test_a_small_thing_that_moves_all_the_time_is_not_taken_for_the_person():
    def swinging(mover, count):
        frames = film(mover=mover, velocity=(2, 0))[0]
        return [*frames, *frames[::-1]] * count

    np.save("recording.npy", [*swinging((8, 8), 60), *swinging((20, 60), 6)])
    extraction = replace(TrackingJob(Path("recording.npy"), SETTINGS), denoise=True)
    assert survey(extraction).mover == survey(extraction, large_enough=0.4).mover == pytest.approx(0.5, abs=0.05)
