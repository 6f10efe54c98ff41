import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.video.retiming import retimed
from tests.trajectories.scenes import film


def clock(times):
    """Frames too small for flow, whose brightness is 50 times their time."""
    return [(np.full((4, 4), round(50 * time), np.uint8), time) for time in times]


@pytest.mark.parametrize("fps", [23.976, 25, 27])
def test_footage_at_about_the_rate_passes_as_it_is(fps):
    frames = clock(np.round(np.arange(100) / fps, 3))
    found = list(retimed(frames, 25))
    assert [position for _, position in found] == list(range(100))
    assert all(new is old for (new, _), (old, _) in zip(found, frames, strict=True))


@given(st.lists(st.floats(0.005, 0.035) | st.floats(0.045, 0.12), max_size=40))
def test_any_timestamps_give_the_picture_of_each_tick(intervals):
    times = np.cumsum([0, *intervals])
    found = list(retimed(clock(times), 25))
    ticks = np.arange(len(found)) / 25
    assert -0.0021 <= times[-1] - ticks[-1] < 0.04
    assert [frame[0, 0] for frame, _ in found] == pytest.approx(50 * ticks, abs=1.2)
    assert np.interp([position for _, position in found], range(len(times)), times) == pytest.approx(ticks, abs=0.0021)


def test_a_dropped_frame_is_filled_in_and_a_long_pause_is_not():
    positions = [position for _, position in retimed(clock([0, 0.04, 0.12, 0.16, 4, 4.04]), 25)]
    assert positions == pytest.approx([0, 1, 1.5, 2, 3, 4, 5])


def test_frames_in_between_follow_the_motion():
    truth = np.array(film(count=4, velocity=(2, 1))[0])
    found = np.array([frame for frame, _ in retimed([(truth[0], 0), (truth[3], 0.12)], 25)])
    inside = np.s_[1, 26:56, 48:76]
    blend = np.array([truth[0], truth[0] * (2 / 3) + truth[3] / 3])
    assert np.abs(found[inside] - truth[inside].astype(float)).mean() < np.abs(blend[inside] - truth[inside]).mean() / 4


@pytest.mark.parametrize("shape", [(8, 8), (32, 32), (32, 900), (900, 33), (95, 1500), (96, 97)])
def test_any_shape(shape):
    frame = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.array_equal([new for new, _ in retimed([(frame, 0), (frame, 0.08)], 25)], [frame] * 3)
