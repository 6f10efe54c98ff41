import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from jsrda.encoding import LLC, Average, Fisher
from jsrda.encoding.distances import AT_ONCE, measure, padded
from jsrda.encoding.group import EncoderGroup
from jsrda.encoding.products import product, widened
from jsrda.features.columns import TRAJECTORIES
from jsrda.store.storage import as_stored
from tests.encoding.reference import trajectories

BAGS = [
    LLC(words=520, iterations=2),
    Fisher(gaussians=4, mirror=0.5),
    LLC(words=520, iterations=2, neighbours=3),
    LLC(words=520, iterations=2, descriptors=("hog", "hof")),
]


@pytest.mark.parametrize("kinds", [BAGS, [Average(), *BAGS[:1]]], ids=["bags", "mixed"])
def test_each_encoder_gives_the_vector_that_it_gives_alone(kinds):
    clips = [[trajectories(200, 4 * number + clip) for clip in range(4)] for number in range(len(kinds))]
    encoders = [clone(kind).fit(own) for kind, own in zip(kinds, clips, strict=True)]
    blocks = [trajectories(1100, seed=50), trajectories(0), trajectories(7, seed=51)]
    alone = [as_stored(encoder).encode(blocks) for encoder in encoders]
    for vector, expected in zip(EncoderGroup(encoders, TRAJECTORIES).encode(iter(blocks)), alone, strict=True):
        np.testing.assert_array_equal(vector, expected)
    if kinds is BAGS:
        first, alike, other = (encoders[number]._searchable.index.space for number in (0, 2, 3))
        assert first is alike is not other


@given(rows=st.integers(0, 30), depth=st.integers(1, 50), columns=st.integers(1, 70), start=st.integers(0, 5))
def test_the_product_is_numpys(rows, depth, columns, start):
    random = np.random.default_rng(0)
    left, right = random.standard_normal((rows, depth + 5), np.float32), random.standard_normal((depth, columns))
    expected = left[:, start : start + depth] @ right
    np.testing.assert_allclose(product(left, widened(right), start)[:, :columns], expected, atol=1e-4)


def test_the_product_never_reads_beyond_its_rows():
    with pytest.raises(ValueError, match="cannot multiply"):
        product(np.ones((2, 10), np.float32), widened(np.ones((8, 3))), 3)


@given(width=st.integers(1, 200), start=st.integers(0, 3), stop=st.integers(3, 12))
def test_distances_are_numpys(width, start, stop):
    random = np.random.default_rng(0)
    rows, chosen = padded(random.standard_normal((20, width))), random.integers(20, size=12, dtype=np.int32)
    found = np.empty(12 + AT_ONCE, np.float32)
    measure(rows, 7, rows, chosen, start, stop, found)
    np.testing.assert_allclose(found[: stop - start], ((rows[chosen[start:stop]] - rows[7]) ** 2).sum(axis=1), 1e-5)
