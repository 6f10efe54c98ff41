import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.video import noise
from jsrda.video.activity import mover_size, moves
from jsrda.video.noise import halved, measured
from tests.trajectories.scenes import camera_step, film


def noisy(frames, deviation, seed=0):
    return (
        np.rint(frames + np.random.default_rng(seed).normal(0, deviation, np.shape(frames)))
        .clip(0, 255)
        .astype(np.uint8)
    )


def denoised(frames):
    return list(noise.denoised(measured(frames)))


def error(frames, truth):
    return np.sqrt(np.mean((np.array(list(frames), float) - truth) ** 2))


@pytest.fixture(scope="module")
def clean():
    return np.array(film(count=40)[0])


@given(st.floats(1, 15), st.integers(0, 99))
def test_the_deviation_is_measured_beside_a_mover(clean, deviation, seed):
    found = {level.deviation for _, level in measured(noisy(clean, deviation, seed))}
    assert list(found) == pytest.approx([deviation] * len(found), rel=0.12)


@pytest.mark.parametrize("level", [0, 255])
def test_black_bars_and_burnt_out_areas_do_not_hide_noise(clean, level):
    frames = noisy(clean, 6)
    frames[:, :, :80] = level
    assert next(measured(frames))[1].deviation == pytest.approx(6, rel=0.12)


@pytest.mark.parametrize("pan", [(0, 0), (1.5, 0.5)])
@pytest.mark.parametrize("count", [1, 2, 5, 33])
def test_clean_frames_pass_unchanged(pan, count):
    frames = noisy(np.array(film(camera_step(pan), count=count)[0]), 0.3)
    assert np.array_equal(denoised(frames), frames)


def test_denoising_comes_nearer_to_the_truth_also_on_the_mover(clean):
    frames = np.array(denoised(noisy(clean, 10)))
    assert error(frames, clean) < 6
    assert error(frames[20, 62:98, 62:98], clean[20, 62:98, 62:98]) < 8


def test_only_the_noisy_part_of_a_recording_is_touched(clean):
    frames = np.concatenate([clean[:32], noisy(clean[:32], 8), clean[:32]])
    changed = [not np.array_equal(new, old) for new, old in zip(denoised(frames), frames, strict=True)]
    assert changed == [False] * 32 + [True] * 32 + [False] * 32


@pytest.mark.parametrize("deviation", [1, 4, 12])
def test_a_noisy_still_scene_stands_still_and_a_mover_does_not(clean, deviation):
    still, moving = (denoised(noisy(frames, deviation)) for frames in (clean[[0] * 20], clean[:20]))
    assert not moves(halved(still[10]), halved(still[14]))
    assert moves(halved(moving[10]), halved(moving[14]))


def test_a_dim_mover_counts_in_a_dim_picture(clean):
    assert moves(*(halved(100 + frame * 0.08) for frame in clean[[0, 4]]))


@pytest.mark.parametrize("deviation", [0, 6])
@pytest.mark.parametrize("height", [24, 48, 80])
def test_the_size_of_a_mover(height, deviation):
    frames = denoised(noisy(np.array(film(mover=(14, height), velocity=(1, 0))[0]), deviation))
    assert mover_size(halved(frames[8]), halved(frames[12])) * 120 == pytest.approx(height, abs=8)


def test_noise_that_was_enlarged_with_the_picture(clean):
    still = [cv2.resize(frame, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC) for frame in noisy(clean[[0] * 20], 5)]
    assert 3 < next(measured(still))[1].deviation < 5  # enlarging smooths it a little
    frames = denoised(still)
    assert moves(halved(still[10]), halved(still[14])) and not moves(halved(frames[10]), halved(frames[14]))


def test_flicker_is_no_motion(clean):
    assert not moves(halved(clean[0] * 0.92), halved(clean[0] * 1.05 + 3))


@pytest.mark.parametrize(("pan", "zoom", "gain"), [((0.1, 0.1), 1, 1), ((1.3, -0.6), 1, 1), ((0, 0), 1.005, 1.1)])
def test_the_size_of_a_mover_before_a_camera_that_moves_or_flickers(pan, zoom, gain):
    frames = film(camera_step(pan, zoom), mover=(14, 48), velocity=(-1, 0))[0]
    assert mover_size(halved(frames[0]), halved(frames[4] * gain)) * 120 == pytest.approx(48, abs=10)
