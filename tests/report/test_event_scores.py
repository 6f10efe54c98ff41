"""Matching and the event metrics, against sets of frames and plain loops."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from jsrda.events.matching import matches, overlaps
from jsrda.records import SearchedRecording
from jsrda.report import event_scores
from jsrda.report.event_metrics import score_events
from jsrda.report.event_tallies import judge
from tests.report.event_studies import event, of_recordings, search, searched

EVENTS = st.lists(
    st.builds(
        lambda label, start, more: event(label, start, start + more),
        st.sampled_from("ab"),
        st.integers(0, 6),
        st.integers(0, 6),
    ),
    max_size=6,
)


def overlap(one, other):
    first, second = (set(range(each.start, each.end + 1)) for each in (one, other))
    return len(first & second) / len(first | second)


def plain_pairs(found, true):
    """Found to true, the closest pairs first."""
    rated = [
        (-overlap(one, other), i, j)
        for i, one in enumerate(found)
        for j, other in enumerate(true)
        if one.label == other.label and one.start <= other.end and other.start <= one.end
    ]
    pairs = {}
    for negated, i, j in sorted(rated):
        if -negated >= 0.5 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def plain_counts(each):
    return np.array([len(plain_pairs(each.found, each.true)), len(each.true), len(each.found), each.seconds])


def plain_metrics(hits, true, found, seconds):
    precision, recall = 100 * hits / found, 100 * hits / true
    return [2 * precision * recall / (precision + recall), precision, recall, (found - hits) * 3600 / seconds]


def arrays(events):
    return np.array([(e.start, e.end + 1) for e in events]).reshape(-1, 2), np.array([e.label for e in events], str)


def figures(outcome):
    return {each.metric: (each.value, each.low, each.high) for each in event_scores(outcome)}


@settings(max_examples=150)
@given(EVENTS, EVENTS)
def test_matching_agrees_with_sets_of_frames(found, true):
    pairs = plain_pairs(found, true)
    assert overlaps(arrays(found)[0], arrays(true)[0]).tolist() == [[overlap(f, t) for t in true] for f in found]
    assert matches(*arrays(found), *arrays(true)).tolist() == [pairs.get(i, -1) for i in range(len(found))]
    verdicts = [each.matched for each in judge(SearchedRecording("r", "f", 1, true, found)).events]
    assert verdicts == [j in pairs.values() for j in range(len(true))] + [i in pairs for i in range(len(found))]


@pytest.mark.parametrize(("end", "recall"), [(3, 0), (4, 100), (19, 100), (20, 0)])
def test_half_of_the_union_is_enough_and_the_last_frame_counts(end, recall):
    recording = SearchedRecording("r", "f", 2, (event("a", 0, 9),), (event("a", 0, end),))
    assert figures(of_recordings(recording))["event_recall"][0] == recall


def test_a_long_recording_is_matched_in_batches_to_the_same_end(monkeypatch):
    recording, sizes = searched("long", "f", 3600), []
    monkeypatch.setattr("jsrda.report.event_tallies.matches", lambda *a: sizes.append(len(a[2])) or matches(*a))
    found = [each.matched for each in judge(recording).events if not each.is_true]
    assert set(np.flatnonzero(found)) == plain_pairs(recording.found, recording.true).keys()
    assert max(sizes) < len(recording.true) / 2


def test_metrics_are_pooled_and_their_intervals_resample_folds():
    recordings = [searched(f"r{n}", f"f{n % 8}", 60 + 20 * n, skill=0.2 + 0.1 * (n % 8)) for n in range(16)]
    folds = np.array([plain_counts(recordings[n]) + plain_counts(recordings[n + 8]) for n in range(8)])
    generator = np.random.default_rng(0)
    resampled = [plain_metrics(*folds[generator.integers(8, size=8)].sum(axis=0)) for _ in range(2000)]
    tail = NormalDist().cdf(-math.sqrt(8 / 7) * stats.t.ppf(0.975, 7))
    expected = [plain_metrics(*folds.sum(axis=0)), *np.quantile(resampled, [tail, 1 - tail], axis=0)]
    found = figures(of_recordings(*recordings))
    assert [*found] == ["event_f1", "event_precision", "event_recall", "false_alarms_per_hour"]
    assert pytest.approx(np.array(expected), rel=0.01) == np.array([*found.values()]).T


def test_a_flawless_search_still_has_intervals():
    true = tuple(event("a", 10 * n, 10 * n + 5) for n in range(10))
    found = figures(of_recordings(*(SearchedRecording(f"r{n}", f"f{n}", 1200, true, true) for n in range(6))))
    wilson = 60 / (60 + 1.96**2)
    assert found["event_recall"] == found["event_precision"] == pytest.approx((100, 100 * wilson, 100), abs=0.01)
    assert found["event_f1"] == pytest.approx((100, 200 * wilson / (1 + wilson), 100), abs=0.01)
    assert found["false_alarms_per_hour"] == pytest.approx((0, 0, -math.log(0.025) / 2))


@given(st.lists(st.tuples(st.sampled_from("xyz"), EVENTS, EVENTS), min_size=1, max_size=4))
def test_every_interval_holds_its_value(rows):
    recordings = [SearchedRecording(f"r{n}", fold, 60, true, found) for n, (fold, true, found) in enumerate(rows)]
    for metric, (value, low, high) in figures(of_recordings(*recordings)).items():
        assert 0 <= low <= value <= high <= (100 if metric.startswith("event") else 1e4)
        assert low < high


def test_nothing_found_leaves_precision_open_and_a_skipped_task_has_no_scores():
    blind = of_recordings(replace(searched("r", "f", 60), found=()))
    assert figures(blind)["event_precision"] == (0, 0, 100)
    assert event_scores(of_recordings()) == []


def test_the_mean_weighs_tasks_alike_and_a_repeated_task_is_no_new_evidence():
    small, large = search(2, skill=1), search(12, skill=0.5, task=(("a",), "b"))
    judged = [[*map(judge, each.recordings)] for each in (small, large)]
    halves = np.mean([[score.value for score in event_scores(each)] for each in (small, large)], axis=0)
    assert [score.value for score in score_events(judged)] == pytest.approx(halves)
    for twice, once in zip(score_events([judged[0]] * 2), event_scores(small), strict=True):
        assert (twice.low, twice.high) == pytest.approx((once.low, once.high))
