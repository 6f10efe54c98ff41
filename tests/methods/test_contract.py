"""What every method promises, on clean and on degenerate data."""

import copy
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from jsrda.errors import InputError
from jsrda.methods import JGSA, JSRDA, METHODS, REWS, UNLABELLED, Estimator, SourceOnly, ThroughPairs, check_training
from tests.methods.samples import Fold, build, class_out, noise, scene, takes_out

pytestmark = pytest.mark.filterwarnings("error")
NAMES = list(METHODS)
every_method = pytest.mark.parametrize("name", NAMES)


def quick(name, **settings):
    """With fewer atoms and rounds than by default."""
    known = {field.name for field in fields(METHODS[name][0])}
    wanted = {"atoms": 60, "sparsity": 6, "iterations": 2} | settings
    return build(name, **{key: value for key, value in wanted.items() if key in known})


def easy_fold(views=2, **settings):
    return takes_out(*scene(views, 40, 100, spread=0.3, own_words=False, **settings))


def assert_sound(model, queries):
    labels, scores = model.predict_with_score(queries)
    assert np.isin(labels, model.classes_).all()
    assert scores.dtype.kind == "f"
    assert ((scores >= 0) & (scores <= 1)).all()
    return labels


def stored(value):
    """A copy through nothing but what a model file holds."""
    if isinstance(value, Estimator):
        twin = type(value)(**value.get_params(deep=False))
        vars(twin).update({key: stored(item) for key, item in vars(value).items() if key.endswith("_")})
        return twin
    if isinstance(value, list):
        return [stored(item) for item in value]
    assert value is None or isinstance(value, int | float | str) or value.dtype.kind in "biufU"
    return copy.deepcopy(value)


@every_method
def test_a_model_survives_storing_cloning_and_refitting(name):
    fold, other = easy_fold(), easy_fold(3, seed=1)
    model = fold.fit(quick(name))
    expected = model.predict_with_score(fold.queries)
    assert np.mean(expected[0] == fold.truth) >= 0.9
    assert_allclose(stored(model).predict_with_score(fold.queries), expected, atol=1e-12)

    twin = clone(model)
    assert twin.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        twin.predict(fold.queries)
    other.fit(twin).predict(other.queries)
    assert_array_equal(fold.fit(twin).predict_with_score(fold.queries), expected)


@every_method
def test_a_prediction_ignores_the_other_queries(name):
    fold = takes_out(*scene(2, 40, 60, spread=2))
    model = fold.fit(quick(name))
    alone = np.hstack([model.predict_with_score(query[None]) for query in fold.queries])
    assert_allclose(alone, model.predict_with_score(fold.queries), atol=1e-9)
    assert [part.shape for part in model.predict_with_score(fold.queries[:0])] == [(0,), (0,)]


@every_method
def test_noise_scores_chance_without_the_leak(name):
    fold = takes_out(*noise(2, 240, 120, 4), share=0.75)
    assert fold.accuracy(quick(name)) == pytest.approx(0.25, abs=0.1)  # three standard deviations


@every_method
def test_text_names_read_as_numbers_do_and_arguments_stay_untouched(name):
    fold, model = easy_fold(3), quick(name)
    X, y, views, takes, _ = fold.arguments(model)
    X.flags.writeable = False
    words = np.array(["bow", "clap", "kick", "wave", None])
    cameras = np.array(["east", "west", "above"])
    model.fit(X, words[y], cameras[views].tolist(), [f"t{t:02}" if t >= 0 else "" for t in takes], "above")
    labels, scores = stored(model).predict_with_score(fold.queries)
    expected = fold.fit(quick(name)).predict_with_score(fold.queries)
    assert labels.tolist() == words[expected[0]].tolist()
    assert_allclose(scores, expected[1], atol=1e-6)


def duplicates(clips, labels):
    clips[:, 4:12] = clips[:, 12:20]


def equal_views(clips, labels):
    clips[:] = clips[0]


def duplicate_with_another_label(clips, labels):
    clips[:, 0] = clips[:, 1]


def zero_columns(clips, labels):
    clips[:, :, ::3] = 0


def zero_rows(clips, labels):
    clips[:, 0] = clips[0, 1] = clips[-1, 2] = clips[-1, -1] = 0


def class_of_one(clips, labels):
    labels[0] = 9


def labels_from_one(clips, labels):
    labels += 1


def class_never_asked(clips, labels):
    swapped = np.flatnonzero((labels == 0) & (np.arange(40) >= 30))
    clips[:, swapped], labels[swapped] = clips[:, swapped - 1], labels[swapped - 1]


def one_class(clips, labels):
    labels[:] = 7


@every_method
@pytest.mark.parametrize(
    "damage",
    [
        duplicates,
        equal_views,
        duplicate_with_another_label,
        zero_columns,
        zero_rows,
        class_of_one,
        labels_from_one,
        class_never_asked,
        one_class,
    ],
)
def test_degenerate_data_is_still_classified(name, damage):
    fold = easy_fold(3)
    damage(fold.clips, fold.labels)
    assert np.mean(assert_sound(fold.fit(quick(name)), fold.queries) == fold.truth) >= 0.7


@every_method
def test_a_class_missing_from_one_source_is_still_classified(name):
    fold, model = easy_fold(3), quick(name)
    X, y, views, takes, target = fold.arguments(model)
    kept = (y != 0) | (views != 0)
    model.fit(X[kept], y[kept], views[kept], takes[kept], target)
    labels = assert_sound(model, fold.queries)
    # To JSRDA the class is now one without pairs, and draws other queries as it does under the published protocol.
    checked = (fold.truth == 0) | (not model.needs_pairs)
    assert_array_equal(labels[checked], fold.truth[checked])


