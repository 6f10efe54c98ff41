"""The methods as scikit-learn classifiers."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from jsrda.encoding import Fisher
from jsrda.errors import InputError
from jsrda.methods import JGSA, JSRDA, METHODS, REWS, SVM, UNLABELLED, Bridge, PlainClassifier, SourceOnly, ThroughPairs
from tests.methods.samples import build, noise, scene, takes_out


class SelfPairedJSRDA(JSRDA):
    """JSRDA needs pairs, which scikit-learn's checks cannot pass. Here each clip is its own twin in a second view."""

    needs_pairs = False

    def _fit(self, data, memo):
        rows = len(data.features)
        doubled = {"features": np.tile(data.features, (2, 1)), "labels": np.r_[data.labels, [UNLABELLED] * rows]}
        super()._fit(
            replace(data, **doubled, views=np.repeat([0, 1], rows), takes=np.tile(np.arange(rows), 2), target=1), memo
        )


WITHOUT_PAIRS = [Bridge, JGSA, REWS, SVM, SourceOnly, ThroughPairs]
CHECKED = [*(kind() for kind in WITHOUT_PAIRS), SelfPairedJSRDA(), PlainClassifier(LogisticRegression())]


@parametrize_with_checks(CHECKED)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def sorted_clips(classes=3):
    (X,), y = scene(1, 36, 30, classes, spread=0.3)
    order = np.argsort(y)
    return X[order], y[order]


@pytest.mark.parametrize("kind", WITHOUT_PAIRS)
def test_cross_validation_on_sorted_clips(kind):
    assert cross_val_score(kind(), *sorted_clips(), cv=3, scoring="accuracy").min() > 0.9
    X, y = sorted_clips(2)
    assert cross_val_score(kind(), X, 2 * y - 1, cv=3, scoring="roc_auc").min() > 0.9


def test_a_pipeline_from_trajectories():
    random, y = np.random.default_rng(0), np.repeat([0, 1, 2], 6)
    actions = random.random((3, 436))
    clips = [actions[label] + random.random((random.integers(20, 40), 436)) for label in y]
    assert cross_val_score(make_pipeline(Fisher(gaussians=2), Bridge()), clips, y, cv=3).min() > 0.8


def test_a_default_grid_search_finds_the_better_setting():
    search = GridSearchCV(SVM(), {"variance": [0.01, 0.99]}).fit(*sorted_clips(4))
    assert search.best_params_ == {"variance": 0.99}


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([-1, 1, -1, 1], [-1, 1]),
        ([-1.0, 1.0, np.nan, 1.0], [-1, 1]),
        (["-1", "1", "", None], ["-1", "1"]),
        ([-1, 0, 1, 1], [0, 1]),
        ([-1, 0, 0, 0], [0]),
        ([-1, 1, 2, 2], [1, 2]),
        ([None, 1, 1, 1], [1]),
    ],
)
@pytest.mark.parametrize("kind", [Bridge, REWS, JGSA])
def test_minus_one_is_a_class_only_beside_one(kind, y, classes):
    assert kind().fit(np.eye(4), y).classes_.tolist() == classes


def test_with_views_minus_one_is_never_a_class():
    with pytest.warns(UserWarning, match="-1 means unlabelled"):
        assert Bridge().fit(np.eye(4), [1, 1, -1, -1], views=[0, 0, 1, 1], target=1).classes_.tolist() == [1]


@pytest.mark.parametrize("kind", [REWS, JGSA])
def test_without_views_or_queries_the_training_clips_stand_in(kind):
    X, y = sorted_clips()
    explicit = kind().fit(np.vstack([X, X]), np.r_[y, [UNLABELLED] * len(y)])
    assert_allclose(kind().fit(X, y).decision_function(X + 0.1), explicit.decision_function(X + 0.1), atol=1e-9)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize("scale", [1, 0])
def test_the_best_class_score_is_the_prediction_also_at_ties(name, classes, scale):
    clips, labels = noise(2, 120, 8, classes)
    fold = takes_out(scale * clips, labels[::-1], share=0.75)
    model = fold.fit(build(name))
    scores = model.decision_function(fold.queries)
    assert scores.shape == ((90,) if classes == 2 else (90, classes))
    assert_array_equal(scores > 0 if classes == 2 else scores.argmax(axis=1), model.predict(fold.queries))


def test_class_scores_are_margins_or_distances():
    X, y = sorted_clips(2)
    expected = SVC(kernel="linear").fit(X, y).decision_function(X)
    assert_allclose(SourceOnly(1.0).fit(X, y).decision_function(X), 2 * expected, atol=1e-2)

    fold = takes_out(*scene())
    distances = cdist(fold.queries, fold.clips[0, fold.labelled])
    nearest = np.column_stack([distances[:, fold.labels[fold.labelled] == label].min(axis=1) for label in range(4)])
    assert_allclose(fold.fit(build("no-jsrda")).decision_function(fold.queries), -nearest, atol=1e-6)


def test_data_frames():
    pandas = pytest.importorskip("pandas")
    check_dataframe_column_names_consistency("Bridge", Bridge())
    X, y = sorted_clips()
    frame = pandas.DataFrame(X).add_prefix("column")
    names = pandas.Series(np.array(["bow", "kick", None])[y], dtype="string")
    model = Bridge().fit(frame, names)
    assert model.classes_.tolist() == ["bow", "kick"]
    assert model.score(frame[y < 2], names[y < 2]) == 1
    with pytest.raises(InputError, match="same order"):
        model.predict(frame.iloc[:, ::-1])
