"""What methods and encoders offer of `BaseEstimator`, without inheriting from it."""

import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from jsrda import JSRDA, Bridge, Fisher, Method
from jsrda.config.users_methods import users_estimator
from jsrda.methods import PlainClassifier


def test_the_text_shows_only_the_changed_settings():
    assert repr(Bridge(rounds=2)) == "Bridge(rounds=2)"
    assert repr(PlainClassifier(LogisticRegression(C=2))) == "PlainClassifier(classifier=LogisticRegression(C=2))"
    assert "('fisher', Fisher(gaussians=2))" in repr(make_pipeline(Fisher(gaussians=2), Bridge()))


def test_a_notebook_gets_the_diagram_unless_it_is_turned_off():
    fitted = Bridge(rounds=2).fit(np.eye(4), [0, 0, 1, 1])
    assert "Fitted" in fitted._repr_html_() and "Not fitted" in Bridge()._repr_html_()
    assert fitted._repr_mimebundle_()["text/plain"] == "Bridge(rounds=2)"
    with config_context(display="text"):
        assert not hasattr(fitted, "_repr_html_")


def test_inner_settings_go_to_the_new_inner_estimator():
    method = PlainClassifier(None).set_params(classifier__C=3, classifier=LogisticRegression())
    assert method.get_params()["classifier__C"] == 3 and "classifier__C" not in method.get_params(deep=False)
    with pytest.raises(ValueError, match="Invalid parameter 'round'"):
        Bridge().set_params(round=1)


def test_metadata_is_routed_also_after_cloning_and_pickling():
    labels, takes = np.tile([0, 0, 1, 1], 3), np.repeat(np.arange(6), 2)
    given = {"views": np.tile([0, 1], 6), "takes": takes, "target": 1}
    folds = [(np.arange(8), np.arange(8, 12))]
    with config_context(enable_metadata_routing=True):
        method = JSRDA(adaptation=False)
        assert method.set_fit_request(views=True, takes=True, target=True) is method
        copy = pickle.loads(pickle.dumps(clone(method)))
        assert cross_val_score(copy, np.eye(2)[labels], labels, cv=folds, params=given, error_score="raise") == [1]


def test_a_method_may_also_inherit_from_scikit_learn():
    class Mixed(Method, ClassifierMixin, BaseEstimator):
        def __init__(self, power=1):
            self.power = power

    assert is_classifier(copy := clone(Mixed(2))) and repr(copy) == "Mixed(power=2)"


def test_a_method_can_be_given_to_a_run_as_an_object():
    assert repr(users_estimator(Bridge(rounds=2), {"twins": "false"}, 0)) == "Bridge(rounds=2, twins=False)"
