"""Paired differences against their definitions and SciPy, and their error rates by simulation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, norm, permutation_test

from jsrda.report import Outcome, Prediction, Study, score
from jsrda.report.comparisons import Analysis
from jsrda.report.differences import difference
from jsrda.report.intervals import paired_bounds
from jsrda.report.sign_flips import sign_flips
from jsrda.report.tallies import Tally
from tests.report import reference
from tests.report.studies import outcome, skip, tasks


def made(rows, right, protocol="leave-one-actor-out"):
    """`rows` holds (clip, actor, label, held out, repeat)."""
    predictions = (
        Prediction("fold", clip, actor, label, label if is_right else "?", *rest)
        for (clip, actor, label, *rest), is_right in zip(rows, right, strict=True)
    )
    return Outcome("svm", protocol, ("cam0",), "cam1", "real", tuple(predictions))


def between(*pairs, metric="accuracy"):
    return difference([(Tally(method), Tally(baseline)) for method, baseline in pairs], metric)


def by_actor(method_counts, baseline_counts, clips=280):
    """Both are right on an actor's first clips."""
    rows = [(f"{actor}-{clip}", str(actor), "a") for actor in range(len(method_counts)) for clip in range(clips)]
    return [made(rows, [c < n for n in counts for c in range(clips)]) for counts in (method_counts, baseline_counts)]


def scipy_p(values):
    return permutation_test([values], np.sum, permutation_type="samples", n_resamples=np.inf).pvalue


@pytest.mark.parametrize("protocol", ["leave-one-actor-out", "random-split", "fixed-split"])
@pytest.mark.parametrize("metric", ["accuracy", "mean_class_accuracy"])
def test_p_is_that_of_swapping_each_actors_answers_in_all_tasks_and_repeats(protocol, metric):
    generator, pairs = np.random.default_rng(0), []
    for actors in (6, 5):
        clips = [(f"{actors}-{n}", str(generator.integers(actors)), generator.choice([*"aaabc"])) for n in range(30)]
        rows = [(*clip, None, repeat) for repeat in "xy" for clip in clips if generator.random() < 0.7]
        pairs.append([made(rows, generator.random(len(rows)) < rate, protocol) for rate in (0.7, 0.6)])
    found = between(*pairs, metric=metric)
    expected = reference.swap_test(protocol, metric, [[each.predictions for each in pair] for pair in pairs])
    assert (found.value, found.p) == pytest.approx(expected)


@pytest.mark.parametrize("units", [6, 9, 12])
def test_the_interval_holds_just_the_differences_that_scipys_test_keeps(units):
    generator = np.random.default_rng(units)
    weights = generator.dirichlet(np.full(units, 3))
    parts = weights * generator.normal(0.05, 0.1, units)
    found = sign_flips(parts, weights)
    assert found.p == pytest.approx(scipy_p(parts))
    for end, outwards in ((found.low, -1e-6), (found.high, 1e-6)):
        assert scipy_p(parts - (end + outwards) * weights) <= 0.05 < scipy_p(parts - (end - outwards) * weights)


def test_over_clips_it_is_mcnemars_exact_test():
    rows = [(str(clip), None, "a") for clip in range(1003)]
    pair = made(rows, np.arange(1003) >= 14), made(rows, np.arange(1003) < 1003 - 26)
    found = between(pair)
    assert (found.better, found.worse, found.exact, found.units) == (26, 14, False, {"clip": 1003})
    assert found.p == pytest.approx(binomtest(26, 40).pvalue, abs=0.008)
    assert between([replace(each, predictions=each.predictions[::-1]) for each in pair]) == found


def test_a_steady_gain_shows_although_the_two_intervals_overlap():
    baseline = np.arange(200, 272, 8)
    pair = by_actor(baseline + np.tile([5, 7, 6], 3), baseline)
    found = between(pair)
    assert score(pair[0])[0].low < score(pair[1])[0].value
    assert (found.p, found.better, found.worse) == (2 / 2**9, 9, 0)
    assert 0 < found.low < found.value == pytest.approx(100 * 6 / 280)


def test_repeating_a_task_adds_no_evidence():
    pair = by_actor([9, 8, 7, 9, 5, 6, 9], [7, 8, 8, 6, 4, 6, 5], clips=10)
    assert between(pair, pair, pair) == replace(between(pair), tasks=3)


def test_methods_that_agree_still_get_an_interval():
    found = between(by_actor([10] * 6, [10] * 6, clips=10))
    assert (found.value, found.p, found.low) == (0, 1, -found.high)
    assert found.high == pytest.approx(100 * norm.isf(0.025) * 2**0.5 / 62)


