import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from jsrda.encoding.distances import padded
from jsrda.encoding.search import MAX_NEIGHBOURS, nearest_words
from jsrda.encoding.sketches import principal_space
from tests.encoding.reference import index_of, trajectories


def assert_exact(rows, words, count, space=None):
    rows, words = rows.astype(np.float32), words.astype(np.float32)
    nearest, distances = nearest_words(index_of(words, space), padded(rows), count)
    truth = cdist(rows, words, "sqeuclidean")
    np.testing.assert_allclose(distances, np.sort(truth)[:, :count], rtol=1e-5)
    np.testing.assert_allclose(distances, np.take_along_axis(truth, nearest, axis=1), rtol=1e-5)
    assert all(len(set(found)) == count for found in nearest)


@given(
    rows=st.integers(0, 110),
    words=st.integers(1, 300),
    width=st.integers(1, 440),
    count=st.integers(1, MAX_NEIGHBOURS),
    scale=st.sampled_from([1e-6, 1, 1e6]),
    offset=st.sampled_from([0, 100]),
    seed=st.integers(0, 99),
)
def test_any_shape_and_scale_gives_the_nearest_words(rows, words, width, count, scale, offset, seed):
    points = scale * (offset + np.random.default_rng(seed).standard_t(2, (rows + words, width)))
    assert_exact(points[:rows], points[rows:], min(count, words))


def tapering(count, width, decay, seed):
    """Most of their variance lies on a few oblique axes."""
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.standard_normal((width, width)))[0]
    return (random.standard_normal((count, width)) * decay ** np.arange(width)) @ axes


@given(
    width=st.integers(128, 440),
    decay=st.sampled_from([0.01, 0.8, 0.97]),
    count=st.integers(1, MAX_NEIGHBOURS),
    scale=st.sampled_from([1e-6, 1, 1e6]),
    offset=st.sampled_from([0, 100]),
    foreign=st.booleans(),
    seed=st.integers(0, 99),
)
def test_short_sketches_lose_no_neighbour(width, decay, count, scale, offset, foreign, seed):
    points, others = (scale * (offset + tapering(600, width, decay, seed + each)) for each in (0, foreign))
    space = principal_space(padded(others[50:]), width)
    assert space.width <= width / 2
    assert_exact(points[:60], points[50:], count, space)


def test_short_sketches_alone_would_lose_neighbours():
    points = tapering(900, 200, 0.975, seed=0)
    rows, words = points[:300], points[300:]
    space = principal_space(padded(words), 200)
    assert_exact(rows, words, 5, space)
    index = index_of(words, space)
    assert (nearest_words(index, padded(rows), 5, exact=False)[0] != nearest_words(index, padded(rows), 5)[0]).any()


def test_words_without_leading_axes_are_sketched_whole():
    assert principal_space(padded(tapering(600, 400, 1, seed=0)), 400).axes is None


def test_the_recheck_finds_what_rounding_hides():
    # One large column makes the rounding step coarser than everything that tells the words apart.
    points = np.random.default_rng(0).normal(size=(700, 40))
    points[:, 0] = 400 * np.sign(points[:, 0])
    rows, words = points[:200], points[200:]
    assert_exact(rows, words, 5)
    index = index_of(words)
    assert (nearest_words(index, padded(rows), 5, exact=False)[0] != nearest_words(index, padded(rows), 5)[0]).any()


def test_rounded_distances_alone_find_nearly_all_neighbours():
    index, rows = index_of(trajectories(500)), padded(trajectories(300, seed=1))
    assert (nearest_words(index, rows, 5, exact=False)[0] == nearest_words(index, rows, 5)[0]).mean() > 0.98


def test_the_first_of_equal_words_wins():
    words = np.tile(trajectories(3), (50, 1))
    nearest, distances = nearest_words(index_of(words), padded(words[:3]), 4)
    assert nearest.tolist() == [[0, 3, 6, 9], [1, 4, 7, 10], [2, 5, 8, 11]]
    assert not distances.any()


@pytest.mark.parametrize(("width", "count"), [(100, 1), (436, 0), (436, 11)])
def test_the_kernel_never_gets_shapes_that_disagree(width, count):
    with pytest.raises(ValueError, match="cannot find"):
        nearest_words(index_of(trajectories(10)), padded(np.ones((2, width))), count)


def test_real_descriptors(real_data):
    rows = np.load(real_data / "idt" / "published.npz")["features"][:, 10:]
    assert_exact(rows[1::4], rows[::2], 5)
    space = principal_space(padded(rows[::2]), rows.shape[1])
    assert space.axes is not None
    assert_exact(rows[1::4], rows[::2], 5, space)
