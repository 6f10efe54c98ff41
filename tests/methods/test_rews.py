"""REWS and the baselines."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import SVC

from jsrda.methods import REWS, SVM, UNLABELLED, LinearSVM, PrincipalComponents, SourceOnly, ThroughPairs
from jsrda.methods.rews import ProjectionProblem, graph_laplacian, vote_weights
from tests.methods import reference
from tests.methods.samples import scene, takes_out, unit


def split(columns=150, spread=1.8):
    clips, labels = scene(1, 100, columns, classes=5, spread=spread)
    return clips[0], np.where(np.arange(100) < 60, labels, UNLABELLED)


@given(st.integers(3, 30), st.integers(1, 12), st.integers(1, 6), st.integers(0, 999))
def test_the_projection_satisfies_its_eigen_equation(columns, dimensions, neighbours, seed):
    random = np.random.default_rng(seed)
    rows, labels = unit(random.standard_normal((40, columns))), random.integers(0, 4, 40)
    penalties = 10 ** random.uniform(-1, 3, 40)
    K, L = rows @ rows.T, graph_laplacian(rows, labels, neighbours)
    assert_allclose(L.toarray(), reference.laplacian(K, labels, neighbours), atol=1e-12)

    problem = ProjectionProblem(rows)
    P, projection = problem.solve(problem.roughness(0.7 * L), 1 / penalties, dimensions)
    A, B = K @ reference.centring(40) @ K, 0.7 * K @ L @ K + np.diag(penalties)
    largest = eigh(A, B, eigvals_only=True)[::-1][: min(dimensions, columns)]
    assert_allclose(A @ P, B @ P * largest, atol=1e-8)
    assert_allclose(P.T @ B @ P, np.eye(len(largest)), atol=1e-8)
    assert_allclose(rows @ projection, K @ P, atol=1e-10)


@pytest.mark.parametrize(
    "settings",
    [{}, {"dimensions": 12}, {"weights": False, "iterations": 3}, {"neighbours": 2, "beta": 0.1, "regularisation": 5}],
)
def test_rews_matches_the_literal_version(settings):
    X, y = split()
    model = REWS(**settings).fit(X, y)
    guesses, weights, Y = reference.rews(X[:60], y[:60], X[60:], **settings)
    projected = unit(model.components_.transform(X) @ model.projection_)
    assert_allclose(projected @ projected.T, Y.T @ Y, atol=1e-6)
    assert_allclose(model.weights_, weights)
    assert_array_equal(model.pseudo_labels_, guesses)
    assert_array_equal(model.predict(X[60:]), guesses)


def test_weights_follow_the_votes_and_spare_a_class_without_any():
    training = unit(np.array([[1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1.0]]))
    queries = unit(np.array([[1, 0.1], [1, -0.1], [1, 0.9]]))
    weights = vote_weights(training, np.array([0, 0, 0, 1, 1]), queries, np.zeros(3, int), 1)
    assert weights.tolist() == [2, 1, 0, 1, 1]


@pytest.mark.parametrize("classes", [2, 3, 6])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_stored_hyperplanes_decide_as_svc_does(classes, weighted):
    clips, labels = scene(1, 300, 20, classes, spread=3)
    rows = clips[0].astype(float)
    weights = np.random.default_rng(0).integers(0, 3, 90).astype(float) if weighted else None
    svc = SVC(kernel="linear", C=10, decision_function_shape="ovo").fit(rows[:90], labels[:90], weights)
    model = LinearSVM(10).fit(rows[:90], labels[:90], weights)
    assert_array_equal(model.predict_with_score(rows)[0], svc.predict(rows))
    decisions = rows @ model.coefficients_ + model.intercepts_
    assert_allclose(-decisions[:, 0] if classes == 2 else decisions, svc.decision_function(rows), atol=1e-2)


@pytest.mark.parametrize("columns", [15, 150])
def test_svm_is_pca_and_a_tuned_svc(columns):
    X, y = split(columns)
    rows = unit(PCA(0.99, svd_solver="full").fit(X[:60].astype(float)).transform(X))
    reduced = PrincipalComponents().fit(X[:60]).transform(X)
    assert_allclose(reduced @ reduced.T, rows @ rows.T, atol=1e-9)
    expected, model = reference.tuned_svm(rows[:60], y[:60]), SVM().fit(X, y)
    assert model.classifier_.cost_ == expected.C
    assert_array_equal(model.predict(X[60:]), expected.predict(rows[60:]))


def test_source_only_is_a_tuned_svc():
    X, y = split()
    assert_array_equal(SourceOnly().fit(X, y).predict(X[60:]), reference.tuned_svm(X[:60], y[:60]).predict(X[60:]))


@pytest.mark.parametrize("columns", [15, 150])
def test_through_pairs_is_ridge_on_both_views(columns):
    fold = takes_out(*scene(2, 40, columns))
    ridge = RidgeClassifier(alpha=0.5, class_weight="balanced").fit(
        np.vstack(fold.clips[:, :30], dtype=float), np.tile(fold.labels[:30], 2)
    )
    model = fold.fit(ThroughPairs(0.5))
    assert_allclose(model.coefficients_.T, ridge.coef_, atol=1e-9)
    assert_allclose(model.intercepts_, ridge.intercept_, atol=1e-9)
    assert_array_equal(model.predict(fold.queries), ridge.predict(fold.queries))


def test_through_pairs_without_pairs_uses_the_labelled_clips():
    X, y = split()
    expected = RidgeClassifier(class_weight="balanced").fit(X[:60], y[:60]).predict(X[60:])
    assert_array_equal(ThroughPairs().fit(X, y, views=y == UNLABELLED, target=True).predict(X[60:]), expected)