def test_the_least_width_is_bonett_and_prices():
    won, lost = (7 + 1) / 52, (2 + 1) / 52
    radius = norm.isf(0.025) * ((won + lost - (won - lost) ** 2) / 52) ** 0.5
    parts = np.repeat([1, -1, 0], [7, 2, 41]) / 50
    assert paired_bounds(parts, np.full(50, 1 / 50)) == pytest.approx((won - lost - radius, won - lost + radius))


def test_five_actors_bound_nothing():
    found = between(by_actor([10] * 5, [0] * 5, clips=10))
    assert (found.value, found.low, found.high, found.p, found.bounded) == (100, -100, 100, 1 / 16, False)


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.integers(2, 20), st.integers(1, 8), st.floats(0, 1))
def test_interval_and_test_agree_and_mirror(seed, actors, clips, rate):
    generator = np.random.default_rng(seed)
    pair = by_actor(generator.binomial(clips, rate, actors), generator.binomial(clips, 0.5, actors), clips)
    found, mirrored = between(pair), between(pair[::-1])
    assert found.low <= found.value <= found.high
    assert (found.p <= 0.05) == (not found.low <= 0 <= found.high)
    assert (mirrored.p, -mirrored.high, -mirrored.low) == pytest.approx((found.p, found.low, found.high))


def test_the_clips_interval_does_not_overrule_the_test():
    rows = [(f"{actor}-{clip}", str(actor), "a") for actor in range(8) for clip in range(11)]
    found = between([made(rows, np.tile(np.arange(11) % 2 == side, 8)) for side in (0, 1)])  # each actor: 6 against 5
    assert found.p < 0.05 and found.low > 0


def simulated(protocol, metric, skills, runs=300):
    """Nine actors with unequal numbers of clips, each of whom suits each method differently.

    A skill is a method's rate on the classes that it has seen, and on the held-out one.
    """
    generator = np.random.default_rng(0)
    for _ in range(runs):
        actors = generator.permutation(np.repeat(np.arange(9), generator.integers(12, 30, 9)))
        clips = [(str(clip), str(actor), "abc"[clip % 3]) for clip, actor in enumerate(actors)]
        folds = "abc" if protocol == "unseen-action" else "xy" if protocol == "random-split" else "x"
        rows = [(*clip, fold, fold) for fold in folds for clip in clips]
        pair = []
        for seen, unseen in skills:
            draws = np.tile(generator.random(len(clips)) + generator.uniform(-0.15, 0.15, 9)[actors], len(folds))
            pair.append(made(rows, draws < [unseen if row[2] == row[3] else seen for row in rows], protocol))
        yield between(pair, metric=metric)


CASES = [
    ("leave-one-actor-out", "accuracy"),
    ("random-split", "mean_class_accuracy"),
    ("unseen-action", "harmonic_mean"),
]


@pytest.mark.parametrize(("protocol", "metric"), CASES)
def test_equal_methods_differ_one_time_in_twenty(protocol, metric):
    second = (0.4, 0.8) if metric == "harmonic_mean" else (0.8, 0.4)  # equal in the metric, though not in its parts
    assert 0.015 <= np.mean([found.p <= 0.05 for found in simulated(protocol, metric, [(0.8, 0.4), second])]) <= 0.08


@pytest.mark.parametrize(("protocol", "metric"), CASES)
def test_intervals_cover_the_true_difference(protocol, metric):
    truth = 75 - (2 * 20 * 85 / (20 + 85) if metric == "harmonic_mean" else 20)
    results = simulated(protocol, metric, [(0.75, 0.75), (0.2, 0.85)])
    assert 0.92 <= np.mean([found.low <= truth <= found.high for found in results]) <= 0.985


def test_methods_are_compared_with_the_first_that_ran_on_the_tasks_that_both_ran():
    one, two = tasks(2)
    outcomes = [skip(outcome("a", task=task), "no pairs") for task in (one, two)]
    outcomes += [outcome("b", task=one), skip(outcome("b", task=two), "no pairs"), outcome("b", input="noise")]
    outcomes += [outcome("c", task=one), outcome("c", task=two, skill=0), outcome("d", task=two)]
    (contrast,) = Analysis(Study("d", "real", 1, tuple(outcomes))).comparisons[0].contrasts
    assert (contrast.series.name, contrast.baseline.name) == ("c", "b")
    assert contrast.difference("accuracy") == between((outcomes[5], outcomes[2]))
