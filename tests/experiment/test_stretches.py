"""A long recording, which a model reads in stretches."""

import multiprocessing
from contextlib import closing
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.features.trajectories.recording import surveyed_recording
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.stretches import Stretches
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.inference.windows import Window
from jsrda.parallel import scheduler
from jsrda.trajectories import TrajectorySettings
from jsrda.trajectories.columns import FRAME
from jsrda.video import open_video, stretches, write_video
from jsrda.video.playback import Playback
from tests.trajectories.scenes import film
from tests.video.footage import encode

COUNT = 900
STANDARD = Standard(25.0, 48, 0.4, (0.1, 1.0), 0.1)


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "SHORTEST", 150)
    monkeypatch.setattr(stretches, "_LEADS", 2)


@cache
def swinging():
    swing = film(size=(64, 48), count=21, mover=(20, 20), start=(4, 12), velocity=(1.8, 0))[0]
    return np.array([swing[20 - abs(number % 40 - 20)] for number in range(COUNT)])


def saved(path, frames, fps=25):
    if path.suffix == ".npy":
        np.save(path, frames)
    else:
        write_video(path, frames, fps)
    return path


def read(path, jobs=1, standard=STANDARD):
    """Each window's frames, seconds and rows, and the damage."""
    job = TrackingJob(path, TrajectorySettings(min_side=48), denoise=True, is_new=True)
    with closing(surveyed_recording(job, standard, scheduler.Scheduler(jobs))) as recording:
        windows = [
            (frames, recording.seconds(*frames), (recording.span(*frames) or [np.empty((0, 436))])[0])
            for frames in Window.parse("2s", "1s").over(recording)
        ]
    return *zip(*windows, strict=True), str(recording.damage)


def uncut(monkeypatch, path, **options):
    with monkeypatch.context() as patch:
        patch.setattr(stretches, "SHORTEST", 10 * COUNT)
        return read(path, **options)


def check(monkeypatch, path, **options):
    """The same for any number of jobs, and about the same as uncut."""
    one, three = read(path, **options), read(path, 3, **options)
    whole = uncut(monkeypatch, path, **options)
    for other in three, whole:
        assert (one[0], one[1], one[3]) == (other[0], other[1], other[3])
    assert all(np.array_equal(*pair) for pair in zip(one[2], three[2], strict=True))
    counts, expected = (np.array([len(rows) for rows in each[2]]) for each in (one, whole))
    assert expected.max() > 30 and np.array_equal(counts > 0, expected > 0)
    assert np.abs(counts - expected).max() < 0.3 * expected.max()
    assert counts.sum() == pytest.approx(expected.sum(), rel=0.05)
    return one, whole


@pytest.mark.parametrize(("name", "fps"), [("a.mp4", 25), ("a.avi", 25), ("a.npy", 25), ("a.mp4", 40), ("a.mp4", 18)])
def test_answers_do_not_depend_on_the_jobs_and_seams_lose_nothing(monkeypatch, tmp_path, name, fps):
    path = saved(tmp_path / name, swinging(), fps)
    assert len(stretches.stretches_of(open_video(path), 52)) == 6
    one, _ = check(monkeypatch, path)
    assert all(((rows[:, 9] > 0) & (rows[:, 9] < 0.99)).all() for rows in one[2]), "relative times"
    assert all(np.all(np.diff(rows[:, FRAME]) >= 0) for rows in one[2])


def test_sensor_values_keep_the_whole_recordings_greys_in_spawned_workers(monkeypatch, tmp_path):
    monkeypatch.setattr(scheduler, "processes", lambda: multiprocessing.get_context("spawn"))
    frames = swinging().astype(np.uint16) * np.linspace(100, 200, COUNT).astype(np.uint16)[:, None, None]
    one, whole = check(monkeypatch, saved(tmp_path / "a.npy", frames))
    np.testing.assert_array_equal(one[2][1], whole[2][1])


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_damage_is_named_and_numbered_as_in_one_pass(monkeypatch, tmp_path, name, share):
    data = bytearray((path := saved(tmp_path / name, swinging())).read_bytes())
    place = round(share * len(data))
    data[place : place + 400] = np.random.default_rng(0).bytes(400)
    path.write_bytes(data)
    assert "damage starts at frame" in check(monkeypatch, path)[0][3]


