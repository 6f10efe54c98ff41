"""What holds for every encoder."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from jsrda.encoding import (
    BAG_ENCODERS,
    LLC,
    BagEncoder,
    Fisher,
    codebook,
    fisher,
    llc,
    posteriors,
    products,
    search,
    sketches,
    warm_up,
)
from jsrda.errors import InputError
from tests.encoding.reference import trajectories

EMPTY = trajectories(0)
DEGENERATE = {
    "one sample": trajectories(1),
    "three samples": trajectories(3),
    "fewer samples than dimensions": trajectories(40),
    "one sample repeated": np.tile(trajectories(1), (300, 1)),
    "few samples repeated": np.tile(trajectories(3), (100, 1)),
    "zeros": np.zeros((50, 436), np.float32),
    "constant columns": trajectories(300) * (np.arange(436) > 200) + 1,
}


@pytest.fixture(scope="module", params=[LLC(words=40), Fisher(gaussians=4)], ids=["llc", "fisher"])
def fitted(request):
    return clone(request.param).fit_samples(trajectories(800))


class Recorder(BagEncoder):
    def _learn(self, samples, random):
        self.samples_ = samples


def numbered_clips(sizes):
    for number, size in enumerate(sizes):
        clip = np.zeros((size, 436), np.float32)
        clip[:, 0], clip[:, 1] = number, np.arange(size)
        yield clip


def test_fit_takes_distinct_random_rows_of_each_clip():
    samples = Recorder(per_clip=20).fit(numbered_clips([500, 0, 7, 20])).samples_
    assert np.bincount(samples[:, 0].astype(int)).tolist() == [20, 0, 7, 20]
    assert len(np.unique(samples, axis=0)) == 47
    assert samples[:, 1].max() > 250


def test_past_max_samples_early_and_late_clips_are_equally_likely_and_memory_is_bounded():
    tracemalloc.start()
    samples = Recorder(per_clip=50, max_samples=1000).fit(numbered_clips([50] * 1000)).samples_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(np.unique(samples, axis=0)) == 1000
    np.testing.assert_allclose(np.histogram(samples[:, 0], 4, (0, 1000))[0], 250, atol=50)
    assert peak < 8 * samples.nbytes


def released_draws(sizes, per_clip, max_samples, seed):
    """The (clip, row) pairs that runs have always drawn. Cached encoders rest on them."""
    random = np.random.default_rng(seed)
    counts = np.minimum(sizes, per_clip)
    if counts.sum() > max_samples:
        counts = random.multivariate_hypergeometric(counts, max_samples)
    chosen = [np.sort(random.choice(size, count, replace=False)) for size, count in zip(sizes, counts, strict=True)]
    return [[clip, row] for clip, rows in enumerate(chosen) for row in rows]


@pytest.mark.parametrize("max_samples", [3, 40, 1000])
@pytest.mark.parametrize("form", [list, iter])
def test_fit_draws_what_a_run_draws(form, max_samples):
    sizes = [500, 0, 7, 20, 12_000, 1, 30]
    samples = Recorder(per_clip=20, max_samples=max_samples, seed=3).fit(form(numbered_clips(sizes))).samples_
    assert samples[:, :2].tolist() == released_draws(sizes, 20, max_samples, 3)


def test_fit_lazily_reads_only_the_rows_that_it_keeps():
    asked = []

    def read(index, chosen):
        asked.append(len(chosen))
        return trajectories(len(chosen))

    Recorder(max_samples=10).fit_lazily([300] * 50, read)
    assert sum(asked) == 10 and all(asked)


def test_standard_order_sorts_the_names_and_drops_repeats():
    encoder = Fisher(descriptors=("hof", "hog", "hof"), position=("x", "height")).in_standard_order()
    assert encoder.get_params() == Fisher(descriptors=("hog", "hof"), position=("height", "x")).get_params()


def test_fit_samples_keeps_at_most_max_samples():
    assert len(Recorder(max_samples=30).fit_samples(trajectories(100)).samples_) == 30


@given(cuts=st.lists(st.integers(0, 2500), max_size=5))
def test_how_a_clip_is_cut_into_blocks_makes_no_difference(fitted, cuts):
    clip = trajectories(2500, seed=1)
    whole, cut = fitted.encode([clip]), fitted.encode(iter(np.split(clip, sorted(cuts))))
    np.testing.assert_allclose(cut * abs(cut), whole * abs(whole), atol=1e-6)


def test_each_row_is_its_own_clip_at_unit_length_or_zero(fitted):
    clips = [trajectories(30, seed=1), EMPTY, trajectories(1, seed=2)]
    vectors = fitted.transform(iter(clips))
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 0, 1], rtol=1e-5)
    np.testing.assert_array_equal(vectors[2], fitted.encode([clips[2]]))
    np.testing.assert_array_equal(fitted.encode([]), vectors[1])
    assert fitted.transform([]).shape == (0, fitted.dimensions)
    assert clone(fitted).dimensions == fitted.dimensions == vectors.shape[1]


def test_any_array_layout_is_accepted_and_left_unchanged(fitted):
    clip = trajectories(50, seed=1).astype(np.float16)
    expected = fitted.encode([clip.astype(np.float32)])
    for variant in clip, clip.astype(float), np.asfortranarray(clip, np.float32):
        variant.flags.writeable = False
        np.testing.assert_allclose(fitted.encode([variant]), expected, atol=1e-4)


def test_the_seed_decides_the_result_and_a_refit_forgets(fitted):
    clip = trajectories(50, seed=1)
    other = clone(fitted).set_params(seed=1).fit_samples(trajectories(800))
    assert not np.allclose(other.encode([clip]), fitted.encode([clip]))
    other.set_params(seed=0).fit_samples(trajectories(800))
    np.testing.assert_array_equal(other.encode([clip]), fitted.encode([clip]))


def test_the_state_is_plain_arrays_that_restore_it(fitted):
    restored = clone(fitted)
    for name, value in vars(fitted).items():
        if name.endswith("_"):
            setattr(restored, name, [part.copy() for part in value] if isinstance(value, list) else value.copy())
    np.testing.assert_array_equal(restored.encode([trajectories(50, 1)]), fitted.encode([trajectories(50, 1)]))


def test_a_pickle_holds_nothing_that_is_laid_out_for_one_processor(fitted):
    vector = fitted.encode([trajectories(50, 1)])
    pickled = pickle.dumps(fitted)
    assert b"WordIndex" not in pickled and b"_coefficients" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).encode([trajectories(50, 1)]), vector)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", BAG_ENCODERS)
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_samples_give_unit_vectors(kind, case):
    encoder = BAG_ENCODERS[kind]().fit([EMPTY, DEGENERATE[case]])
    vectors = encoder.transform([DEGENERATE[case], trajectories(20, seed=5)])
    assert vectors.shape == (2, encoder.dimensions)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("form", [list, iter])
@pytest.mark.parametrize("clips", [[], [EMPTY, EMPTY]])
def test_nothing_to_learn_from_is_refused(fitted, clips, form):
    with pytest.raises(InputError, match="no trajectories"):
        clone(fitted).fit(form(clips))


@pytest.mark.parametrize(
    ("clip", "cause"),
    [
        (np.ones((3, 426)), "436"),
        (np.ones(436), "436"),
        (np.full((3, 436), np.nan), "NaN"),
        (np.full((1, 436), np.inf), "infinite"),
    ],
)
def test_bad_trajectories_are_refused(fitted, clip, cause):
    with pytest.raises(InputError, match=cause):
        fitted.encode([clip])
    with pytest.raises(InputError, match=cause):
        clone(fitted).fit([clip])


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (LLC, "words", 0),
        (LLC, "neighbours", 65),
        (LLC, "ridge", 0),
        (LLC, "descriptors", ()),
        (Fisher, "descriptors", ("sift",)),
        (Fisher, "pca_share", 1.5),
        (Fisher, "position", ("depth",)),
    ],
)
def test_a_bad_setting_is_named(kind, name, value):
    with pytest.raises(InputError, match=name):
        kind(**{name: value}).fit_samples(trajectories(5))


def test_encoding_needs_a_fit(fitted):
    with pytest.raises(NotFittedError):
        clone(fitted).encode([])


def test_warm_up_compiles_the_only_signature_of_each_kernel(fitted):
    warm_up(BAG_ENCODERS.values())
    for kernel in (
        search._search,
        sketches._round,
        sketches._append_remainders,
        products._product,
        fisher._assembled,
        codebook._move_samples,
        codebook._distortions,
        llc._solve_weights,
        posteriors._add_blocks,
    ):
        assert len(kernel.signatures) == 1
