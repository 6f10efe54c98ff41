"""The shortcuts for a model's input: resting while nothing changes, and reducing large frames in the decoder."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from jsrda.features.trajectories.stillness import with_rests
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.trajectories import TrajectorySettings
from jsrda.trajectories.columns import FRAME
from tests.video.footage import encode, scene


def room(places, contrast=1.0, noise=0.0):
    """A textured box at each of these distances from the left."""
    random = np.random.default_rng(0)
    wall, box = (cv2.resize(random.uniform(-60, 60, (s // 4, s // 4)), (s, s)) for s in (96, 32))
    frames = [wall + cv2.warpAffine(contrast * box, np.array([[1, 0, x], [0, 1, 30.0]]), (96, 96)) for x in places]
    return (128 + np.array(frames) + random.normal(0, noise, (len(places), 96, 96))).clip(0, 255).astype(np.uint8)


def rows_of(path, is_new):
    job = TrackingJob(path, TrajectorySettings(), denoise=True, is_new=is_new)
    steps = list(job.steps(job.open()))
    numbers = [number for number, _ in steps]
    assert numbers == sorted(set(numbers)) and all((batch.rows[:, FRAME] == number).all() for number, batch in steps)
    return np.concatenate([batch.rows for _, batch in steps]), numbers[-1]


@pytest.mark.parametrize("still", [200, 209, 224])
@pytest.mark.parametrize("noise", [0, 3])
def test_an_action_after_a_rest_has_the_same_trajectories(tmp_path, still, noise):
    np.save(path := tmp_path / "a.npy", room(np.r_[[5] * still, np.linspace(5, 55, 30), [55] * 190], noise=noise))
    (found, last), (expected, _) = rows_of(path, True), rows_of(path, False)
    assert len(expected) > 100 and last == still + 219
    np.testing.assert_allclose(found[:, :3].mean(axis=0), expected[:, :3].mean(axis=0), atol=1)
    assert len(found) == pytest.approx(len(expected), rel=0.05)


@pytest.mark.parametrize(("speed", "contrast", "rests"), [(0, 1, True), (0.1, 1, False), (0.4, 0.1, False)])
def test_slow_and_faint_movers_are_tracked(speed, contrast, rests):
    frames = room(np.abs(speed * np.arange(300) % 100 - 50), contrast)
    marked = list(with_rests(iter(frames)))
    np.testing.assert_array_equal([frame for frame, _ in marked], frames)
    assert sum(mark for _, mark in marked) == 150 * rests


@pytest.mark.parametrize(("turn", "stored"), [(0, "yuv420p"), (90, "yuv420p"), (0, "yuvj420p"), (0, "yuv420p10le")])
def test_the_decoder_gives_nearly_the_frames_that_are_reduced_afterwards(tmp_path, turn, stored):
    colours = np.stack([scene(3, 960, 720), 255 - scene(3, 960, 720)[:, ::-1], scene(3, 960, 720)[:, :, ::-1]], axis=3)
    path = encode(
        tmp_path / "a.mp4",
        colours,
        "libx264",
        given="bgr24",
        stored=stored,
        prepare=lambda s: s.set_display_rotation(turn),
    )
    job = TrackingJob(path, TrajectorySettings(max_side=120), denoise=True)
    found, expected = (np.array([*each.open().denoised_frames()], float) for each in (replace(job, is_new=True), job))
    assert found.shape == expected.shape == ((3, 160, 120) if turn else (3, 120, 160))
    assert 0 < np.abs(found - expected).mean() < 2 and (found - expected).std() < 1
