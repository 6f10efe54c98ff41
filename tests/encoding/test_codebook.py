import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from jsrda.encoding.codebook import fit_codebook
from tests.encoding.reference import distortion, trajectories


def fit(samples, words, iterations=10):
    return fit_codebook([samples], words, iterations, np.random.default_rng(0))


def test_converged_words_are_the_means_of_their_nearest_samples():
    samples = trajectories(600)
    words = fit(samples, 20, iterations=64)
    members = cdist(samples, words).argmin(axis=1)
    np.testing.assert_allclose(words, [samples[members == word].mean(axis=0) for word in range(20)], atol=1e-5)


def test_distortion_falls_with_the_iterations():
    samples = trajectories(1500)
    distortions = [distortion(samples, fit(samples, 50, iterations)) for iterations in (1, 2, 4, 10)]
    assert (np.diff(distortions) < 0).all()


def test_distortion_is_no_higher_than_scikit_learns():
    samples = trajectories(3000)
    assert distortion(samples, fit(samples, 100)) <= KMeans(100, random_state=0).fit(samples).inertia_ / len(samples)


def test_real_distortion_is_no_higher_than_scikit_learns(real_data):
    samples = np.load(real_data / "idt" / "published.npz")["features"][:, 10:].astype(np.float32)
    assert distortion(samples, fit(samples, 64)) <= KMeans(64, random_state=0).fit(samples).inertia_ / len(samples)


def test_with_too_few_samples_each_is_a_word():
    samples = trajectories(7)
    words = fit(samples, 2000)
    assert words.shape == samples.shape
    assert distortion(samples, words) < 1e-12


def test_words_that_start_as_duplicates_are_put_to_use():
    samples = np.vstack([np.tile(trajectories(1), (900, 1)), trajectories(100, seed=1)])
    assert len(np.unique(fit(samples, 30).round(4), axis=0)) == 30
