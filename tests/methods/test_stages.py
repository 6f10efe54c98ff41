"""Each JSRDA stage against its literal version."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from jsrda.errors import InputError
from jsrda.methods import DistributionAdaptation, NearestNeighbour, SharedFeatures, TransferableDictionaries, ksvd, omp
from tests.methods import reference
from tests.methods.samples import scene, unit


@pytest.mark.parametrize("columns", [20, 150], ids=["tall", "wide"])
@pytest.mark.parametrize(("views", "noise", "layers", "bandwidth"), [(2, 0.6, 1, 2), (4, 0.9, 3, 0.5), (3, 0, 1, 64)])
def test_shared_features_match_the_equation(columns, views, noise, layers, bandwidth):
    clips = scene(views, 25, columns)[0].astype(float)
    pairs, new = clips[:, :20], clips[0, 20:]
    literal = reference.shared_features([view.T for view in pairs], noise, layers, bandwidth)
    stage = SharedFeatures(noise, layers, bandwidth)
    assert_allclose(stage.fit_transform(pairs), [literal(view.T).T for view in pairs], atol=1e-8)
    assert_allclose(stage.transform(new), literal(new.T).T, atol=1e-8)


@pytest.mark.parametrize("noise", [0, 0.001, 0.1, 0.6, 0.9])
def test_shared_features_of_float32_clips_lose_only_rounding(noise):
    clips = scene(2, 110, 600)[0]
    narrow, wide = SharedFeatures(noise), SharedFeatures(noise)
    assert_allclose(narrow.fit_transform(clips[:, :100]), wide.fit_transform(clips[:, :100].astype(float)), atol=1e-5)
    assert_allclose(narrow.transform(clips[0, 100:]), wide.transform(clips[0, 100:]), atol=1e-4)


@given(st.integers(2, 40), st.integers(1, 70), st.integers(1, 23), st.integers(0, 999))
def test_omp_matches_scikit_learn(columns, count, sparsity, seed):
    random = np.random.default_rng(seed)
    atoms, signals = unit(random.standard_normal((count, columns))), random.standard_normal((5, columns))
    expected = reference.omp(atoms.T, signals.T, min(sparsity, columns)).T
    assert_allclose(omp(signals, atoms, sparsity), expected, atol=1e-8)


def test_omp_in_float32_matches_scikit_learn_in_float64():
    rows = scene(1, 340, 500)[0][0]
    codes = omp(rows[:40], rows[40:], 50)
    assert codes.dtype == np.float32
    assert_allclose(codes, reference.omp(rows[40:].T.astype(float), rows[:40].T.astype(float), 50).T, atol=1e-4)


@pytest.mark.parametrize(("dtype", "rounding"), [(np.float32, 1e-3), (np.float64, 1e-7)])
@given(st.integers(1, 8), st.integers(0, 999))
def test_omp_stops_at_the_rank_despite_duplicate_and_zero_atoms(dtype, rounding, rank, seed):
    random = np.random.default_rng(seed)
    span = random.standard_normal((rank, 12))
    atoms = unit(random.standard_normal((15, rank)) @ span)
    atoms = np.vstack([np.zeros(12), atoms, atoms])
    signals = np.vstack([random.standard_normal((4, 12)), np.zeros(12)])
    codes = omp(signals.astype(dtype), atoms.astype(dtype), 10**9)
    assert np.count_nonzero(codes, axis=1).tolist() == [rank] * 4 + [0]
    assert_allclose((signals - codes @ atoms) @ span.T, 0, atol=rounding)


def test_ksvd_finds_planted_atoms():
    random = np.random.default_rng(0)
    planted = unit(random.standard_normal((12, 30)))
    signals = np.array([random.uniform(1, 2, 2) @ random.permutation(planted)[:2] for _ in range(200)])
    start = unit(planted + 0.15 * random.standard_normal(planted.shape))
    assert np.abs(planted @ start.T).max(axis=1).min() < 0.8
    assert np.abs(planted @ ksvd(signals, start, 2, 30).T).max(axis=1).min() > 0.999


def test_ksvd_puts_an_unused_atom_to_work():
    signals = np.eye(3)
    atoms = ksvd(signals, signals[[0, 0, 1]], 1, 5)
    assert_allclose(omp(signals, atoms, 1) @ atoms, signals, atol=1e-12)


@pytest.mark.parametrize(("views", "atoms", "sparsity"), [(2, 12, 3), (3, 20, 5), (2, 30, 50), (4, 90, 7)])
def test_dictionaries_match_ksvd_on_the_joined_views(views, atoms, sparsity):
    clips = scene(views, 36, 50)[0].astype(float)
    pairs = clips[:, :30]
    literal = reference.dictionaries([view.T for view in pairs], atoms, sparsity)
    stage = TransferableDictionaries(atoms, sparsity)
    codes = np.concatenate(
        [stage.fit_transform(pairs), [stage.transform(clips[view, 30:], view) for view in range(views)]], axis=1
    ).reshape(-1, atoms)
    expected = np.vstack([literal(clips[view].T, view).T for view in range(views)])
    assert_allclose(codes * np.sign(np.sum(codes * expected, axis=0)), expected, atol=1e-6)  # an atom's sign is free


def test_a_view_does_not_use_an_atom_that_it_barely_sees():
    clips = scene(2, 11, 50)[0].astype(float)
    clips[1, 0] *= 1e-4
    stage = TransferableDictionaries(10, 10).fit(clips[:, :10])
    assert stage.transform(clips[0, 10:], 0)[0, 0] != 0
    assert stage.transform(clips[1, 10:], 1)[0, 0] == 0


@pytest.mark.parametrize(
    ("sources", "columns", "settings"),
    [
        (1, 60, {}),
        (3, 60, {"dimensions": 7, "iterations": 4, "beta": 1.0}),
        (2, 60, {"closeness": 0.3, "target_variance": 2.5, "balance_mmd": True}),
        (2, 120, {"kernel": "linear", "dimensions": 12}),
        (2, 60, {"kernel": "primal", "dimensions": 5, "balance_mmd": True}),
        (2, 8, {"kernel": "primal", "dimensions": 5, "iterations": 3}),
        (1, 8, {"kernel": "primal"}),
    ],
)
def test_adaptation_matches_the_full_eigenproblem(sources, columns, settings):
    clips, labels = scene(sources + 1, 40, columns, spread=1.2, own_words=False)
    clips = clips.astype(float)
    chosen = [np.flatnonzero((labels != view - 1) & (np.arange(40) < 30 - view)) for view in range(sources)]
    rows, known = [clips[view, takes] for view, takes in enumerate(chosen)], [labels[takes] for takes in chosen]
    target = clips[-1, 5:30]
    literal, guesses = reference.adaptation([part.T for part in rows], known, target.T, **settings)

    stage = DistributionAdaptation(**settings)
    fitted = stage.fit_transform(rows, known, target)
    assert_allclose(fitted, np.vstack([stage.transform(part, i) for i, part in enumerate([*rows, target])]), atol=1e-9)
    projected = np.vstack([stage.transform(view, index) for index, view in enumerate(clips)])
    expected = np.vstack([literal(view.T, index).T for index, view in enumerate(clips)])
    assert projected.shape == expected.shape
    assert_allclose(projected @ projected.T, expected @ expected.T, atol=1e-6)  # signs are free
    assert_array_equal(stage.pseudo_labels_, guesses)


def test_adaptation_leaves_out_a_class_without_pseudo_labels():
    clips, labels = scene(2, 40, 30, spread=0.2, own_words=False)
    source, target = clips[0].astype(float), clips[1, labels != 2].astype(float)
    stage = DistributionAdaptation().fit([source], [labels], target)
    assert 2 not in stage.pseudo_labels_
    projected, expected = stage.transform(target), reference.adaptation([source.T], [labels], target.T)[0](target.T, 1)
    assert_allclose(projected @ projected.T, expected.T @ expected, atol=1e-6)


def test_nearest_neighbour_across_batches():
    random = np.random.default_rng(0)
    rows, labels, queries = random.random((30, 4)), np.arange(30) % 2, random.random((2500, 4))
    distances = np.sort([cdist(queries, rows[labels == label]).min(axis=1) for label in (0, 1)], axis=0)
    predicted, scores = NearestNeighbour().fit(rows, labels).predict_with_score(queries)
    assert_array_equal(predicted, labels[cdist(queries, rows).argmin(axis=1)])
    assert_allclose(scores, 1 - distances[0] / distances[1], atol=1e-9)


def test_nearest_neighbour_gives_a_tie_to_the_first_row_with_no_confidence():
    rows = unit(np.random.default_rng(0).random((20, 9)))
    labels, scores = NearestNeighbour().fit(rows, np.arange(20)).predict_with_score(np.zeros((1, 9)))
    assert (labels[0], scores[0]) == (0, 0)


@pytest.mark.parametrize("stage", [SharedFeatures(), TransferableDictionaries()])
def test_a_stage_takes_a_list_of_views_and_refuses_unequal_ones(stage):
    assert stage.fit_transform([np.eye(3), np.eye(3)]).shape[:2] == (2, 3)
    with pytest.raises(InputError, match="same takes and columns"):
        stage.fit([np.eye(3), np.eye(3)[:2]])


def test_adaptation_refuses_an_empty_target():
    with pytest.raises(InputError, match="needs rows in the target"):
        DistributionAdaptation().fit([np.eye(3)], [np.arange(3)], np.eye(3)[:0])
