import subprocess
import sys
import tracemalloc
from itertools import cycle, islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pydantic import ValidationError

from jsrda.errors import InputError
from jsrda.trajectories import TrajectorySettings, format_idt, mirror, set_relative_time, track, warm_up
from jsrda.trajectories.columns import DESCRIPTORS, FRAME, LENGTH, MEAN_X, RELATIVE_TIME, RELATIVE_X, SCALE
from tests.trajectories.scenes import agreement, extract, film


@pytest.mark.parametrize("limits", [{}, {"min_side": 240}, {"min_side": None, "max_side": 80}])
def test_positions_are_in_original_pixels(limits):
    rows, points = extract(film()[0], **limits)
    on_mover = points[(rows[:, FRAME] == 15) & (abs(points[:, 0] - [60, 40]).max(axis=1) < 10)]
    np.testing.assert_allclose(np.median(on_mover[:, -1] - on_mover[:, 0], axis=0), [15, 30], atol=0.5)
    np.testing.assert_allclose(rows[:, 1:5], np.hstack([points.mean(axis=1), points.std(axis=1)]), atol=1e-3)
    np.testing.assert_allclose(rows[:, LENGTH], np.linalg.norm(np.diff(points, axis=1), axis=2).sum(axis=1), rtol=5e-3)
    np.testing.assert_allclose(rows[:, 7:9], rows[:, 1:3] / [160, 120], atol=1e-5)


@pytest.mark.parametrize(("size", "method"), [((240, 180), cv2.INTER_CUBIC), ((80, 60), cv2.INTER_AREA)])
def test_rescaling_is_bicubic_up_and_area_down(size, method):
    frames, _ = film()
    rows, _ = extract(frames, min_side=size[1], max_side=size[1])
    expected, _ = extract([cv2.resize(frame, size, interpolation=method) for frame in frames], min_side=None)
    assert len(rows)
    np.testing.assert_array_equal(rows[:, 10:], expected[:, 10:])


@given(st.integers(32, 80), st.integers(32, 80), st.sampled_from(["auto", "fixed", "moving"]), st.integers(0, 3))
def test_any_footage_gives_sound_repeatable_rows(width, height, camera, kind):
    y, x = np.mgrid[:height, :width]
    frames = [
        film(size=(width, height), mover=(20, 20), start=(0, 0), velocity=(1.2, 0.5))[0],
        np.random.default_rng(0).integers(0, 256, (20, height, width), np.uint8),
        [((x + y + 2 * number) // 4 % 2 * 255).astype(np.uint8) for number in range(20)],
        [np.full((height, width), number % 2 * 255, np.uint8) for number in range(20)],
    ][kind]
    rows, _ = extract(frames, camera=camera, min_side=None)
    np.testing.assert_array_equal(rows, extract(frames, camera=camera, min_side=None)[0])
    assert np.isfinite(rows).all() and (np.diff(rows[:, FRAME] * 100 + rows[:, SCALE]) >= 0).all()
    np.testing.assert_allclose(np.linalg.norm(rows[:, 10:40].reshape(-1, 15, 2), axis=2).sum(axis=1), 1, atol=1e-5)
    for name in "hog", "hof", "mbhx", "mbhy":
        lengths = np.linalg.norm(rows[:, DESCRIPTORS[name]], axis=1)
        assert ((lengths > 0.7) & (lengths < 3**0.5 + 1e-5)).all()


def test_a_shorter_clip_gives_the_same_first_rows():
    frames, _ = film(count=35)
    rows, _ = extract(frames)
    for count in 0, 1, 15, 16, 17, 31:
        np.testing.assert_allclose(extract(frames[:count])[0], rows[rows[:, FRAME] < count], atol=2e-3)
    assert rows[0, FRAME] == 15


def test_memory_does_not_grow_with_length():
    warm_up()
    frames, _ = film()

    def peak(count):
        tracemalloc.start()
        assert sum(len(batch.rows) for batch in track(islice(cycle(frames + frames[::-1]), count))) > count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(1000) < 1.1 * peak(100)


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([np.zeros((20, 99), np.uint8)], {"min_side": None}, "too small"),
        ([np.zeros((0, 99), np.uint8)], {}, "too small"),
        ([np.zeros((2, 4000), np.uint8)], {}, "too large"),
        ([np.zeros((99, 99, 3), np.uint8)], {}, "grey"),
        ([np.zeros((99, 99))], {}, "frame 0 is float64"),
        ([np.zeros((99, 99), np.uint8), np.zeros((99, 98), np.uint8)], {}, "frame 1"),
        (np.zeros((3, 99, 99), np.uint8), {"homographies": [np.eye(3)]}, "too few"),
        (np.zeros((3, 99, 99), np.uint8), {"homographies": [np.eye(2)]}, "3×3"),
        (np.zeros((3, 99, 99), np.uint8), {"boxes": {1: np.ones((1, 5))}}, "boxes of frame 1"),
    ],
)
def test_bad_input_is_named(frames, options, message):
    with pytest.raises(InputError, match=message):
        extract(frames, **options)


def test_limits_must_be_in_order():
    with pytest.raises(ValidationError, match="above max_side"):
        TrajectorySettings(min_side=500)


def test_mirror_gives_the_flipped_clips_rows():
    frames, _ = film(velocity=(2, 1), count=16)
    rows, flipped = (extract(clip)[0] for clip in (frames, [frame[:, ::-1] for frame in frames]))
    rows, flipped = rows[rows[:, SCALE] == 1], flipped[flipped[:, SCALE] == 1]
    share, errors = agreement(flipped, mirror(rows, 160), 0.1)
    assert share > 0.9 and max(errors.values()) < 0.1  # an even patch lies one pixel aside after the flip
    np.testing.assert_allclose(mirror(mirror(rows, 160), 160), rows, atol=1e-4)
    np.testing.assert_array_equal(mirror(rows)[:, MEAN_X], rows[:, MEAN_X])
    np.testing.assert_allclose(mirror(rows)[:, RELATIVE_X], mirror(rows, 160)[:, RELATIVE_X], atol=0.01)


def test_relative_time():
    rows = np.zeros((3, 436), np.float32)
    rows[:, FRAME] = 100, 125, 900
    set_relative_time(rows, 50, first_frame=100)
    np.testing.assert_allclose(rows[:, RELATIVE_TIME], [0, 0.35, 0.999])


@given(arrays(np.float32, st.sampled_from([(0, 436), (2, 436)]), elements=st.floats(-1e6, 1e6, width=32)))
def test_text_is_printfs(rows):
    line = "%.0f\t" + "%f\t" * 39 + "%.7f\t" * 396 + "\n"
    assert format_idt(rows).decode() == "".join(line % tuple(row) for row in rows)


def test_light_names_need_no_numba():
    code = "from jsrda.trajectories import TrajectorySettings, mirror; import sys; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
