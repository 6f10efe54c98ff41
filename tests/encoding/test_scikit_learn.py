"""The encoders as scikit-learn transformers."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from jsrda import Bridge
from jsrda.encoding import LLC, AsGiven, Average, Fisher, Series
from jsrda.errors import InputError
from tests.encoding.reference import trajectories

LABELS = np.repeat(["sit", "wave"], 6)
CLIPS = [trajectories(40 + seed, seed) + (label == "sit") * (np.arange(436) % 2) for seed, label in enumerate(LABELS)]


@pytest.mark.parametrize(
    "encoder", [LLC(words=8), Fisher(gaussians=2), AsGiven(), Series(kernels=20), Average()], ids=repr
)
def test_scikit_learns_checks_pass(encoder):
    passed = {result["check_name"] for result in check_estimator(encoder, on_skip=None) if result["status"] == "passed"}
    assert {"check_transformer_general", "check_estimators_pickle", "check_fit_idempotent"} <= passed


def test_a_pipeline_is_cross_validated_on_clips_of_different_lengths():
    assert cross_val_score(make_pipeline(Fisher(gaussians=2), Bridge()), CLIPS, LABELS, cv=3).tolist() == [1, 1, 1]


def test_a_grid_search_tunes_the_encoder():
    search = GridSearchCV(make_pipeline(LLC(), Bridge()), {"llc__words": [1, 20]}, cv=3, error_score="raise")
    assert search.fit(CLIPS, LABELS).best_params_ == {"llc__words": 20}
    assert search.predict(CLIPS).tolist() == LABELS.tolist()


def test_clips_may_come_in_an_array():
    encoder, ragged = Fisher(gaussians=2).fit(CLIPS), np.array(CLIPS, object)
    np.testing.assert_array_equal(Fisher(gaussians=2).fit_transform(ragged), encoder.transform(CLIPS))
    np.testing.assert_array_equal(encoder.transform(CLIPS[0][None]), encoder.transform(CLIPS[:1]))


def test_one_clip_is_not_taken_for_a_table_of_clips():
    for call in Fisher(gaussians=2).fit, Fisher(gaussians=2).fit(CLIPS).transform:
        with pytest.raises(InputError, match="give a list of clips"):
            call(CLIPS[0])
