"""Alignment and the corrections, on made-up numbers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from jsrda.adapting.agreement import held_out
from jsrda.adapting.alignment import Alignment, aligned
from jsrda.adapting.correction import GAIN, ScoreCorrection, Twins, corrected_axes
from jsrda.adapting.motion import TICK, Motion
from jsrda.adapting.probabilities import carried
from jsrda.adapting.spans import shared_spans
from jsrda.inference.calibration import Calibration


def happenings(seed, seconds, busy=0.6):
    random, ticks = np.random.default_rng(seed), round(seconds / TICK)
    slow = ndimage.gaussian_filter1d(random.normal(size=ticks), 15)
    return (slow > np.quantile(slow, 1 - busy)) * np.exp(2 * ndimage.gaussian_filter1d(random.normal(size=ticks), 3))


def seen(amounts, seed):
    random = np.random.default_rng(seed)
    return Motion(amounts * np.exp(random.normal(0, 0.15, len(amounts))) + random.uniform(0, 0.03, len(amounts)))


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(-300, 300))
def test_the_offset_is_found_whichever_starts_first(seed, late):
    scene = happenings(seed, 120)
    found = aligned(seen(scene[max(0, -late) :], 1), seen(scene[max(0, late) : -50], 2))
    assert found.is_sure and found.offset == pytest.approx(late * TICK, abs=1.01 * TICK) and found.drift == 0


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([0.02, 0.2, 0.9]), st.sampled_from([20, 60, 600]))
def test_other_happenings_match_nowhere(seed, busy, seconds):
    assert not aligned(*(seen(happenings(seed + n, seconds, busy), n) for n in (1, 2000))).is_sure


def test_stillness_and_a_steady_beat_match_nowhere():
    beat = 1 + np.sin(np.arange(3000) / 3)
    assert not aligned(seen(beat, 0), seen(beat, 1)).is_sure
    assert not aligned(Motion(np.zeros(600)), Motion(np.zeros(1))).is_sure


def test_an_hour_with_a_slow_clock_and_little_action():
    scene, seconds = happenings(0, 3600, busy=0.05), np.arange(0, 3500, TICK)
    found = aligned(seen(scene, 1), seen(np.interp((40 + 1.001 * seconds) / TICK, np.arange(len(scene)), scene), 2))
    assert found.is_sure
    np.testing.assert_allclose(found.in_new(40 + 1.001 * np.array([0, 3400])), [0, 3400], atol=0.3)


def test_spans_lie_in_both_recordings_and_busy_ones_are_preferred():
    old = Motion(np.repeat([0.0, 1.0], [9000, 1000]))
    pair = old, Motion(old.amounts[70:-30]), Alignment(7.0, 0.0, 99, 0)
    spans = shared_spans([pair, pair], [1.6, 3.6], 0.5, 200)
    np.testing.assert_allclose(spans.old - spans.new, 7)
    assert len(spans.old) == 200 and spans.new.min() >= 0 and spans.new.max() <= 990
    assert 0.6 < np.mean(spans.old[:, 1] > 900) < 1

    folds = list(held_out(spans))
    assert sorted(np.concatenate([tested for _, tested in folds])) == list(range(200))
    for fitted, tested in folds:
        first, second = spans.old[fitted, None], spans.old[tested]
        overlap = (first[..., 1] > second[:, 0]) & (first[..., 0] < second[:, 1])
        assert len(fitted) > 100 and not (overlap & (spans.pairs[fitted, None] == spans.pairs[tested])).any()


def ridge(rows, targets, weights, penalty):
    return np.linalg.solve(rows.T * weights @ rows + penalty * np.eye(rows.shape[1]), rows.T * weights @ targets)


@given(st.integers(0, 1000))
def test_the_correction_is_the_mean_of_its_two_regressions(seed):
    random = np.random.default_rng(seed)
    old, new = random.normal(1, 3, (2, 40, 7)).astype(np.float32)
    old_scores, new_scores = random.normal(size=(2, 40, 3)) * [1, 1.2, 1.4]
    weights, rows, queries = random.uniform(0.1, 1, 40), np.arange(5, 40), random.normal(size=(4, 7))
    coefficients, intercepts = ScoreCorrection(Twins(old, new, old_scores, new_scores, weights)).fitted(rows)

    origin, spread = old.mean(axis=0), old.var(axis=0).sum()
    old, new, old_scores, new_scores, weights = (each[rows] for each in (old, new, old_scores, new_scores, weights))
    centred = old_scores - weights @ old_scores / weights.sum()
    targets = old_scores.mean() + GAIN * centred * np.clip(centred.std() / centred.std(axis=0), 0.5, 2)

    def with_constant(vectors):
        return np.column_stack([vectors - origin, np.full(len(vectors), spread**0.5)])

    direct = with_constant(queries) @ ridge(with_constant(new), targets - new_scores, weights, spread)
    blind = (queries - origin) @ ridge(new - old, old_scores - new_scores, weights, spread)
    np.testing.assert_allclose(queries @ coefficients + intercepts, (direct + blind) / 2, atol=1e-3)


def test_corrected_axes_undo_a_linear_change_of_view_and_leave_an_equal_view_alone():
    random = np.random.default_rng(0)
    old, axes = random.normal(size=(900, 12)).astype(np.float32), random.normal(size=(12, 4)).astype(np.float32)
    new = old @ np.linalg.qr(random.normal(size=(12, 12)))[0].astype(np.float32)
    moved = corrected_axes(axes, new[:800], old[:800] @ axes)
    assert np.abs(new[800:] @ moved - old[800:] @ axes).mean() < 0.1 * np.abs(new @ axes - old @ axes).mean()
    np.testing.assert_allclose(corrected_axes(axes, old, old @ axes), axes, atol=1e-4)


@pytest.mark.parametrize(("classes", "lowest"), [(2, 0.4 * 0.5), (5, 0.4 * 0.5 - 1)])
def test_a_calibration_follows_scores_that_have_shrunk(classes, lowest):
    random, before = np.random.default_rng(0), Calibration(0.8, 3.0, 0.5, 0.01, 0.5, 9.0)
    old, weights = random.normal(size=(50, classes)), random.uniform(0.1, 1, 50)
    after = carried(before, old, new := 0.4 * old - 1, weights)
    np.testing.assert_allclose(after.probabilities(new), before.probabilities(old))
    assert after.lowest == pytest.approx(lowest) and after.highest - after.lowest == pytest.approx(0.4 * 8.5)
    assert carried(before, old, 0 * old, weights) is before
