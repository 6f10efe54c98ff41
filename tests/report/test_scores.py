from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from jsrda.report import NO_MOTION, Outcome, Prediction, mean_score, score
from jsrda.report.intervals import resampled_sums, wilson_bounds
from tests.report import reference
from tests.report.studies import outcome, skip

PROTOCOLS = [
    "leave-one-actor-out",
    "unpaired",
    "leave-one-class-out",
    "leave-one-class-out-without-actor",
    "random-split",
    "fixed-split",
    "unseen-action",
]
CLASSES = st.sampled_from("abc")
ROWS = st.tuples(st.integers(0, 5), CLASSES, st.sampled_from([*"abc", NO_MOTION]), CLASSES, st.sampled_from("xyz"))


def made(predictions, protocol="leave-one-actor-out"):
    return Outcome("svm", protocol, ("cam0",), "cam1", "real", tuple(predictions))


def by_actor(right_counts, clips=20, named=True):
    return made(
        Prediction("fold", f"{actor}-{clip}", str(actor) if named else None, "a", "a" if clip < right else "b")
        for actor, right in enumerate(right_counts)
        for clip in range(clips)
    )


def width(result):
    return result.high - result.low


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(rows=st.lists(ROWS, max_size=40), actors=st.integers(0, 4))
def test_metrics_match_their_definitions(protocol, rows, actors):
    rows = [(0, "a", "a", "a", "x"), (1, "b", "a", "a", "x"), *rows]
    predictions = [
        Prediction("fold", f"{label}{clip}", str(clip % actors) if actors else None, label, *rest)
        for clip, label, *rest in rows
    ]
    scores = score(made(predictions, protocol))
    assert {s.metric: s.value for s in scores} == pytest.approx(reference.metrics(protocol, predictions))
    scores = score(made(predictions, protocol), all_metrics=True)
    assert {s.metric: s.value for s in scores} == pytest.approx(reference.all_metrics(protocol, predictions))
    assert all(0 <= s.low <= s.value <= s.high <= 100 and s.low < s.high for s in scores)
    assert scores[-1].n == len(predictions)


def test_the_order_of_predictions_does_not_matter():
    original = outcome(protocol="unseen-action")
    assert score(replace(original, predictions=original.predictions[::-1])) == score(original)


def test_actors_who_differ_widen_the_interval():
    counts = [20, 20, 20, 20, 20, 2, 2, 2, 2, 2]
    assert width(score(by_actor(counts))[0]) > 3 * width(score(by_actor(counts, named=False))[0])


def test_without_actors_the_groups_are_resampled():
    actors = by_actor([20, 20, 20, 2, 2, 2])
    assert score(made(replace(p, actor=None, group=p.actor) for p in actors.predictions)) == score(actors)
    assert score(made(replace(p, group=p.clip) for p in actors.predictions)) == score(actors)


def test_a_rare_class_widens_the_interval_of_the_class_mean():
    rows = [Prediction("fold", str(clip), None, label, label) for clip, label in enumerate("a" * 196 + "b" * 4)]
    pooled, by_class = score(made(rows), all_metrics=True)
    effective_clips = 2**2 / (1 / 196 + 1 / 4)
    assert (pooled.low, by_class.low) == pytest.approx([100 * wilson_bounds(1, n)[0] for n in (200, effective_clips)])


def test_a_clip_in_several_folds_counts_once():
    once = by_actor([12] * 5, named=False)
    repeated = made((replace(p, repeat=str(r)) for r in range(5) for p in once.predictions), "random-split")
    assert (score(repeated)[0].low, score(repeated)[0].high) == pytest.approx((score(once)[0].low, score(once)[0].high))


@pytest.mark.parametrize("right", [0, 7, 20])
def test_actors_who_agree_get_wilsons_interval(right):
    (result,) = score(by_actor([right] * 3))
    expected = binomtest(3 * right, 60).proportion_ci(method="wilson")
    assert (result.low, result.high) == pytest.approx((100 * expected.low, 100 * expected.high), abs=1e-4)
    assert wilson_bounds(right / 20, 60) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_single_actor_is_resampled_by_clip():
    assert score(by_actor([12])) == score(by_actor([12], named=False))


def test_intervals_cover_the_true_accuracy():
    generator = np.random.default_rng(1)
    results = [score(by_actor(generator.binomial(20, generator.beta(6, 2, 10))))[0] for _ in range(400)]
    assert 0.92 <= np.mean([s.low <= 75 <= s.high for s in results]) <= 0.98


def test_means_resample_actors_jointly_and_ignore_skipped_tasks():
    first, opposite = by_actor([20, 20, 20, 0, 0, 0]), by_actor([0, 0, 0, 20, 20, 20])
    (alike,) = mean_score([first, first, skip(first, "too few takes")])
    (cancelling,) = mean_score([first, opposite])
    assert (alike.value, alike.n, width(alike)) == (50, 240, width(score(first)[0]))
    assert width(cancelling) < width(alike) / 4


def test_a_mean_weighs_tasks_equally():
    assert mean_score([by_actor([20]), by_actor([0] * 9)])[0].value == 50


def test_a_skipped_task_has_no_score():
    assert score(skip(outcome(), "too few takes")) == []


@pytest.mark.parametrize("units", [3, 700])
def test_every_resample_draws_as_many_units_as_there_are(units):
    counts = np.column_stack([np.ones(units), np.arange(units)])
    sums = resampled_sums(counts, np.arange(units), units)
    assert (sums[:, 0] == units).all()
    assert sums[0, 1] == counts[:, 1].sum()
    assert sums[1:, 1].std() == pytest.approx(np.sqrt(units) * counts[:, 1].std(), rel=0.06)
