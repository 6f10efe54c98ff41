import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.filenames import companion, find_array_clips, find_clips, is_sensor_log
from jsrda.video import write_video
from tests.datasets.trees import columns, load, log_text, notes, save, touch, write

RANDOM = np.random.default_rng(0)


def tree(root, make):
    for folder in ("a/run", "b/sit"):
        (root / folder).mkdir(parents=True)
        for number in range(4):
            np.save(root / folder / f"{number}.npy", make(number))
    return root


def scene(height, width):
    return np.linspace(20, 30, width) + RANDOM.normal(0, 0.5, (height, width))


FEATURES = {
    "steps by dimensions": lambda n: RANDOM.random((20, 480)),
    "transposed": lambda n: RANDOM.random((480, 20)),
    "counts": lambda n: RANDOM.poisson(3, (20, 480)),
    "a vector": lambda n: RANDOM.random(512),
    "few dimensions": lambda n: RANDOM.random((32, 128)),
    "clips of several lengths": lambda n: RANDOM.random((60 + n, 75)),
    "skeletons": lambda n: RANDOM.random((40 + n, 25, 3)),
    "skeletons of one length": lambda n: RANDOM.random((30, 25, 3)),
    "skeletons in the picture": lambda n: RANDOM.random((30, 16, 2)),
    "ten crops": lambda n: RANDOM.random((5, 10, 1024)),
}
FOOTAGE = {
    "frames": (lambda n: RANDOM.random((64, 48)), 2),
    "colour": (lambda n: RANDOM.integers(0, 255, (48, 64, 3), np.uint8), 2),
    "small colour": (lambda n: RANDOM.random((24, 32, 3)), 2),
    "thermal strip": (lambda n: scene(4, 16), 2),
    "panorama": (lambda n: scene(80, 480).astype(np.uint16), 2),
    "one frame of another size": (lambda n: scene(24 + (n == 2), 32), 2),
    "stacks": (lambda n: RANDOM.random((20 + n, 8, 8)), 8),
    "colour stacks": (lambda n: RANDOM.random((20, 24, 32, 3)), 8),
}


@pytest.mark.parametrize("kind", FEATURES)
def test_each_file_of_features_is_a_clip(tmp_path, kind):
    dataset = load(tree(tmp_path, FEATURES[kind]))
    assert [clip.name for clip in dataset.clips] == [f"{f}/{n}.npy" for f in ("a/run", "b/sit") for n in range(4)]
    expected = ("skeleton", "real") if "skeletons" in kind else ("arrays", "features")
    assert (dataset.default_source, dataset.footage) == expected
    with pytest.raises(InputError, match=rf"0\.npy: an array .* not like frames; set `features: \[{expected[0]}"):
        load(tmp_path, features=["trajectories"])


@pytest.mark.parametrize("kind", FOOTAGE)
def test_frames_and_stacks_are_footage(tmp_path, kind):
    make, clips = FOOTAGE[kind]
    dataset = load(tree(tmp_path, make))
    assert len(dataset.clips) == clips
    assert dataset.default_source == ("trajectories" if kind in ("frames", "colour", "panorama") else "heat")


@pytest.mark.parametrize(("shape", "source"), [((20, 480), "arrays"), ((40, 50), "arrays"), ((9, 17, 2), "skeleton")])
def test_a_manifest_may_list_arrays(tmp_path, shape, source):
    save(tmp_path, "0.npy", shape)
    write(tmp_path, "m.csv", "path,label\n0.npy,run\n")
    assert load(tmp_path, "manifest").default_source == source


def test_saying_that_it_is_footage_settles_it(tmp_path):
    assert len(load(tree(tmp_path, lambda n: scene(20, 480)), footage="real").clips) == 2


def test_square_arrays_in_class_folders_need_a_word_from_the_user(tmp_path):
    for name in ("run/0.npy", "run/1.npy", "sit/0.npy", "sit/1.npy"):
        save(tmp_path, name, (40, 50))
    with pytest.raises(InputError, match=r"0\.npy: .* could be one frame or a whole clip's .* `features: \[arrays"):
        load(tmp_path)
    assert len(load(tmp_path, features=["arrays"]).clips) == 4


def test_mixtures_need_one_too(tmp_path):
    save(tmp_path, "run/x.npy", (30, 17, 2))
    save(tmp_path, "sit/x.npy", (30, 64))
    with pytest.raises(InputError, match=r"run/x\.npy is a skeleton.*sit/x\.npy is not; set `features:"):
        load(tmp_path)
    touch(tree(tmp_path, FEATURES["a vector"]), "c/film.avi")
    with pytest.raises(InputError, match="but other clips are footage; set `features:"):
        load(tmp_path)


@pytest.mark.parametrize(("sizes", "source"), [([(24, 32)] * 2, "heat"), ([(24, 32), (48, 64)], "trajectories")])
def test_videos_as_small_as_a_thermal_array_get_heat(tmp_path, sizes, source):
    touch(tmp_path, "a/damaged.mp4", "b/.keep")
    for label, size in zip("ab", sizes, strict=True):
        write_video(tmp_path / label / "1.mp4", [np.zeros(size, np.uint8)] * 3, 10)
    assert load(tmp_path).default_source == source


