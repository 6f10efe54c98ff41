import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from jsrda.encoding import Fisher
from jsrda.encoding.mixture import Mixture, fit_mixture
from jsrda.trajectories.columns import DESCRIPTORS, RELATIVE_TIME, RELATIVE_X, RELATIVE_Y
from jsrda.trajectories.rows import mirror
from tests.encoding.reference import fisher_gradients, trajectories


def log_likelihood(rows, mixture):
    densities = norm.logpdf(rows[:, None], mixture.means, np.sqrt(mixture.variances)).sum(axis=2)
    return logsumexp(np.log(mixture.weights) + densities, axis=1).mean()


@given(count=st.integers(1, 1200), gaussians=st.integers(1, 40), width=st.integers(1, 60), seed=st.integers(0, 99))
def test_gradients_follow_their_equation(count, gaussians, width, seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, width)).astype(np.float32)
    weights = random.dirichlet(np.full(gaussians, 5))
    means, variances = random.normal(size=(gaussians, width)) / 2, random.uniform(0.5, 2, (gaussians, width))
    mixture = Mixture(weights, means, variances)
    expected = fisher_gradients(rows, weights, means, variances)
    np.testing.assert_allclose(mixture.gradients(mixture.statistics(rows)), expected, atol=1e-4 * abs(expected).max())


def test_a_far_outlier_goes_to_its_likeliest_gaussian():
    mixture = Mixture(np.array([0.5, 0.5]), np.array([[-1.0], [1.0]]), np.full((2, 1), 0.01))
    np.testing.assert_allclose(
        mixture.statistics(np.array([[1000]], np.float32)), [[0, 0, 0], [1, 1e3, 1e6]], atol=1e-6
    )


def test_em_recovers_a_known_mixture():
    random = np.random.default_rng(0)
    means, deviations = np.array([[-2, 1], [2, -1]]), np.array([[0.5, 1], [1, 0.3]])
    source = (random.random(20_000) < 0.7).astype(int)
    mixture = fit_mixture(random.normal(means[source], deviations[source]).astype(np.float32), 2, 20, random)
    order = mixture.weights.argsort()
    np.testing.assert_allclose(mixture.weights[order], [0.3, 0.7], atol=0.02)
    np.testing.assert_allclose(mixture.means[order], means, atol=0.05)
    np.testing.assert_allclose(np.sqrt(mixture.variances[order]), deviations, atol=0.05)


def test_em_is_as_likely_as_scikit_learns():
    rows = PCA(10).fit_transform(trajectories(3000))
    rows *= np.sqrt(abs(rows))
    ours = fit_mixture(rows, 8, 20, np.random.default_rng(0))
    theirs = GaussianMixture(8, covariance_type="diag", random_state=0).fit(rows).score(rows)
    assert log_likelihood(rows, ours) > theirs - 0.1


@pytest.mark.parametrize(
    ("position", "columns"), [((), []), (("height", "time"), [RELATIVE_Y, RELATIVE_TIME]), (("x",), [RELATIVE_X])]
)
def test_a_clip_is_the_normalised_gradients_of_each_descriptor(position, columns):
    samples, clip = trajectories(1500), trajectories(300, seed=1)
    encoder = Fisher(gaussians=4, position=position).fit_samples(samples)
    centred = clip - samples.mean(axis=0, dtype=float)
    expected = []
    for part, axes, *mixture in zip(
        DESCRIPTORS.values(), encoder.axes_, encoder.weights_, encoder.means_, encoder.variances_, strict=True
    ):
        reduced = np.hstack([centred[:, part] @ axes.T, centred[:, columns] / samples[:, columns].std(axis=0)])
        gradients = fisher_gradients(reduced, *mixture).ravel()
        expected.append(gradients / np.abs(gradients).sum() / 5)
    vector = encoder.encode([clip])
    np.testing.assert_allclose(vector * np.abs(vector), np.concatenate(expected), atol=1e-7)


def test_the_axes_are_the_principal_components_at_a_mean_variance_of_one():
    samples = trajectories(1000)
    (axes,) = Fisher(descriptors=("hog",), pca_share=0.125, gaussians=2).fit_samples(samples).axes_
    hog = samples[:, DESCRIPTORS["hog"]].astype(float)
    np.testing.assert_allclose(
        abs(axes @ PCA(12).fit(hog).components_.T) / np.linalg.norm(axes[0]), np.eye(12), atol=1e-3
    )
    assert (hog @ axes.T).var(axis=0).mean() == pytest.approx(1, rel=1e-4)


def test_columns_that_were_constant_in_training_are_ignored():
    samples, clip = trajectories(500), trajectories(50, seed=1)
    constant = np.r_[RELATIVE_Y, 10:32]
    samples[:, constant] = 0.3
    encoder = Fisher(gaussians=4).fit_samples(samples)
    held = clip.copy()
    held[:, constant] = 0.3
    np.testing.assert_allclose(encoder.encode([clip]), encoder.encode([held]), atol=1e-4)


def test_full_mirroring_makes_a_clip_and_its_flip_equal():
    samples, clip = trajectories(800), trajectories(200, seed=1)
    clip[:, RELATIVE_X] = np.linspace(0.1, 0.5, len(clip))
    gaps = []
    for weight in (0, 0.5, 1):
        encoder = Fisher(gaussians=4, position=("height", "x"), mirror=weight).fit_samples(samples)
        gaps.append(np.linalg.norm(encoder.encode([clip]) - encoder.encode([mirror(clip)])))
    assert gaps[0] > gaps[1] > 0.01 > gaps[2]


@pytest.mark.parametrize("power", [0.5, 1])
def test_balance_divides_each_gaussians_gradient_by_a_power_of_its_length(power):
    samples, clip = trajectories(800), trajectories(200, seed=1)
    plain, balanced = (
        Fisher(("hof",), gaussians=4, balance=balance).fit_samples(samples).encode([clip]) for balance in (0, power)
    )
    expected = plain.reshape(8, -1) / np.linalg.norm(plain.reshape(8, -1), axis=1, keepdims=True) ** power
    np.testing.assert_allclose(balanced, expected.ravel() / np.linalg.norm(expected), atol=1e-6)
