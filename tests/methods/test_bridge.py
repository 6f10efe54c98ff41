import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from jsrda.methods import UNLABELLED, UNPAIRED, Bridge, bridge, bridge_ridge

CLASSES = 5


def rig(views, takes, columns=60, gap=1.0, seed=0):
    """(views, takes, columns), and each take's class. Each camera distorts each class in its own way."""
    rng = np.random.default_rng(seed)
    labels = np.arange(takes) % CLASSES
    performances = rng.normal(size=(CLASSES, columns))[labels] + rng.normal(size=(takes, columns))
    distortions = gap * rng.normal(size=(views, CLASSES, columns))[:, labels]
    return performances + distortions + 0.3 * rng.normal(size=(views, takes, columns)), labels


def fit(model, clips, labels, paired, pool=()):
    """All source clips with labels, the target clips of the `paired` takes, and unpaired target clips."""
    sources, takes = len(clips) - 1, np.arange(len(labels))
    unlabelled = len(takes[paired]) + len(pool)
    return model.fit(
        np.vstack([*clips[:-1], clips[-1, paired], *pool]),
        np.r_[np.tile(labels, sources), np.full(unlabelled, UNLABELLED)],
        np.r_[np.repeat(np.arange(sources), len(labels)), np.full(unlabelled, sources)],
        np.r_[np.tile(takes, sources), takes[paired], np.full(len(pool), UNPAIRED)],
        sources,
    )


def literal_scores(clips, labels, queries, whitening, regularisation):
    """The same classifier with explicit columns × columns matrices."""
    columns = clips.shape[2]
    labelled = np.vstack(clips[:-1])
    scale = np.sqrt(((labelled - labelled.mean(axis=0)) ** 2).sum(axis=1).mean())
    differences = np.vstack(clips[:-1] - clips[-1]) / scale
    values, vectors = np.linalg.eigh(np.eye(columns) + differences.T @ differences / whitening)
    whiten = vectors / np.sqrt(values) / scale
    rows = np.vstack(clips) @ whiten
    mean = rows.mean(axis=0)
    rows = (rows - mean) / np.linalg.norm(rows - mean, axis=1, keepdims=True)
    wanted = np.eye(CLASSES)[np.tile(labels, len(clips))]
    weights = np.linalg.solve(rows.T @ rows + regularisation * np.eye(columns), rows.T @ (wanted - wanted.mean(axis=0)))
    return (queries @ whiten - mean) @ weights + wanted.mean(axis=0)


@given(
    views=st.integers(2, 4),
    takes=st.integers(CLASSES, 30),
    columns=st.integers(3, 90),
    whitening=st.floats(0.01, 10),
    regularisation=st.floats(0.01, 10),
    seed=st.integers(0, 99),
)
def test_it_agrees_with_the_literal_version(views, takes, columns, whitening, regularisation, seed):
    clips, labels = rig(views, takes + 6, columns, seed=seed)
    clips, labels, queries = clips[:, :takes], labels[:takes], clips[-1, takes:]
    model = fit(Bridge(regularisation, whitening), clips, labels, slice(None))
    expected = literal_scores(clips, labels, queries, whitening, regularisation)
    assert_allclose(queries @ model.coefficients_ + model.intercepts_, expected, atol=1e-7)


def test_the_scale_and_offset_of_the_features_do_not_matter():
    clips, labels = rig(2, 60)
    plain, moved = (fit(Bridge(), each, labels, labels != 0) for each in (clips, 1000 * clips + 50))
    assert_allclose(plain.predict_with_score(clips[-1]), moved.predict_with_score(1000 * clips[-1] + 50), atol=1e-7)


@pytest.mark.parametrize("views", [2, 3])
def test_the_head_start_goes_to_the_class_without_pairs_and_raises_its_recall(views):
    clips, labels = rig(views, 400)
    paired = labels[:100] != 2
    without, model = (fit(Bridge(head_start=share), clips[:, :100], labels[:100], paired) for share in (0, 1.5))
    assert_array_equal(model.intercepts_ > without.intercepts_ + 1e-9, np.arange(CLASSES) == 2)
    queries, truth = clips[-1, 100:], labels[100:]
    recalls = [np.mean(each.predict(queries[truth == 2]) == 2) for each in (without, model)]
    assert recalls[1] > recalls[0] + 0.1
    assert np.mean(model.predict(queries[truth != 2]) == truth[truth != 2]) > 0.8


def test_unpaired_target_clips_count_only_when_adapting():
    clips, labels = rig(2, 300, gap=0.3)
    clips[-1] += 1.5 * clips[0, labels == 0].mean(axis=0)  # the target camera makes everything look like class 0
    training, queries, truth = (clips[:, :100], labels[:100], slice(0)), clips[-1, 100:], labels[100:]
    alone, beside = fit(Bridge(), *training), fit(Bridge(), *training, pool=queries)
    assert_allclose(alone.coefficients_, beside.coefficients_, atol=1e-9)
    adapted = fit(Bridge(adapt=True), *training, pool=queries)
    assert np.mean(adapted.predict(queries) == truth) > np.mean(alone.predict(queries) == truth) + 0.3


def test_on_noise_the_head_start_does_not_make_the_unshown_class_the_favourite():
    rng, labels = np.random.default_rng(0), np.arange(100) % CLASSES
    shares = []
    for unshown in range(CLASSES):
        model = fit(Bridge(), rng.normal(size=(2, 100, 2000)), labels, labels != unshown)
        shares.append(np.mean(model.predict(rng.normal(size=(200, 2000))) == unshown))
    assert np.mean(shares) == pytest.approx(1 / CLASSES, abs=0.1)


@given(st.integers(2, 3), st.sampled_from([None, 0.1]), st.booleans(), st.integers(0, 1000))
def test_the_primal_form_gives_the_classifier_of_the_dual(views, whitening, adapt, seed):
    clips, labels = rig(views, 60, columns=12, seed=seed)
    known, pool, scores = slice(45), clips[-1, 45:], []
    for few_rows in (1000, 0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(bridge, "FEW_ROWS", few_rows)
            patch.setattr(bridge_ridge, "_BLOCK", 17)
            model = fit(
                Bridge(whitening=whitening, adapt=adapt), clips[:, known], labels[known], labels[known] > 0, pool
            )
        scores.append(model.decision_function(pool))
    assert_allclose(*scores, atol=1e-7)


def test_many_clips_need_no_table_of_all_their_pairs():
    clips, labels = rig(2, 3000, columns=20)
    tracemalloc.start()
    model = fit(Bridge(), clips, labels, labels > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * clips.nbytes and np.mean(model.predict(clips[-1]) == labels) > 0.75
