"""A long file is read in pieces, and must give what it would give at once."""

import tracemalloc

import numpy as np
import pytest

from jsrda.features.per_frame import array_source, spooled
from jsrda.features.skeleton.source import Skeleton
from tests.skeleton.people import acted, measured, saved, with_column

FRAMES = 20_000  # three pieces


def walking(frames=FRAMES):
    there_and_back = np.concatenate([acted(), acted()[::-1]])
    return np.resize(there_and_back, (frames, 20, 3)) + np.linspace(0, 30, frames)[:, None, None] * [1, 0, 0]


def with_losses(joints):
    joints[np.random.default_rng(0).random(joints.shape[:2]) < 0.05] = np.nan
    joints[::97] = joints[5000:5600] = joints[8700:8800] = 0
    return joints


def hidden_for_minutes(joints):
    joints[3000:18_000, 12:] = joints[:9000, 4:8] = joints[19_000:, 3] = joints[8000:18_000:2] = np.nan
    return joints


def away_for_a_piece(joints):
    joints[8000:18_000] = joints[7000:19_000, 5] = 0
    return joints


def doubted_by_turns(joints):
    joints = with_column(joints)
    joints[::2, :, 3] = 0.05
    return joints


def rare_among_junk(joints):
    junk = with_column(np.random.default_rng(0).normal(size=joints.shape), 0, 0)
    junk[9001:9004] = with_column(joints[:3])
    return junk


def other_axes(joints):
    return joints[..., [0, 2, 1]] * -1000


def in_pixels(joints):
    return with_column(100 * joints[..., :2], 0)


@pytest.mark.parametrize(
    "change",
    [with_losses, hidden_for_minutes, away_for_a_piece, doubted_by_turns, rare_among_junk, other_axes, in_pixels],
)
def test_pieces_join_into_the_poses_of_one_pass(change, monkeypatch):
    joints = change(walking())
    monkeypatch.setattr(spooled, "HELD_BYTES", 1 << 20)
    in_pieces = measured(joints)
    monkeypatch.setattr(array_source, "PIECE_VALUES", joints.size)
    at_once = measured(joints)
    assert in_pieces.form == at_once.form
    # The origin and the unit come from a sample, and no row depends on them.
    ours, expected = (each.values[:] - np.nanmean(each.values[:], (0, 1), float) for each in (in_pieces, at_once))
    unit = np.nansum(ours * expected, dtype=float) / np.nansum(expected**2, dtype=float)
    # One pass also counts the poses that it makes up for a long absence, which the sample leaves out.
    assert unit == pytest.approx(1, abs=0.05 if change in (hidden_for_minutes, away_for_a_piece) else 0.01)
    np.testing.assert_allclose(ours / unit, expected, atol=1e-3)


def test_a_moment_in_an_empty_day_is_found():
    joints = np.zeros((3 * FRAMES, 20, 3), np.float32)
    assert measured(joints).form is None
    joints[30_001:30_004] = acted()[:3]
    found = measured(joints)
    assert found.form == measured(acted()).form
    assert np.flatnonzero(~np.isnan(found.values[:][:, 0, 0])).tolist() == [30_001, 30_002, 30_003]


def test_memory_does_not_follow_the_length(monkeypatch):
    monkeypatch.setattr(spooled, "HELD_BYTES", 1 << 20)
    peaks = []
    for frames in 2 * FRAMES, 8 * FRAMES:
        file = saved(walking(frames))
        tracemalloc.start()
        Skeleton({}).measure(file, None)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.25 * peaks[0]
