from collections import Counter

import numpy as np
import pytest

from jsrda.errors import InputError
from tests.datasets import downloads
from tests.datasets.trees import columns, load, notes, touch, write


def sides(dataset, split="split"):
    return [dict(clip.splits).get(split) for clip in dataset.clips]


def manifest(root, header, *cells):
    return write(root, "m.csv", f"path,label,{header}\n" + "".join(f"{n}.avi,a,{c}\n" for n, c in enumerate(cells)))


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["Train", " TRAINING", "test", "Testing", "test_set"], ["train", "train", "test", "test", "test"], ""),
        (["train", "val", "test"], ["train", None, "test"], "validation clips are on neither side: 1 (1.avi)"),
        (["train", "Validation"], ["train", "test"], "validation clips are its test side: 1 (1.avi)"),
        (["train", "", "NA", "test"], ["train", None, None, "test"], "unused clips are on neither side: 2"),
    ],
)
def test_a_split_column(tmp_path, cells, expected, note):
    dataset = load(manifest(tmp_path, "Split", *cells), "manifest", needs_splits=True)
    assert sides(dataset) == expected
    assert note in notes(dataset) and "ignored" not in notes(dataset)


def test_several_split_columns(tmp_path):
    dataset = load(manifest(tmp_path, "Split 02,split1", "test,train", ",test"), "manifest")
    assert [clip.splits for clip in dataset.clips] == [
        (("split1", "train"), ("split2", "test")),
        (("split1", "test"),),
    ]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("split1,split2", "'split2' holds 'tset'"),
        ("split,split", "two columns are called 'split'"),
        ("split1,split_1", "two columns are the split 'split1'"),
    ],
)
def test_a_split_that_cannot_be_read_stops_only_a_run_that_needs_it(tmp_path, header, cause):
    path = manifest(tmp_path, header, "train,train", "test,tset")
    dataset = load(path, "manifest")
    assert columns(dataset, "splits") == [((),), ((),)] and cause in notes(dataset)
    with pytest.raises(InputError, match=f"m.csv: {cause}"):
        load(path, "manifest", needs_splits=True)


def test_a_features_file_may_have_splits(tmp_path):
    path, vectors = tmp_path / "f.npz", {"features": np.eye(3), "label": [1, 2, 2]}
    np.savez(path, **vectors, split=["train", "test", "train"])
    assert sides(load(path, "features")) == ["train", "test", "train"]
    for unreadable in (["train"], np.array([{}, {}, {}]), [0, 1, 0]):
        np.savez(path, **vectors, split=unreadable)
        assert "No fixed splits were read" in notes(load(path, "features"))


@pytest.mark.parametrize("below", ["", "videos"])
def test_real_jhmdb(real_data, below):
    dataset = load(real_data / "jhmdb" / below, "jhmdb")
    assert [Counter(sides(dataset, f"split{n}")) for n in (1, 2, 3)] == [
        {"train": 660, "test": 268},
        {"train": 658, "test": 270},
        {"train": 663, "test": 265},
    ]
    assert all(clip.group for clip in dataset.clips) and len(dataset.notes) == 1


SAVED = {
    "as published": lambda text: text,
    "Notepad": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n",
    "tabs and capitals": lambda text: text.upper().replace(" ", "\t"),
    "converted": lambda text: text.replace(".avi", ".mp4"),
}


@pytest.mark.parametrize("form", SAVED)
def test_hmdb51(tmp_path, form):
    for path in downloads.hmdb(tmp_path).rglob("*.txt"):
        path.write_bytes(SAVED[form](path.read_text()).encode())
    dataset = load(tmp_path, "hmdb51")
    assert sides(dataset, "split2") == [None, "train", "test", "train", "train"] * 2
    assert [clip.group for clip in dataset.clips] == [f"#{film}_A&B_(film)" for film in range(5)] * 2
    assert "list" not in notes(dataset) and "missing" not in notes(dataset)


def test_two_downloads_side_by_side_keep_their_own_splits(tmp_path):
    downloads.hmdb(tmp_path / "HMDB51")
    downloads.hmdb(tmp_path / "J-HMDB", ["catch"], "videos", "splits")
    dataset = load(tmp_path, "jhmdb")
    assert len(dataset.clips) == 5 and "missing" not in notes(dataset)


def test_what_the_disk_or_the_lists_lack_is_noted(tmp_path):
    next(downloads.hmdb(tmp_path).rglob("#1_*catch*")).unlink()
    next(tmp_path.rglob("sword_test_split3.txt")).unlink()
    found = notes(load(tmp_path, "hmdb51"))
    assert "Clips in the split files that are missing: 1 (catch/#1_" in found
    assert "Clips that the files of split3 do not list: 5 (sword/" in found


def test_without_split_files_other_protocols_still_run(tmp_path):
    touch(tmp_path, "data/catch/a.avi")
    assert "No split files" in notes(load(tmp_path / "data", "hmdb51"))
    with pytest.raises(InputError, match=r"no split files, such as catch_test_split1\.txt"):
        load(tmp_path / "data", "hmdb51", needs_splits=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a.avi 1\nb.avi 3", "expected a video's"), ("\na.avi", "expected"), ("a.avi 1\na.avi 2", "a.avi is also listed")],
)
def test_a_bad_line_is_named(tmp_path, text, cause):
    next(downloads.hmdb(tmp_path).rglob("catch_test_split1.txt")).write_text(text)
    with pytest.raises(InputError, match=rf"catch_test_split1\.txt, line 2: {cause}"):
        load(tmp_path, "hmdb51")


@pytest.mark.parametrize("below", ["", "UCF-101"])
def test_ucf101(tmp_path, below):
    dataset = load(downloads.ucf101(tmp_path) / below, "ucf101")
    assert sides(dataset, "split3") == (["train"] * 4 + ["test"] * 2 + ["train"] * 2) * 2
    assert columns(dataset, "label", "actor", "group")[-1] == ("HandstandPushups", "g04", "v_HandStandPushups_g04")


def test_ntu(tmp_path):
    dataset = load(downloads.ntu(tmp_path), "ntu")
    assert {(c.actor, dict(c.splits)["cross-subject"]) for c in dataset.clips} == {("p001", "train"), ("p003", "test")}
    assert {c.view for c in dataset.clips if dict(c.splits)["cross-view"] == "test"} == {"c001"}
    assert set(Counter(clip.take for clip in dataset.clips).values()) == {3}
    touch(tmp_path, "S018C001P045R001A061_rgb.avi", "S019C001P048R001A061_rgb.avi")
    assert [dict(clip.splits) for clip in load(tmp_path, "ntu").clips[-2:]] == [
        {"cross-subject": "train", "cross-setup": "train"},
        {"cross-subject": "test", "cross-setup": "test"},
    ]


def test_the_studio_tests_on_its_last_actors(tmp_path):
    write(tmp_path, "manifest.csv", "path,label,actor\n" + "".join(f"{n}.mp4,a,actor{n}\n" for n in range(6)))
    assert sides(load(tmp_path, "synthetic"), "cross-subject") == ["train"] * 4 + ["test"] * 2
