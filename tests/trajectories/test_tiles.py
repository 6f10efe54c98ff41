"""Leaving out the still tiles, beside refining them all."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.trajectories import pyramid
from jsrda.trajectories.planes import level_view
from jsrda.video import open_video
from tests.trajectories import reference
from tests.trajectories.scenes import agreement, extract, film, texture


def both_ways(monkeypatch, frames, **settings):
    tiled, _ = extract(frames, **settings)
    monkeypatch.setattr(pyramid, "TILED_LEVELS", 0)
    return extract(frames, **settings)[0], tiled


@given(st.integers(130, 200), st.integers(130, 160), st.floats(0, 1), st.floats(0, 1), st.integers(1, 5))
def test_flow_is_the_definitions_where_it_is_fast_and_zero_far_away(width, height, across, down, speed):
    start = round(across * (width - 25)), round(down * (height - 25))
    frames, _ = film(size=(width, height), count=2, mover=(20, 20), start=start, velocity=(speed, 1))
    stages = pyramid.Pyramid(width, height)
    (flow,) = stages.new_flows(1)
    for frame, images in zip(frames, stages.new_images(2), strict=True):
        images.views[0][:] = frame
        flow[:] = 9  # what an earlier frame left
        stages.flow_to_next(images, flow)
    found = level_view(flow, stages.levels[0], 2).transpose(1, 0, 2)
    expected = reference.flows(*frames, len(stages.levels))[0]
    error, fast = abs(found - expected).max(axis=0), abs(expected).max(axis=0) > 0.5
    assert (found == 0).mean() > 0.5 and np.quantile(error, 0.98) < 0.05 and np.median(error[fast]) < 1e-3


@pytest.mark.parametrize(("side", "contrast", "speed"), [(6, 1, 1.3), (20, 0.15, 1.3), (30, 1, 0.2), (30, 0.15, 0.4)])
def test_small_faint_and_slow_movers_keep_their_tracks(monkeypatch, side, contrast, speed):
    wall, patch = 128 + 0.2 * (texture(320, 240) - 128.0), 128 + contrast * (texture(side, side, 1) - 128.0)
    frames = [
        cv2.warpAffine(
            patch, np.array([[1, 0, 100 + x], [0, 1, 100]]), (320, 240), wall.copy(), 1, cv2.BORDER_TRANSPARENT
        )
        for x in np.cumsum([1.6 if number % 8 == 5 else speed for number in range(32)])
    ]
    whole, tiled = both_ways(monkeypatch, np.round(frames).astype(np.uint8))
    assert len(whole) > 20 and agreement(whole, tiled, 0.1)[0] > 0.95


@pytest.mark.parametrize("camera", ["auto", "moving"])
def test_a_real_street_keeps_its_tracks(monkeypatch, real_data, camera):
    whole, tiled = both_ways(monkeypatch, list(open_video(real_data / "timing/vtest320.avi").frames()), camera=camera)
    share, errors = agreement(whole, tiled, 0.1)
    assert 0.99 <= share < 1 and max(errors.values()) < 0.01 and len(tiled) == pytest.approx(len(whole), rel=0.005)
