"""From temperatures to rows, against the definitions."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from jsrda.features.heat import warmth
from jsrda.features.heat.blob import MEASURES, measure_blobs
from jsrda.features.heat.source import Heat
from jsrda.features.per_frame import spooled
from jsrda.video import open_video, stills
from tests.heat.rooms import FPS, action, blob, filmed, recording, write_log

HEAT = Heat({})
places = st.floats(-3, 3)


def measures_of(frame):
    found = measure_blobs(frame[None].astype(np.float32), np.zeros_like(frame, np.float32), FPS)[0]
    return {name: found[part] for name, part in MEASURES.items()}


def stack(frames, name="frames.npy"):
    np.save(name, frames)
    return Path(name)


def warmth_in(frames):
    return np.concatenate([block.pixels for block in warmth.warmth_of(open_video(stack(frames), fps=FPS))])


def rows_in(path, first, last):
    measured = HEAT.measure(path, FPS)
    return HEAT.rows(measured.values[first : last + 1], measured.times[first : last + 1])


@given(places, places, st.floats(0, np.pi))
def test_the_moments_are_those_of_the_weighted_pixels(x, y, angle):
    frame = blob(x + 0.5, y, 2.5, 1, angle) + blob(x + 2, y + 1, warmth=1)
    weights = np.maximum(frame - 0.4 * frame.max(), 0).ravel()
    points = np.indices((16, 16))[::-1].reshape(2, -1).T - 7.5
    centre = np.average(points, 0, weights)
    covariance = np.cov(points.T, aweights=weights, bias=True) + np.eye(2) / 12
    variances, axes = np.linalg.eigh(covariance)
    outward = centre / np.linalg.norm(centre)
    skew = [
        np.average(((points - centre) @ d) ** 3, 0, weights) / (d @ covariance @ d) ** 1.5
        for d in (outward, axes[:, 1])
    ]

    found = measures_of(frame)
    np.testing.assert_allclose(found["centre"], centre, atol=1e-4)
    np.testing.assert_allclose(found["size"][:2] ** 2, variances[::-1], atol=1e-4)
    np.testing.assert_allclose(found["upright"] ** 2, covariance.diagonal(), atol=1e-4)
    np.testing.assert_allclose(found["lean"][0] ** 2, outward @ covariance @ outward, atol=1e-3)
    np.testing.assert_allclose(found["lean"][2:4], [skew[0], abs(skew[1])], atol=1e-3)
    np.testing.assert_allclose(found["ranked"], np.sort(frame, None)[::-1][[0, 1, 3, 6, 10, 15, 22, 32, 45]], 1e-5)
    np.testing.assert_allclose(found["change"][0], FPS * frame.max(), 1e-5)


@pytest.mark.parametrize("turned", [np.rot90, np.fliplr, np.transpose])
def test_turning_the_sensor_changes_only_what_is_meant_to_be_upright(turned):
    frame = blob(2, -3, 2.5, 1, 0.4) + blob(3.5, -2, warmth=1)
    first, second = measures_of(frame), measures_of(turned(frame))
    for name in MEASURES.keys() - {"centre", "axis", "upright"}:
        np.testing.assert_allclose(first[name], second[name], rtol=1e-3, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("shape", [(8, 8), (24, 32), (32, 32)])
def test_lengths_do_not_depend_on_the_number_of_pixels(shape):
    usual, other = (measures_of(blob(2, -1, 3, 2, 1, shape=each)) for each in [(16, 16), shape])
    for name in ("centre", "size"):
        np.testing.assert_allclose(other[name], usual[name], atol=0.12)


def test_warmth_is_the_smoothed_frame_less_its_median_and_the_room():
    frames, _ = recording(0)
    levelled = frames - np.sort(frames.reshape(len(frames), -1))[:, 128, None, None]
    smoothed = ndimage.gaussian_filter(levelled, (0, 0.7, 0.7), mode="nearest")
    np.testing.assert_allclose(warmth_in(frames), smoothed - np.sort(smoothed, axis=0)[90], atol=1e-4)


def test_a_short_clip_keeps_whoever_is_still_and_loses_a_radiator_far_from_a_walker():
    random, radiator = np.random.default_rng(1), blob(-7, -7, warmth=10)
    assert warmth_in(filmed(action("stay", random), random)).max(axis=(1, 2)).min() > 1.2
    walk = np.array([blob(x, 4) for x in np.linspace(-1, 5, 20)])
    np.testing.assert_allclose(warmth_in(filmed(walk + radiator, random)).max(axis=(1, 2)), 1.45, atol=0.25)


def test_warming_up_shows_nobody():
    frames, _ = recording(0)
    frames[:12] *= np.linspace(0.1, 1, 12)[:, None, None]
    assert np.abs(warmth_in(frames)[:12]).max() < 0.2


def test_dropped_pixels_and_frames_change_little():
    frames, events = recording(0)
    whole, (_, first, last) = rows_in(stack(frames), *events[0][1:]), events[0]
    frames[:, 3, 9] = frames[5] = frames[np.random.default_rng(0).random(frames.shape) < 0.01] = np.nan
    holed, size = rows_in(stack(frames), first, last), HEAT.columns.parts["size"]
    assert np.isfinite(HEAT.measure(stack(frames), FPS).values).all()
    np.testing.assert_allclose(holed[:, size], whole[:, size], atol=0.25)


def test_speed_is_per_second_of_the_logs_own_clock():
    frames, events = recording(0)
    speed = HEAT.columns.parts["travel"].start + 1
    quick, slow = (write_log(f"{rate}.csv", frames, np.arange(len(frames)) / rate) for rate in (10, 5))
    found = [np.median(rows_in(path, *events[0][1:])[:, speed]) for path in (quick, slow)]
    np.testing.assert_allclose(found, [6 / 1.9, 3 / 1.9], rtol=0.1)


def test_a_long_file_is_read_twice_in_blocks_and_gives_the_same(monkeypatch):
    path = stack(recording(0)[0])
    at_once = HEAT.measure(path, FPS)
    monkeypatch.setattr(warmth, "_HELD_BYTES", 1)
    monkeypatch.setattr(stills, "BLOCK_BYTES", 7 * 1024)
    monkeypatch.setattr(spooled, "HELD_BYTES", 5000)
    assert len(list(open_video(path).picture_blocks())) > 10
    np.testing.assert_allclose(HEAT.measure(path, FPS).values[:], at_once.values, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("count", [1, 2, 300])
def test_constant_frames_give_finite_rows(count):
    rows = rows_in(stack(np.full((count, 8, 8), 20, np.float32)), 0, count - 1)
    assert rows.shape == (count, HEAT.columns.width) and np.isfinite(rows).all()
