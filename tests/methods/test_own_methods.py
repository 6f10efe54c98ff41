"""Users' own methods and classifiers, and what the runner asks a method."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
import pytest
from annotated_types import Ge, Le
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from jsrda.errors import InputError
from jsrda.methods import JSRDA, UNLABELLED, Bridge, Method, PlainClassifier
from jsrda.settings import settings_model, validated
from tests.methods.samples import scene, takes_out

pytestmark = pytest.mark.filterwarnings("error")


@dataclass(eq=False, repr=False)
class FirstRelease(Method):
    shrink: Annotated[float, Ge(0), Le(1)] = 0.0

    def _fit(self, data, memo):
        means = [data.features[data.labels == label].mean(axis=0) for label in range(len(data.classes))]
        self.means_ = (1 - self.shrink) * np.array(means)

    def _predict(self, features):
        distances = np.linalg.norm(features[:, None] - self.means_, axis=2)
        return distances.argmin(axis=1), 1 / (1 + distances.min(axis=1))


class TwinMeans(Method):
    needs_pairs = True

    def _fit(self, data, memo):
        rows, labels = data.features[data.pairs[-1]], data.twin_labels[data.pairs[-1]]
        self.means_ = np.array([rows[labels == label].mean(axis=0) for label in range(len(data.classes))])

    def _class_scores(self, features):
        return features @ self.means_.T


class WithInit(TwinMeans):
    def __init__(self, needed, power=1, copy: bool = True):
        self.needed, self.power, self.copy = needed, power, copy


@dataclass
class LooselyTyped(TwinMeans):
    limit: int = None
    share: int = 0.5
    anything: Any = "a"
    norm: Literal["L1", "L2"] = "L1"
    inner: BaseEstimator = None
    sizes: list = field(default_factory=list)


@dataclass
class WithUnknownType(TwinMeans):
    helper: "NotImported" = 3  # noqa: F821


@pytest.mark.parametrize(
    "method",
    [
        TwinMeans(),
        WithInit("7", 0.5),
        LooselyTyped(),
        LooselyTyped(norm="L2", inner=StandardScaler()),
        WithUnknownType(4),
    ],
)
def test_a_method_of_any_style_gets_the_pairs(method):
    assert takes_out(*scene(spread=0.3)).accuracy(clone(method)) == 1


def test_the_form_of_the_first_release_works_and_keeps_its_ranges():
    fold = takes_out(*scene(spread=0.3, own_words=False))
    assert fold.accuracy(FirstRelease(0.1)) == 1
    with pytest.raises(InputError, match="shrink"):
        fold.fit(FirstRelease(2))


def test_the_arguments_of_init_are_the_config_keys():
    read = validated(settings_model(WithInit), {"needed": ["2", "False", "l1"], "power": "1e-3"})
    assert repr(dict(read)) == repr({"needed": [2, False, "l1"], "power": 0.001, "copy": True})
    assert validated(settings_model(LooselyTyped), {"limit": None}).sizes == []
    for given, cause in [({}, "needed"), ({"needed": 1, "powr": 2}, "did you mean 'power'")]:
        with pytest.raises(InputError, match=cause):
            validated(settings_model(WithInit), given)


@pytest.mark.parametrize(
    ("labels", "roles", "held_out", "kept"),
    [
        ("abab", "ppps", None, "1110"),
        ("abcc", "ppss", "c", "1111"),
        ("aabab", "pssss", None, "11111"),
        ("abbb", "psss", None, "1000"),
        ("abab", "ppss", None, "1100"),
        ("aabab", "pssPt", None, "11110"),
        ("abac", "ppPt", "c", "1110"),
    ],
)
def test_jsrda_drops_unpaired_labels_that_would_draw_every_query(labels, roles, held_out, kept):
    """Roles: p and s for source clips in and outside pairs; P and t for target clips."""
    roles = np.array([*roles])
    offered = np.array([*labels]), np.isin(roles, ["p", "P"]), np.isin(roles, ["P", "t"]), held_out
    assert JSRDA().usable_labels(*offered).tolist() == [flag == "1" for flag in kept]
    assert Bridge().usable_labels(*offered).all()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "classifier",
    [
        make_pipeline(StandardScaler(copy=False), KNeighborsClassifier()),
        RidgeClassifier(),
        OutputCodeClassifier(RidgeClassifier(), code_size=4, random_state=0),
    ],
)
def test_a_plain_classifier_learns_from_the_labelled_clips_alone(classifier, classes):
    (X,), labels = scene(1, 60, classes=classes, spread=2)
    labels, before = labels + 5, X.copy()
    model = PlainClassifier(classifier).fit(X, np.where(np.arange(60) < 40, labels, UNLABELLED))
    predicted, confidences = model.predict_with_score(X[40:])
    assert_array_equal(X, before)
    assert not hasattr(classifier, "classes_")
    assert model.predict(X[:0]).shape == (0,)

    alone = clone(classifier).fit(X[:40], labels[:40])
    assert_array_equal(predicted, alone.predict(X[40:].copy()))
    if hasattr(alone, "predict_proba"):
        assert_allclose(confidences, alone.predict_proba(X[40:]).max(axis=1))
    elif hasattr(alone, "decision_function"):
        scores = alone.decision_function(X[40:])
        assert_allclose(confidences, np.tanh(abs(scores) if classes == 2 else np.diff(np.sort(scores))[:, -1]))
    else:
        assert np.isnan(confidences).all()


@pytest.mark.parametrize(
    ("classifier", "cause"),
    [
        (LogisticRegression(C=-1), "LogisticRegression: The 'C' parameter"),
        (KNeighborsClassifier(9), "KNeighborsClassifier: Expected n_neighbors"),
        (LinearRegression(), "no classifier"),
    ],
)
def test_a_plain_classifiers_complaint_is_an_input_error(classifier, cause):
    with pytest.raises(InputError, match=cause):
        PlainClassifier(classifier).fit(np.eye(4), [0, 1, 0, 1]).predict(np.ones((1, 4)))