@every_method
@pytest.mark.parametrize("value", [0, 0.1])
def test_identical_clips_give_one_answer(name, value):
    fold = easy_fold()
    fold.clips[:] = value
    assert len(set(assert_sound(fold.fit(quick(name, atoms=5)), fold.queries))) == 1


@every_method
@given(st.integers(2, 3), st.integers(2, 7), st.integers(1, 5), st.integers(1, 4), st.integers(0, 999))
def test_tiny_problems_are_sound(name, views, takes, columns, classes, seed):
    random = np.random.default_rng(seed)
    clips = random.integers(0, 2, (views, takes, columns)).astype(np.float32)
    paired, labelled, asked = (random.permutation(takes) <= random.integers(takes) for _ in range(3))
    fold = Fold(clips, 2 * random.integers(0, classes, takes), paired, labelled, asked)
    kernel = ["rbf", "linear", "primal"][seed % 3]
    assert_sound(fold.fit(quick(name, atoms=1 + seed % 9, kernel=kernel, sparsity=50)), fold.queries)


@every_method
def test_a_single_view_works_unless_pairs_are_needed(name):
    fold, model = easy_fold(), quick(name)
    y = np.where(fold.asked, UNLABELLED, fold.labels)
    arguments = fold.clips[1], y, np.full(40, 3), np.arange(40) // 2, 3
    if model.needs_pairs:
        with pytest.raises(InputError, match="only one view"):
            model.fit(*arguments)
    else:
        takes = np.arange(40) % 4 + 4 * fold.asked  # pooled views repeat their takes
        assert_array_equal(model.fit(*arguments[:3], takes, 3).predict(fold.queries), fold.truth)


@pytest.mark.parametrize("model", [REWS(), JGSA(), JSRDA(adapt_to_queries=True)])
def test_methods_that_learn_from_queries_ask_for_them(model):
    assert model.uses_queries
    with pytest.raises(InputError, match="unlabelled clips of the target view"):
        replace(easy_fold(), asked=np.zeros(40, bool)).fit(model)


def test_one_class_in_the_pairs_is_enough():
    fold = class_out(*scene(2, 20, 50, classes=2))
    assert_sound(fold.fit(JSRDA()), fold.queries)


GOOD = {"X": np.eye(4), "y": [0, 1, -1, -1], "views": [0, 0, 1, 1], "takes": [0, 1, 0, 1], "target": 1}


@pytest.mark.parametrize(
    ("model", "change", "cause"),
    [
        (JSRDA(), {"X": np.diag([1, 1, np.nan, 1])}, "row 2 of X holds NaN"),
        (JSRDA(), {"X": np.diag([1, -np.inf, 1, 1])}, "row 1 of X holds NaN, infinity"),
        (JSRDA(), {"X": np.ones(4)}, "a row per clip"),
        (JSRDA(), {"X": np.ones((4, 0))}, "0 feature"),
        (JSRDA(), {"X": 1j * np.eye(4)}, "real numbers"),
        (JSRDA(), {"X": [["a"]] * 4}, "real numbers"),
        (JSRDA(), {"y": [0, 1]}, "y must have one value for each of the 4 rows"),
        (JSRDA(), {"y": [-1] * 4}, "no training clip has a label"),
        (JSRDA(), {"y": [-1, -1, 0, 1]}, "only the target view has labels"),
        (JSRDA(), {"views": ["a", "a", "", "b"], "target": "b"}, "row 2 has no view"),
        (JSRDA(), {"target": None}, "`target` must name"),
        (JSRDA(), {"target": "1"}, "another type"),
        (JSRDA(), {"target": 5}, "no take has a clip in every view"),
        (JSRDA(), {"takes": None}, "no take has a clip in every view"),
        (JSRDA(), {"takes": [0, 1, 0, 0]}, "rows 2 and 3 have the same take"),
        (ThroughPairs(), {"takes": [0, 0, 0, 1]}, "different labels"),
        (JSRDA(noise=1), {}, "noise"),
        (JSRDA(kernel="cubic"), {}, "kernel"),
        (REWS(neighbours=0), {}, "neighbours"),
        (SourceOnly(cost=-1), {}, "cost"),
    ],
)
def test_bad_input_is_named(model, change, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(**GOOD | change)


def test_queries_of_another_width_are_refused():
    with pytest.raises(InputError, match="X has 3 features, but JSRDA is expecting 4"):
        JSRDA().fit(**GOOD).predict(np.eye(3))


def test_rows_are_sorted_into_their_parts():
    views, takes = ["b", "a", "c", "c", "b", "a", "b"], [7, 7, 7, 8, 8, 9, -1]
    data = check_training(np.eye(7), [np.nan, 5, 5, 2, -1, 2, None], views, takes, target="b")
    assert data.classes.tolist() == [2, 5]
    assert data.views.tolist() == [2, 0, 1, 1, 2, 0, 2]
    assert data.labelled.tolist() == [1, 2, 3, 5]
    assert data.pairs.tolist() == [[1], [2], [0]]
    assert data.queries.tolist() == [4, 6]
    assert data.twin_labels.tolist() == [1, 1, 1, 0, 0, 0, UNLABELLED]
