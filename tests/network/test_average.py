"""The encoder of the network's rows."""

import numpy as np

from jsrda.encoding import Average
from jsrda.features.columns import Columns

COLUMNS = Columns("network", 9, {"narrow": slice(1, 3), "wide": slice(3, 9)}, {"time": 0})


def clips(count, seed):
    random = np.random.default_rng(seed)
    return [np.column_stack([np.sort(random.random(8)), random.normal(3, 2, (8, 8))]) for _ in range(count)]


def statistics(clip):
    return np.array([clip[:, 1:].mean(0), np.polyfit(clip[:, 0], clip[:, 1:], 1)[0], clip[:, 1:].std(0)])


def test_a_vector_follows_the_definition():
    training, new = clips(20, 0), clips(3, 1)
    new[0][:, 4] *= 100
    table = np.array([statistics(clip) for clip in training])
    found = Average(trend=0.5, spread=2).fit(training, columns=COLUMNS).transform(new)
    for clip, vector in zip(new, found, strict=True):
        scores = np.clip((statistics(clip) - table.mean(0)) / table.std(0), -3, 3)
        parts = [(w, part) for w, row in zip([1, 0.5, 2], scores, strict=True) for part in (row[:2], row[2:])]
        expected = np.concatenate([weight * part / np.linalg.norm(part) for weight, part in parts])
        np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-5)


def test_still_clips_are_told_apart_by_their_means_alone():
    still = [np.column_stack([clip[:, 0], clip[[0] * 8, 1:]]) for clip in clips(10, 0)]
    vectors = Average().fit_transform(still, columns=COLUMNS)
    np.testing.assert_allclose(np.linalg.norm(vectors[:, :8], axis=1), 1, atol=1e-6)
    assert not vectors[:, 8:].any()