def test_a_recording_that_was_cut_off_is_read_to_the_cut(monkeypatch, tmp_path):
    path = saved(tmp_path / "a.avi", swinging())
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    assert "damage starts at frame" in check(monkeypatch, path)[0][3]


@pytest.mark.parametrize("listed", [COUNT - 300, COUNT + 9, 2 * COUNT])
def test_the_container_may_list_the_wrong_number_of_frames(monkeypatch, tmp_path, listed):
    monkeypatch.setattr("jsrda.video.movie.Movie.listed_frames", lambda _: (listed, []))
    assert check(monkeypatch, saved(tmp_path / "a.avi", swinging()))[0][0][-1][1] == COUNT - 1


@pytest.mark.parametrize(("name", "passes"), [("a.mp4", 1.9), ("a.avi", 2.1)])
def test_one_process_decodes_no_overlap_twice_and_skips_idle_stretches(monkeypatch, tmp_path, name, passes):
    monkeypatch.setattr("jsrda.video.movie.FEWEST_FRAMES", 1)
    frames = swinging()[np.arange(COUNT).clip(COUNT - 120)]
    path, standard = saved(tmp_path / name, frames), replace(STANDARD, usual_movers=(0.9, 1.0))
    check(monkeypatch, path, standard=standard)
    decoded, play = [], Playback.frames
    monkeypatch.setattr(Playback, "frames", lambda *given: (decoded.append(1) or frame for frame in play(*given)))
    read(path, standard=standard)
    assert COUNT < len(decoded) < passes * COUNT


def test_trajectories_end_on_every_frame_after_a_cut_in_a_burst_of_frames(tmp_path):
    times = np.cumsum([0.01 if 280 <= number < 620 else 0.04 for number in range(COUNT)])
    frames = swinging()[np.rint(25 * times).astype(int)]
    path = encode(
        tmp_path / "a.mkv", frames, "ffv1", times=np.rint(100 * (times - times[0])).astype(int).tolist(), rate=100
    )
    job = TrackingJob(path, TrajectorySettings(min_side=48), denoise=True, is_new=True)
    with closing(surveyed_recording(job, STANDARD, scheduler.ONE_CORE)) as recording:
        assert any(280 < each.start < 620 for each in recording._video._stretches.each)
        ends = [number for number, rows in recording._steps if len(rows)]
    assert np.diff(ends).max() < 5


def test_the_windows_before_a_frame_of_another_size_are_answered(tmp_path):
    for number, frame in enumerate(swinging()):
        cv2.imwrite(str(tmp_path / f"{number:04}.png"), frame[1:] if number == 740 else frame)
    job, lasts = TrackingJob(tmp_path, TrajectorySettings(min_side=48), denoise=True, is_new=True), []
    recording = surveyed_recording(job, None, scheduler.Scheduler(2))
    with closing(recording), pytest.raises(InputError, match="png is 64×47"):
        lasts.extend(last for _, last in Window.parse(20, 20).over(recording))
    assert lasts[-1] >= 700


def test_still_points_are_seeded_on_the_same_frames_as_in_one_pass(monkeypatch, tmp_path):
    path = saved(tmp_path / "a.npy", swinging()[:890])
    cuts = [each.start for each in Stretches.of(open_video(path), 25, scheduler.ONE_CORE).each[1:]]
    moving = np.zeros(890, int)
    for cut, early in zip(cuts, (22, 9, 0), strict=True):
        moving[cut - early : cut - early + 20] = 1
    saved(path, swinging()[moving.cumsum()])
    found, expected = (np.concatenate(each[2])[:, FRAME] for each in (read(path), uncut(monkeypatch, path)))
    assert len(found) == pytest.approx(len(expected), rel=0.1)
    assert (found % 15 == 0).sum() == pytest.approx((expected % 15 == 0).sum(), rel=0.2)