@pytest.mark.parametrize("suffixes", [[".npy"], [".skeleton.npy", ".arrays.npy"]])
def test_a_clip_has_one_name_whatever_is_read_of_it(tmp_path, suffixes):
    touch(tmp_path, "run/1.avi", "sit/v.2/0.png", "sit/v.2/1.png")
    write(tmp_path, "sit/3.csv", log_text())
    for stem in ("run/1", "sit/v.2", "sit/3"):
        for suffix in suffixes:
            save(tmp_path, stem + suffix, (5, 10, 64))  # shaped like a stack
    for features in ([], ["skeleton"], ["arrays", "skeleton"], ["trajectories", "arrays"]):
        dataset = load(tmp_path, features=features)
        assert [clip.name for clip in dataset.clips] == ["run/1.avi", "sit/3.csv", "sit/v.2"]
    assert [companion(clip.path, "arrays").name for clip in dataset.clips] == [
        stem + suffixes[-1] for stem in ("1", "3", "v.2")
    ]


def test_many_companions_do_not_make_a_frame_folder(tmp_path):
    touch(tmp_path, "1.avi", *(f"{n}.{source}.npy" for n in range(9) for source in ("skeleton", "arrays")))
    assert find_clips(tmp_path) == [tmp_path / "1.avi"]
    assert len(find_array_clips(tmp_path)) == 9


def test_files_for_two_sources_are_one_clip(tmp_path):
    touch(tmp_path, *(f"{label}/a.{source}.npy" for label in ("run", "sit") for source in ("skeleton", "arrays")))
    for features in ([], ["skeleton", "arrays"]):
        dataset = load(tmp_path, features=features)
        assert columns(dataset, "name", "label") == [("run/a", "run"), ("sit/a", "sit")]
    for source in ("skeleton", "arrays"):
        assert companion(dataset.clips[0].path, source) == tmp_path / f"run/a.{source}.npy"


def test_which_file_a_source_reads(tmp_path):
    touch(tmp_path, "a.npy", "a.skeleton.npy", "b.json", "c.skeleton.npy")
    assert companion(tmp_path / "a.npy", "skeleton").name == "a.skeleton.npy"
    assert companion(tmp_path / "a.npy", "arrays").name == "a.npy"
    assert companion(tmp_path / "b.avi", "skeleton").name == "b.json"
    for clip, stem in (("b.json", "b"), ("c.skeleton.npy", "c")):
        with pytest.raises(InputError, match=rf"looked for {stem}\.arrays\.npy, {stem}\.npy$"):
            companion(tmp_path / clip, "arrays")


def test_videos_without_arrays_are_named(tmp_path):
    touch(tmp_path, "run/a.avi", "sit/a.avi", "sit/b.avi")
    write(tmp_path, "sit/b.json", '{"camera": 1}')
    with pytest.raises(InputError, match="no files for `skeleton` found"):
        load(tmp_path, features=["skeleton"])
    with pytest.raises(InputError, match=r"a\.avi: no file for `arrays`.*no other clip has one"):
        load(tmp_path, features=["trajectories", "arrays"])
    touch(tmp_path, "run/a.npy", "sit/a.npy")
    assert "no .npy file beside them: 1 (sit/b.avi)" in notes(load(tmp_path, features=["skeleton"]))


NUMBERED = ",".join(map(str, range(66)))
TABLES = {
    "plain": (log_text(), True),
    "title and header": (f"\ufeff2017/02/03 19:20:50\r\n{NUMBERED}\r\n{log_text(66)}", True),
    "decimal commas": (log_text(delimiter=";").replace(".", ","), True),
    "tabs": (log_text(768, "\t"), True),
    "too few columns": (log_text(63), False),
    "too few with decimal commas": (log_text(40, ";").replace(".", ","), False),
    "a wide manifest": (f"Path,Label,{NUMBERED}\na.avi,run,{log_text(66)}", False),
    "a crowd's boxes": ("0" + ",10,20,30,40,0.9" * 14 + ",0,0,0,0,0\n", False),
}


@pytest.mark.parametrize("kind", TABLES)
def test_what_is_a_sensor_log(tmp_path, kind):
    text, expected = TABLES[kind]
    assert is_sensor_log(write(tmp_path, "a.CSV", text)) is expected


def test_logs_are_clips_but_tables_beside_videos_are_not(tmp_path):
    for name in ("run/1.csv", "sit/1.tsv"):
        write(tmp_path, name, log_text())
    dataset = load(tmp_path)
    assert (len(dataset.clips), dataset.default_source, dataset.footage) == (2, "heat", "real")
    write(touch(tmp_path, "wave/1.avi"), "wave/1_keypoints.csv", log_text(75))
    assert [clip.name for clip in load(tmp_path).clips] == ["run/1.csv", "sit/1.tsv", "wave/1.avi"]


def test_a_manifest_is_found_among_its_logs(tmp_path):
    write(tmp_path, "a.csv", log_text())
    write(tmp_path, "m.csv", "path,label,start,end\na.csv,run,0,1\n")
    dataset = load(tmp_path, "manifest")
    assert (columns(dataset, "name"), dataset.default_source) == ([("a.csv[0-1]",)], "heat")
