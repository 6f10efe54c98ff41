"""Whole folds of JSRDA and JGSA."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat
from scipy.stats import zscore

from jsrda.methods import JGSA, JSRDA, UNLABELLED
from tests.methods import reference
from tests.methods.samples import Fold, class_out, noise, scene, takes_out, unit

SMALL = {"atoms": 80, "sparsity": 8}


@pytest.mark.parametrize("protocol", [takes_out, class_out])
@pytest.mark.parametrize("views", [2, 3])
@pytest.mark.parametrize("stages", [(1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0), (0, 0, 0)])
def test_a_fold_matches_the_literal_version(protocol, views, stages):
    fold = protocol(*scene(views, 48, 120, spread=1.5))
    model = fold.fit(JSRDA(*map(bool, stages), **SMALL))
    assert_array_equal(model.predict(fold.queries), reference.jsrda(fold, stages, **SMALL))


@pytest.mark.parametrize("option", [{"pool_sources": True}, {"adapt_to_queries": True}, {"atoms": 20}])
def test_options_match_the_literal_version(option):
    fold = takes_out(*scene(3, 72, 120, spread=2), share=0.5)
    predicted, scores = fold.fit(JSRDA(**SMALL | option)).predict_with_score(fold.queries)
    assert_array_equal(predicted, reference.jsrda(fold, **SMALL | option))
    assert not np.allclose(scores, fold.fit(JSRDA(**SMALL)).predict_with_score(fold.queries)[1], atol=1e-3)


@pytest.mark.parametrize("takes", [40, 64, 70])
def test_default_settings_match_the_literal_version_when_the_sparsity_is_near_the_rank(takes):
    fold = takes_out(*scene(2, takes, 300, spread=1.5))
    assert_array_equal(fold.fit(JSRDA()).predict(fold.queries), reference.jsrda(fold))


def test_pairs_without_labels_match_the_literal_version():
    part = np.arange(90) // 30
    fold = Fold(*scene(3, 90, 120), paired=part == 0, labelled=part == 1, asked=part == 2)
    assert_array_equal(fold.fit(JSRDA(**SMALL)).predict(fold.queries), reference.jsrda(fold, **SMALL))
    assert fold.accuracy(JSRDA(**SMALL)) > 0.7


def test_jsrda_links_views_that_share_no_words():
    fold = takes_out(*scene(2, 120, 400, spread=0.3))
    assert fold.accuracy(JSRDA()) > 0.8
    assert fold.accuracy(JSRDA(False, False, False)) < 0.5


@pytest.mark.parametrize("views", [2, 3])
def test_the_published_protocol_scores_100_on_noise(views):
    clips, labels = noise(views, 100, 500, 5)
    assert [class_out(clips, labels, held).accuracy(JSRDA()) for held in range(5)] == [1] * 5


def test_the_memo_reuses_exactly_the_stages_whose_settings_agree():
    fold, memo = class_out(*scene(3, 40, 60)), {}
    first = fold.fit(JSRDA(**SMALL), memo=memo)
    for change, shares_first, shares_second in [
        ({"beta": 2.0}, True, True),
        ({"adaptation": False}, True, True),
        ({"sparsity": 3}, True, False),
        ({"seed": 1}, True, False),
        ({"dictionaries": False}, True, False),
        ({"noise": 0.2}, False, False),
        ({"shared_features": False}, False, False),
        ({}, True, True),
    ]:
        model = fold.fit(JSRDA(**SMALL | change), memo=memo)
        assert (model.shared_features_ is first.shared_features_) == shares_first
        assert (model.dictionaries_ is first.dictionaries_) == shares_second
        alone = fold.fit(JSRDA(**SMALL | change))
        assert_array_equal(model.predict_with_score(fold.queries), alone.predict_with_score(fold.queries))


def test_the_order_of_the_rows_does_not_matter():
    fold = class_out(*scene(3, 40, 60))
    *columns, target = fold.arguments(JSRDA())
    order = np.random.default_rng(0).permutation(len(columns[0]))
    shuffled = JSRDA(**SMALL).fit(*(column[order] for column in columns), target)
    expected = fold.fit(JSRDA(**SMALL)).predict_with_score(fold.queries)
    assert_allclose(shuffled.predict_with_score(fold.queries), expected, atol=1e-8)


@pytest.mark.parametrize("columns", [10, 100])
def test_jgsa_predicts_the_pseudo_labels_of_the_literal_version(columns):
    fold = takes_out(*scene(3, 80, columns, spread=2, own_words=False), share=0.5)
    model = fold.fit(JGSA(dimensions=6))
    sources = [view[fold.labelled].T.astype(float) for view in fold.clips[:2]]
    settings = {"dimensions": 6, "iterations": 10, "kernel": "primal", "balance_mmd": True}
    _, guesses = reference.adaptation(
        sources, [fold.labels[fold.labelled]] * 2, fold.queries.T.astype(float), **settings
    )
    assert_array_equal(model.predict(fold.queries), guesses)
    assert_array_equal(model.adaptation_.pseudo_labels_, guesses)


def office_accuracy(folder, source, target):
    domains = [loadmat(folder / "office-caltech" / f"{name}_SURF_L10.mat") for name in (source, target)]
    rows = [unit(zscore(domain["fts"] / domain["fts"].sum(axis=1, keepdims=True))) for domain in domains]
    known, truth = (domain["labels"].ravel().astype(int) for domain in domains)
    y = np.concatenate([known, np.full(len(truth), UNLABELLED)])
    model = JGSA().fit(np.vstack(rows), y, np.where(y == UNLABELLED, target, source), target=target)
    return 100 * np.mean(model.predict(rows[1]) == truth)


def test_jgsa_reaches_the_published_figures_on_webcam_and_dslr(real_data):
    accuracies = [office_accuracy(real_data, *pair) for pair in permutations(["webcam", "dslr"])]
    assert accuracies == pytest.approx([90.5, 91.9], abs=1)
