import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.encoding import LLC
from jsrda.encoding.distances import padded
from jsrda.encoding.llc import local_codes
from tests.encoding.reference import index_of, llc_codes, trajectories


def dense_codes(rows, words, neighbours, ridge):
    nearest, weights = local_codes(index_of(words), padded(rows), neighbours, ridge)
    codes = np.zeros((len(rows), len(words)))
    np.put_along_axis(codes, nearest, weights, axis=1)
    return codes


@given(neighbours=st.integers(1, 20), ridge=st.sampled_from([1e-6, 1e-4, 1]), seed=st.integers(1, 99))
def test_codes_solve_their_equation(neighbours, ridge, seed):
    rows, words = trajectories(30, seed), trajectories(90)
    expected = llc_codes(rows, words, neighbours, ridge)
    np.testing.assert_allclose(dense_codes(rows, words, neighbours, ridge), expected, atol=1e-5)


def test_tight_clusters_far_from_the_origin_lose_no_precision():
    rows, words = 50 + trajectories(30, 1) / 20, 50 + trajectories(90) / 20
    np.testing.assert_allclose(dense_codes(rows, words, 5, 1e-4), llc_codes(rows, words, 5, 1e-4), atol=1e-5)


def test_more_neighbours_than_dimensions_are_held_by_the_ridge():
    rows, words = trajectories(30, 1)[:, :2], trajectories(90)[:, :2]
    np.testing.assert_allclose(dense_codes(rows, words, 5, 1e-4), llc_codes(rows, words, 5, 1e-4), atol=2e-3)


def test_a_row_that_equals_all_its_words_gets_equal_weights():
    words = np.tile(trajectories(1), (4, 1))
    np.testing.assert_allclose(dense_codes(words[:1], words, 4, 1e-4), 0.25)


@pytest.mark.parametrize(
    ("descriptors", "columns"),
    [(("shape", "hog", "hof", "mbhx", "mbhy"), np.r_[10:436]), (("mbhy", "hog"), np.r_[40:136, 340:436])],
)
def test_a_clip_is_each_words_largest_absolute_weight(descriptors, columns):
    encoder = LLC(words=150, descriptors=descriptors).fit_samples(trajectories(600))
    clip = trajectories(60, seed=1)
    pooled = np.abs(llc_codes(clip[:, columns], encoder.codebook_, 5, 1e-4)).max(axis=0)
    np.testing.assert_allclose(encoder.encode([clip]), pooled / np.linalg.norm(pooled), atol=1e-5)


def test_real_descriptors(real_data):
    rows = np.load(real_data / "idt" / "published.npz")["features"].astype(np.float32)
    words = LLC(words=300).fit_samples(rows[::2]).codebook_
    clip = rows[1::4, 10:]
    np.testing.assert_allclose(dense_codes(clip, words, 5, 1e-4), llc_codes(clip, words, 5, 1e-4), atol=1e-4)
