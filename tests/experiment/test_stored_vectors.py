"""Vectors in the cache: their compact forms, and that a fold's all come from one fit of its encoder."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import jsrda as api
from jsrda.experiment import encoding_jobs, held_rows
from jsrda.experiment.stored_vectors import StoredVectors
from jsrda.experiment.vectors import FoldEncoder
from jsrda.features.trajectories.cached import CachedTrajectories
from jsrda.store.cache import Cache
from tests.experiment.samples import computed, entries, jsrda, predictions, rows, save, video_config

CACHE = Cache(Path(".jsrda/cache"))
ALL = np.arange(300)


def halves(share):
    random = np.random.default_rng(0)
    values = random.standard_normal((300, 1001)) * random.random((300, 1)) * (random.random((300, 1001)) < share)
    values[3] = 0
    return values.astype(np.float16)


def through_the_cache(table, in_bytes):
    CACHE.store("vectors", "key", StoredVectors.of(table, "fit", in_bytes=in_bytes).as_entry())
    loaded = StoredVectors.from_entry(CACHE.load("vectors", "key"), in_bytes=in_bytes)
    return loaded.rows(ALL), CACHE.path("vectors", "key").stat().st_size / table.nbytes


@pytest.mark.parametrize(("share", "most_size"), [(0, 0.1), (0.3, 0.4), (1, 1.02)])
def test_half_precision_is_kept_exactly_and_zeros_take_little_room(share, most_size):
    loaded, size = through_the_cache(halves(share), in_bytes=False)
    np.testing.assert_array_equal(loaded, halves(share))
    assert size < most_size


def test_bytes_are_within_half_a_step_and_a_plain_array_gives_the_same():
    table = halves(1)
    loaded, size = through_the_cache(table, in_bytes=True)
    assert (np.abs(loaded - table) <= np.abs(table.astype(float)).max(axis=1, keepdims=True) / 253).all()
    assert size < 0.52
    np.testing.assert_array_equal(StoredVectors.from_entry(table, in_bytes=True).rows(ALL), loaded)


@pytest.fixture
def expected(studio):
    save(video_config(studio, methods=["bridge", "jsrda", "source-only"]))
    jsrda("train")
    shutil.rmtree(CACHE.folder / "predictions")
    return predictions()


def test_only_a_model_stores_its_encoders_and_a_damaged_one_is_fitted_again(expected):
    assert not entries("encoders")
    jsrda("fit", "--out", "model.h5")
    (path,) = entries("encoders")
    whole = path.read_bytes()
    path.write_bytes(whole[:1000])
    jsrda("fit", "--out", "model.h5")
    assert path.read_bytes() == whole


def make_vectors_plain():
    for path in entries("vectors"):
        stored = StoredVectors.from_entry(CACHE.load("vectors", path.stem), in_bytes=False)
        CACHE.store("vectors", path.stem, stored.rows(np.arange(len(stored.values))).astype(np.float16))
        with h5py.File(path, "r+") as file:
            file.attrs["format_version"] = 1


def test_vectors_of_format_1_need_no_encoder(expected, monkeypatch):
    make_vectors_plain()
    monkeypatch.delattr(FoldEncoder, "_fit")
    assert computed(jsrda("train")).keys() == {"train"}
    assert [row["predicted"] for row in rows(predictions())] == [row["predicted"] for row in rows(expected)]


def with_reversed_words(monkeypatch):
    """As another processor might fit it: as good a codebook, but not the same."""
    fit = FoldEncoder._fit

    def reversing(self, rows):
        encoder = fit(self, rows)
        encoder.codebook_[:] = encoder.codebook_[::-1].copy()
        return encoder

    monkeypatch.setattr(FoldEncoder, "_fit", reversing)


def test_a_fold_never_joins_vectors_of_two_fits(studio, monkeypatch):
    save(video_config(studio, methods=["source-only"]))
    jsrda("train")
    expected = predictions()
    shutil.rmtree(CACHE.folder / "predictions")
    for path in {CACHE.load("vectors", path.stem)["fit"]: path for path in entries("vectors")}.values():
        path.unlink()  # one view's of each fold
    with_reversed_words(monkeypatch)
    assert computed(jsrda("train")) == {"encode": 3, "train": 3}
    assert predictions() == expected


@pytest.mark.parametrize("in_format_1", [False, True])
def test_a_model_is_trained_on_the_vectors_of_its_own_encoder(studio, monkeypatch, in_format_1):
    config = video_config(studio, methods=["source-only"])
    api.fit(config, jobs=1)
    shutil.rmtree(CACHE.folder / "encoders")
    if in_format_1:
        make_vectors_plain()
    with_reversed_words(monkeypatch)
    again, fresh = api.fit(config, jobs=1), api.fit(config, cache="empty", jobs=1)
    np.testing.assert_array_equal(again.method.classifier_.coefficients_, fresh.method.classifier_.coefficients_)


@pytest.mark.parametrize("is_damaged", [False, True])
def test_vectors_of_format_1_are_trusted_beside_their_sound_encoder_alone(studio, is_damaged):
    config = video_config(studio, methods=["source-only"])
    api.fit(config, jobs=1)
    make_vectors_plain()
    (path,) = entries("encoders")
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 1
        if is_damaged:
            del file["array0"]
    assert CACHE.format_of("encoders", path.stem) == (None if is_damaged else 1)
    api.fit(config, jobs=1)
    assert {CACHE.format_of("vectors", path.stem) for path in entries("vectors")} == {2 if is_damaged else 1}


def test_clips_are_read_less_often_with_room_and_give_the_same_without(expected, monkeypatch):
    reads, read = [], CachedTrajectories.read
    monkeypatch.setattr(CachedTrajectories, "read", lambda *arguments: reads.append(1) or read(*arguments))
    counts = []
    for room in (held_rows.MOST_BYTES, 0):
        shutil.rmtree(CACHE.folder / "vectors")
        monkeypatch.setattr(held_rows, "MOST_BYTES", room)
        monkeypatch.setattr(encoding_jobs, "MOST_BYTES", room)
        reads.clear()
        jsrda("train")
        assert predictions() == expected
        counts.append(len(reads))
        shutil.rmtree(CACHE.folder / "predictions")
    assert counts[0] == 18 + 9 < counts[1] / 4  # once for the source view's encoders, and once for the target's
