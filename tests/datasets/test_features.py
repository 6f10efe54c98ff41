import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from scipy.io import savemat
from scipy.sparse import csc_matrix
from scipy.stats import zscore

from jsrda.errors import InputError
from scripts import prepare_office_caltech
from tests.datasets.trees import columns, load

FEATURES = np.arange(12.0).reshape(3, 4)
LABELS, VIEWS = ["é", "", "walk"], [1, 2, 1]


def npz(folder, **arrays):
    np.savez(folder / "f.npz", **{"features": FEATURES, "label": LABELS, "view": VIEWS, **arrays})


def mat(folder, **arrays):
    cells = np.array(LABELS, object)[:, None]
    savemat(folder / "f.mat", {"features": FEATURES, "label": cells, "view": np.c_[VIEWS] * 1.0, **arrays})


def hdf5(folder):
    with h5py.File(folder / "f.H5", "w") as file:
        file["Features"], file["labels"], file["view"] = FEATURES, LABELS, VIEWS


def mat_v73(folder):
    with h5py.File(folder / "f.mat", "w", userblock_size=512) as file:

        def store(name, values, kind, **options):
            item = file.create_dataset(name, data=np.transpose(values), **options)
            item.attrs["MATLAB_class"] = np.bytes_(kind)
            return item

        cells = [store(f"#refs#/{n}", [[*map(ord, text)] or [0, 0]], "char") for n, text in enumerate(LABELS)]
        cells[1].attrs["MATLAB_empty"] = 1
        store("label", [[cell.ref] for cell in cells], "cell", dtype=h5py.ref_dtype)
        store("features", FEATURES, "double")
        store("view", np.c_[VIEWS] * 1.0, "double")


WRITERS = {
    "npz": npz,
    "npz, bytes": lambda folder: npz(folder, label=[text.encode() for text in LABELS]),
    "npz, a column per clip": lambda folder: npz(folder, features=FEATURES.T),
    "mat, cells": mat,
    "mat, padded characters": lambda folder: mat(folder, label=LABELS),
    "mat, sparse": lambda folder: mat(folder, features=csc_matrix(FEATURES)),
    "mat 7.3": mat_v73,
    "hdf5": hdf5,
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_reads_the_same(tmp_path, form):
    WRITERS[form](tmp_path)
    dataset = load(tmp_path, "features")
    assert columns(dataset, "label", "view", "row") == [("é", "1", 0), (None, "2", 1), ("walk", "1", 2)]
    assert (dataset.features.dtype, dataset.footage) == (np.float32, "features")
    np.testing.assert_array_equal(dataset.features, FEATURES)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [([0, 1, 0], ["0", "1", "0"]), (np.uint8([1, 2, 1]), ["1", "2", "1"]), ([0.0, np.nan, 2.0], ["0", None, "2"])],
)
def test_numbers_as_labels(tmp_path, labels, expected):
    npz(tmp_path, label=labels)
    assert [clip.label for clip in load(tmp_path, "features").clips] == expected


def test_rows_still_point_at_their_vectors_after_a_selection(tmp_path):
    npz(tmp_path, take=[7, 7, 8])
    dataset = load(tmp_path, "features", classes=["walk"])
    assert [(clip.take, dataset.features[clip.row, 0]) for clip in dataset.clips] == [("7", 4), ("8", 8)]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": np.where(FEATURES == 5, np.nan, 0)}, r"NaN.* 1 of its rows \(1,"),
        ({"features": FEATURES * 1e300}, "too large"),
        ({"features": FEATURES[:2]}, "2 rows and 'label' has 3"),
        ({"features": FEATURES * 1j}, "real numbers"),
        ({"features": FEATURES[:, 0]}, "matrix"),
        ({"label": np.eye(3)}, "one entry per clip"),
        ({"label": np.array(LABELS, object)}, "pickled"),
        ({"labels": LABELS}, "two arrays"),
        ({"view": [1, 2]}, "'view' has 2 entries"),
    ],
)
def test_bad_arrays_are_refused(tmp_path, arrays, message):
    npz(tmp_path, **arrays)
    with pytest.raises(InputError, match=r"f\.npz.*" + message):
        load(tmp_path, "features")


def test_other_names_are_listed(tmp_path):
    savemat(tmp_path / "f.mat", {"fts": FEATURES, "labels": VIEWS})
    with pytest.raises(InputError, match="no array called 'features'; it holds fts, labels"):
        load(tmp_path, "features")


@pytest.mark.parametrize("write", [npz, mat, hdf5])
def test_a_truncated_file_is_refused(tmp_path, write):
    write(tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        load(path, "features")


def test_a_huge_array_is_refused_unread(tmp_path):
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file.create_dataset("features", (10**6, 10**6), "f4", chunks=(1, 1000))
    with pytest.raises(InputError, match="limit"):
        load(tmp_path, "features")


def test_office_caltech_is_prepared_domain_by_domain(tmp_path):
    generator = np.random.default_rng(0)
    counts = {view: generator.integers(1, 50, (6, 5)) for view in prepare_office_caltech.DOMAINS}
    for view, name in prepare_office_caltech.DOMAINS.items():
        savemat(tmp_path / name, {"fts": counts[view], "labels": np.c_[1:7]})
    CliRunner().invoke(prepare_office_caltech.main, [str(tmp_path), str(tmp_path / "o.npz")], catch_exceptions=False)
    dataset = load(tmp_path / "o.npz", "features")
    for view in ("amazon", "caltech", "dslr", "webcam"):
        scores = zscore([row / row.sum() for row in counts[view]])
        rows = [clip.row for clip in dataset.clips if clip.view == view]
        np.testing.assert_allclose(dataset.features[rows], [row / np.sqrt(row @ row) for row in scores], atol=1e-6)


def test_missing_labels_that_were_turned_into_text(tmp_path):
    np.savez(tmp_path / "a.npz", features=np.eye(4), label=["run", "<NA>", "NaN", "None"])
    dataset = load(tmp_path, "features")
    assert [clip.label for clip in dataset.clips] == ["run", None, None, "None"]
    assert "The label None counts as a class" in dataset.notes[0]
