"""Encoders on the rows of sources other than trajectories."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from jsrda.encoding import LLC, AsGiven, Fisher, joined
from jsrda.errors import InputError
from jsrda.features.columns import TRAJECTORIES, Columns, columns_of
from jsrda.store.cache import Cache
from jsrda.store.migrations import upgraded
from tests.encoding.reference import trajectories


def flipped(rows):
    rows = rows[:, [1, 0, 2, 3, 4, 5, 6]]
    rows[:, 6] = 1 - rows[:, 6]
    return rows


PLAIN = columns_of("network", 7)
LIMBS = Columns("limbs", 7, {"arms": slice(0, 4), "hog": slice(4, 6)}, {"x": 6}, flipped)
CLIPS = list(np.random.default_rng(0).random((6, 50, 7), np.float32))


@pytest.mark.parametrize(
    ("encoder", "columns", "dimensions"),
    [
        (LLC(words=9), PLAIN, 9),
        (Fisher(gaussians=3, mirror=0.5), PLAIN, 2 * 3 * 4),
        (Fisher(("hog",), gaussians=3, position=("time", "x"), mirror=0.5), LIMBS, 2 * 3 * (3 + 2)),
    ],
)
def test_an_encoder_knows_its_length_beforehand_and_its_columns_once_stored(encoder, columns, dimensions, tmp_path):
    vectors = encoder.fit_transform(iter(CLIPS), columns=columns)
    assert vectors.shape == (6, dimensions) and clone(encoder).dimensions_for(columns) == dimensions
    Cache(tmp_path).store("encoders", "key", encoder)
    restored = Cache(tmp_path).load("encoders", "key")
    np.testing.assert_array_equal(restored.transform(CLIPS), vectors)
    with pytest.raises(InputError, match=f"{columns.name} must be rows of 7"):
        restored.encode([trajectories(3)])


def test_a_source_brings_its_own_mirror():
    encoder = Fisher(gaussians=3, position=("x",), mirror=1).fit(CLIPS, columns=LIMBS)
    np.testing.assert_allclose(encoder.encode([flipped(CLIPS[0])]), encoder.encode([CLIPS[0]]), atol=2e-3)


def test_mirror_and_position_do_nothing_where_the_source_has_none():
    asked, plain = Fisher(gaussians=3, mirror=1), Fisher(gaussians=3, position=())
    np.testing.assert_array_equal(*(encoder.fit_transform(CLIPS, columns=PLAIN) for encoder in (asked, plain)))


def test_descriptors_choose_among_parts_with_their_names():
    columns = replace(PLAIN, parts={"hog": slice(0, 4), "hof": slice(4, 7)})
    assert LLC(("hof", "shape"), words=5).fit(CLIPS, columns=columns).codebook_.shape == (5, 3)


def test_a_stored_mirror_needs_its_source():
    with pytest.raises(InputError, match="'wings', which is not loaded"):
        Columns.from_plain(LIMBS.as_plain() | {"name": "wings"})


@pytest.mark.parametrize("kind", ["LLC", "Fisher"])
def test_encoders_of_format_1_are_for_trajectories(kind):
    index = upgraded({"$estimator": kind, "parameters": {}, "state": {}}, "encoders", 1)
    assert index["state"]["columns_"] == TRAJECTORIES.as_plain()


def test_as_given_reads_nothing_and_returns_the_one_row():
    encoder = AsGiven().fit_lazily([1, 1], lambda *_: pytest.fail("a row was read"), PLAIN)
    vector = encoder.encode([np.empty((0, 7)), np.arange(7.0)[None]])
    assert vector.dtype == np.float32 and vector.tolist() == [*range(7)]
    assert encoder.encode([]).tolist() == [0] * 7
    with pytest.raises(InputError, match="one row for each clip, not 50"):
        encoder.encode(CLIPS[:1])


def test_joined_unit_vectors_have_unit_length_and_are_padded():
    rows = joined([np.array([[0.6, 0.8]]), np.array([[1.0]])], width=4)
    np.testing.assert_allclose(rows, np.array([[0.6, 0.8, 1, 0]]) / np.sqrt(2), rtol=1e-6)
