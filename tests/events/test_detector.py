"""The detector on made-up step vectors, and its parts against their definitions."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.events.candidates import candidates, described, lengths_for
from jsrda.events.choosing import Chooser, Scored, choose, voted
from jsrda.events.detector import Detector
from jsrda.events.examples import UNKNOWN, Example, in_folds
from jsrda.events.matching import matches, overlaps

# Actions 0 and 1 have the same two halves in opposite order; the last is never labelled.
HALVES = np.eye(8, dtype=np.float32)[[[0, 1], [1, 0], [2, 3], [4, 5]]]


def action(label, random):
    length = random.integers(8, 17)
    return np.repeat(HALVES[label], [length // 2, length - length // 2], axis=0) + random.normal(0, 0.15, (length, 8))


def recording(seed, count=16):
    random, parts, spans, labels = np.random.default_rng(seed), [], [], []
    for label in random.permutation(count) % 4:
        parts += [np.zeros((random.integers(2, 12), 8)), action(label, random)]
        if label < 3:
            stop = sum(map(len, parts))
            spans.append((stop - len(parts[-1]), stop))
            labels.append(label)
    return Example(np.concatenate(parts, dtype=np.float32), np.array(spans, float), np.array(labels), seed)


def f1(detector, example):
    found = np.array([each[:3] for each in detector.find(example.vectors)]).reshape(-1, 3)
    return (
        2
        * (matches(found[:, :2], found[:, 2], example.spans, example.labels) >= 0).sum()
        / (len(found) + len(example.spans))
    )


@pytest.fixture(scope="module")
def detector():
    return Detector(3).fit([recording(seed) for seed in range(4)])


def test_it_finds_the_actions_and_not_the_unlabelled_one(detector):
    assert f1(detector, recording(9, 60)) > 0.97


def test_one_recording_is_enough():
    assert f1(Detector(3).fit([recording(0, 40)]), recording(9, 60)) > 0.95


def test_cut_clips_are_enough():
    random = np.random.default_rng(0)
    clips = [(label, action(label, random).astype(np.float32)) for label in [0, 1, 2] * 8]
    examples = [Example(v, np.array([[0.0, len(v)]]), np.array([label]), n, True) for n, (label, v) in enumerate(clips)]
    assert f1(Detector(3).fit(examples), recording(9, 60)) > 0.9


def test_spans_of_unknown_label_are_not_taught_as_background():
    examples = [recording(seed) for seed in range(6)]
    for example in examples[1:]:
        example.labels[example.labels == 2] = UNKNOWN
    assert f1(Detector(3).fit(examples), recording(9, 60)) > 0.95


def test_nothing_is_found_where_nothing_happens(detector):
    assert not list(detector.find(np.zeros((500, 8), np.float32), 0.001)) and not list(detector.find([]))


def test_a_higher_threshold_keeps_only_higher_scores(detector):
    vectors = recording(9).vectors
    middle = np.median([each.score for each in detector.find(vectors)])
    assert 0 < len(found := list(detector.find(vectors, middle))) < 12 and min(each.score for each in found) > middle


@pytest.mark.parametrize("at_once", [1, 7, 10_000])
def test_events_come_early_and_do_not_depend_on_the_batches(detector, at_once):
    vectors, read = recording(9, 30).vectors, []
    expected = [each[:3] for each in detector.find(vectors)]
    found = [(each[:3], len(read)) for each in detector.find((read.append(0) or row for row in vectors), None, at_once)]
    np.testing.assert_allclose([event for event, _ in found], expected, atol=1e-3)
    assert all(count < stop + detector.lengths_[-1] + at_once for (_, stop, _), count in found)


@given(st.integers(0, 1000))
def test_with_patience_the_choice_is_the_best_set_without_overlaps(seed):
    random = np.random.default_rng(seed)
    stops = np.sort(random.integers(5, 30, 9))
    spans, worth = np.column_stack([stops - random.integers(1, 6, 9), stops]), random.random(9)
    sets = [some for size in range(10) for some in combinations(range(9), size)]
    best = max(worth[[*some]].sum() for some in sets if all(spans[a, 1] <= spans[b, 0] for a, b in pairwise(some)))
    chosen = choose(spans, worth, 100, 0, np.inf)
    assert worth[chosen].sum() == pytest.approx(best)
    hasty = spans[choose(spans, worth, 0, 0, np.inf)]
    assert (hasty[1:, 0] >= hasty[:-1, 1]).all()


@given(st.integers(0, 1000))
def test_an_event_is_the_mean_of_the_candidates_that_agree_with_it_and_overlaps_no_other(seed):
    random = np.random.default_rng(seed)
    stops = np.sort(random.integers(12, 90, 60))
    spans = np.column_stack([stops - random.integers(2, 13, 60), stops])
    labels, margins, row = random.integers(2, size=60), random.uniform(0.01, 0.5, 60), random.integers(60)
    agree = (overlaps(spans[[row]], spans)[0] > 0.3) & (labels == labels[row]) & (stops <= stops[row] + 4)
    expected = np.average(spans[agree], axis=0, weights=margins[agree])
    np.testing.assert_allclose(voted(spans, labels, margins, row, 4), expected)

    scored, chooser = Scored(spans, labels, 0.4 + margins), Chooser(0.4, 12)
    whole = Chooser(0.4, 12).chosen(scored, np.inf).spans
    assert len(whole) and (np.diff(whole.ravel()) >= 0).all()
    step_by_step = [chooser.chosen(scored.at(stops == now), now).spans for now in range(120)]
    np.testing.assert_allclose(np.concatenate(step_by_step), whole)


@given(st.integers(0, 1000))
def test_a_description_is_the_weighted_means_of_the_parts_and_flanks(seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(20, 4)).astype(np.float32) * (random.random((20, 1)) < 0.8)
    spans = np.sort([random.choice(21, 2, replace=False) for _ in range(3)])
    thirds = np.pad(np.repeat(vectors, 3, axis=0), ((9, 9), (0, 0)))  # so that every edge is a whole row
    for (start, stop), found in zip(3 * spans + 9, described(vectors.astype(np.float32), spans), strict=True):
        edges = np.linspace(start, stop, 4).round().astype(int)
        means = [
            thirds[a:b].mean(axis=0) for a, b in [(start, stop), *pairwise(edges), (start - 9, start), (stop, stop + 9)]
        ]
        parts = np.ravel(
            [
                w * m / np.hypot(np.linalg.norm(m), 0.05)
                for w, m in zip([1, 0.6, 0.6, 0.6, 0.4, 0.4], means, strict=True)
            ]
        )
        np.testing.assert_allclose(found, parts / (np.linalg.norm(parts) or 1), atol=1e-4)


@given(st.integers(3, 40), st.integers(1, 10), st.integers(0, 1000))
def test_every_usual_span_has_a_candidate_close_to_it(shortest, ratio, seed):
    lengths = lengths_for(np.array([shortest] * 5 + [shortest * ratio] * 5))
    random = np.random.default_rng(seed)
    start = random.integers(100)
    span = np.array([[start, start + random.integers(shortest, shortest * ratio + 1)]])
    assert overlaps(candidates(lengths, 0, span[0, 1] + 50, is_end=True), span).max() >= 0.7


def test_one_recording_is_cut_between_its_events():
    whole = recording(0, 40)
    pieces = [piece for fold in in_folds([whole]) for piece in fold]
    np.testing.assert_array_equal(np.concatenate([piece.labels for piece in pieces]), whole.labels)
    np.testing.assert_array_equal(np.concatenate([piece.vectors for piece in pieces]), whole.vectors)
    assert len(pieces) == 5
