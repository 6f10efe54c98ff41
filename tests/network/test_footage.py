"""Which pixels a network is shown."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from jsrda.features.network import footage
from jsrda.features.network.footage import Excerpt, Footage, Sampling, evenly_spaced
from jsrda.video import open_video, write_video
from tests.network.clips import frame_folder, moving_square


def sample(path, colour=True, side=32):
    return Footage(Excerpt(Path(path)), Sampling(8, side, colour)).sample_whole()


def shrunk(frames):
    return np.array([cv2.resize(frame, (32, 32), interpolation=cv2.INTER_AREA) for frame in frames])


def test_frames_are_evenly_spaced_and_in_rgb():
    frames = moving_square(count=22)
    pixels, times = sample(frame_folder("clip", frames))
    np.testing.assert_array_equal(pixels, shrunk(frames[::3]))
    np.testing.assert_allclose(times, np.linspace(0, 1, 8), atol=1e-6)


def test_spacing_follows_time_and_not_frame_numbers():
    numbers, times = evenly_spaced([5.0, 5.1, 5.2, 5.3, 5.9, 7.0, 8.0], 4)
    assert numbers.tolist() == [0, 4, 5, 6]
    np.testing.assert_allclose(times, [0, 0.3, 2 / 3, 1], atol=1e-6)


def test_a_tie_goes_the_same_way_wherever_the_span_lies():
    assert {tuple(evenly_spaced((start + np.arange(4)) / 29.97, 3)[0]) for start in range(200)} == {(0, 2, 3)}


@pytest.mark.parametrize(("count", "numbers"), [(1, [0] * 8), (3, [0, 0, 1, 1, 1, 1, 2, 2])])
def test_a_short_clip_repeats_frames(count, numbers):
    found, times = evenly_spaced(np.arange(count) / 25, 8)
    assert found.tolist() == numbers
    np.testing.assert_allclose(times, np.array(numbers) / 2)


@pytest.mark.parametrize("kind", ["grey", "16 bits", "rainbow", "colour off"])
def test_what_has_no_true_colours_is_shown_in_our_grey(kind):
    ramp = np.array([np.roll(np.tile(np.arange(0, 256, 4, np.uint8), (48, 1)), shift, 1) for shift in range(8)])
    frames = {
        "grey": ramp,
        "16 bits": 29_000 + 3 * ramp.astype(np.uint16),
        "rainbow": np.array([cv2.applyColorMap(frame, cv2.COLORMAP_JET)[..., ::-1] for frame in ramp]),
        "colour off": moving_square(count=8),
    }[kind]
    pixels, _ = sample(frame_folder("clip", frames), colour=kind != "colour off")
    np.testing.assert_array_equal(pixels, shrunk(open_video("clip").frames())[..., None].repeat(3, 3))


def test_a_side_that_shrinks_is_averaged_although_the_other_grows():
    stripes = np.tile(np.array([255, 0, 0, 0], np.uint8), (8, 16, 32))
    assert np.unique(sample(frame_folder("clip", stripes)).pixels).tolist() == [64]


def test_a_long_clip_is_not_held_and_gives_the_same_frames(monkeypatch):
    write_video("long.avi", moving_square(count=600))
    held = sample("long.avi", side=48)
    monkeypatch.setattr(footage, "_HELD_BYTES", 100_000)
    reading = Footage(Excerpt(Path("long.avi")), Sampling(8, 48, True))
    np.testing.assert_array_equal(reading.sample_whole().pixels, held.pixels)
    assert len(reading.times) == 600 and not reading._held


def test_only_a_windows_frames_are_held(monkeypatch):
    frames = moving_square(count=100)
    reading = Footage(Excerpt(frame_folder("clip", frames)), Sampling(8, 32, True))
    monkeypatch.setattr(reading, "_decoded_again", None)
    for known in reading.progress():
        reading.forget_before(known - 8)
        assert len(reading._held) <= 8
    np.testing.assert_array_equal(reading.sample(92, 99).pixels, shrunk(frames[92:]))
