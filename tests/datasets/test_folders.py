import pytest
from pydantic import ValidationError

from jsrda.datasets import DatasetSettings, guess_settings, load_dataset, summarise
from jsrda.datasets.patterns import PathPattern
from jsrda.errors import InputError
from tests.datasets.trees import columns, load, notes, touch


def takes(dataset):
    groups = {}
    for clip in dataset.clips:
        groups.setdefault(clip.take, []).append(clip.name)
    return sorted(groups.values())


def test_a_folder_per_class_with_junk_twins_and_frame_folders(tmp_path):
    names = ["sit down/été 10.MP4", "sit down/été 2.avi", "歩く/a.avi", "歩く/a.mp4", "歩く/day2/a.avi"]
    junk = [".DS_Store", "歩く/._a.avi", "歩く/Thumbs.db", "__MACOSX/歩く/a.avi", "歩く/notes.txt"]
    root = touch(tmp_path / "mine", *names, *junk, "歩く/v1.2/1.png", "歩く/v1.2/2.png", "loose.avi")
    for top in (root, tmp_path):
        dataset = load(top)
        assert [clip.name for clip in dataset.clips] == [names[1], names[0], *names[2:], "歩く/v1.2"]
        assert all(clip.label == clip.name.split("/")[0] and clip.view == "all" for clip in dataset.clips)
        assert len(takes(dataset)) == 6
        assert notes(dataset).endswith(": 1 (loose.avi)")
    assert load(root).name == "mine"


@pytest.mark.parametrize("numbering", ["own", "restarts"])
@pytest.mark.parametrize(
    "pattern",
    [
        "{view}/{label}/{take}",
        "{label}/{view}/{take}",
        "{label}/{take}/{view}",
        "{view}/{actor}/{label}/{take}",
        "{label}/{actor}/{view}",
    ],
)
def test_camera_rigs_are_guessed_and_paired(tmp_path, pattern, numbering):
    expected = []
    for label in ("run", "walk"):
        for n in (1, 2, 3):
            fields = {"label": label, "take": f"{label}{n}" if numbering == "own" else n, "actor": f"person{n}"}
            expected.append([pattern.format(view=view, **fields) + ".avi" for view in ("camA", "camB")])
            touch(tmp_path / "unpacked", *expected[-1])
    settings = guess_settings(tmp_path)
    assert settings.pattern == pattern
    assert takes(load_dataset(settings)) == sorted(expected)


@pytest.mark.parametrize("pattern", ["{view}/{label}/{take}", "{label}/{view}/{take}", "{label}/{take}/{view}"])
def test_views_with_any_names_are_guessed_from_what_repeats(tmp_path, pattern):
    for take, label in enumerate(["run", "run", "walk", "walk"]):
        touch(tmp_path, *(pattern.format(view=view, label=label, take=take) + ".avi" for view in ("door", "hall")))
    assert guess_settings(tmp_path).pattern == pattern


def test_an_unlabelled_camera_pairs_by_name(tmp_path):
    touch(tmp_path, "old/run/a.avi", "old/walk/b.avi", "new/a.mp4", "new/b.mp4", "new/c.mp4")
    dataset = load_dataset(guess_settings(tmp_path))
    assert takes(dataset) == [["new/a.mp4", "old/run/a.avi"], ["new/b.mp4", "old/walk/b.avi"], ["new/c.mp4"]]
    assert [clip.label for clip in dataset.clips] == [None, None, None, "run", "walk"]
    touch(tmp_path, "old/walk/a.avi")
    with pytest.raises(InputError, match=r"new/a\.mp4 could belong to take run/a or walk/a"):
        load(tmp_path, pattern="{view}/[{label}/]{take}")


def test_contradictions_are_refused(tmp_path):
    touch(tmp_path, "cam0/run/a.avi", "cam1/walk/a.avi")
    with pytest.raises(InputError, match=r"label 'run' in cam0/run/a\.avi and 'walk'"):
        load(tmp_path, pattern="{view}/{label}/{take}")
    assert len(takes(load(tmp_path, pattern="{view}/{label}/*"))) == 2
    touch(tmp_path, "cam0/run/a.mp4")
    with pytest.raises(InputError, match=r"a\.avi and cam0/run/a\.mp4 are both take"):
        load(tmp_path, pattern="{view}/{label}/{take}")
    assert len(load(tmp_path, pattern="{view}/{label}/{take}.mp4").clips) == 1


def test_a_path_that_splits_in_two_ways_is_reported(tmp_path):
    touch(tmp_path, "sit_down_1.avi", "walk_2.avi")
    assert "sit_down_1.avi as label=sit take=down_1" in notes(load(tmp_path, pattern="{label}_{take}"))


def test_a_repeated_field_must_agree():
    pattern = PathPattern("{label}\\{label}_?{take}")
    assert pattern.match("sit_down/sit_down_t1") == {"label": "sit_down", "take": "1"}
    assert pattern.match("run/walk_t1") is None


@pytest.mark.parametrize("pattern", ["{lable}/{take}", "{label", "[{label}/{take}", "*/*", "{label}" + "*a" * 9])
def test_a_bad_pattern_is_refused_with_the_settings(pattern):
    with pytest.raises(ValidationError, match="pattern"):
        DatasetSettings(pattern=pattern)


def test_selection(tmp_path):
    touch(tmp_path, "cam0/Run/a.avi", "cam1/run/a.avi", "cam0/walk/b.avi", "cam0/Run/d.avi", "cam2/c.avi")
    pattern = "{view}/[{label}/]{take}"
    dataset = load(tmp_path, pattern=pattern, classes=["RUN", "fly"], views=["cam1", "CAM2"], footage="rendered")
    assert columns(dataset, "label", "view") == [("Run", "cam1"), (None, "cam2")]
    assert "absent: fly" in notes(dataset)
    assert dataset.footage == "rendered"
    with pytest.raises(InputError, match="the classes found are: Run, walk"):
        load(tmp_path, pattern=pattern, classes="fly")
    with pytest.raises(InputError, match="the actors found are: none"):
        load(tmp_path, pattern=pattern, actors="alba")


def test_guessing_other_folders(tmp_path):
    with pytest.raises(InputError, match="no clips"):
        guess_settings(tmp_path)
    with pytest.raises(InputError, match="not in a folder per class"):
        guess_settings(touch(tmp_path, "a.avi", "b.avi"))
    assert guess_settings(touch(tmp_path, "x.mat")).layout == "features"
    touch(tmp_path, "run/day1/a.avi", "run/day2/b.avi", "walk/day1/c.avi", "other.csv")
    assert guess_settings(tmp_path) == DatasetSettings(root=tmp_path)
    (tmp_path / "clips.csv").write_text("Path;Label\n")
    assert guess_settings(tmp_path) == DatasetSettings(layout="manifest", root=tmp_path / "clips.csv")


def test_summary_counts_and_gaps(tmp_path):
    touch(tmp_path, "a0.avi", "a1.avi")
    (tmp_path / "m.csv").write_text("path,label,view,take,actor\na0.avi,run,c0,a,x\na1.avi,,c1,a\nb0.avi,sit,c0,b,y\n")
    settings = DatasetSettings(layout="manifest", root=tmp_path)
    lines = [" ".join(line.split()) for line in summarise(load_dataset(settings), settings).splitlines()]
    assert {
        "run 1 0 1",
        "(none) 0 1 1",
        "x 1 1 2",
        "total 2 1 3",
        f"Missing files: 1 ({tmp_path / 'b0.avi'})",
        "Unlabelled clips, which are never scored: 1 (a1.avi)",
        "Takes without c1: 1 (b)",
        "Classes absent from c1: 1 (sit)",
    } <= set(lines)


def test_summary_compares_with_the_paper(tmp_path):
    touch(tmp_path, "pao1_11_point_cam0_frames_0001_0050.avi")
    settings = DatasetSettings(layout="ixmas", root=tmp_path)
    text = summarise(load_dataset(settings), settings)
    assert text.startswith("ixmas: 1 clip, 1 take, 1 class, 1 actor, 1 view\n")
    assert "the paper has 1,650" in text
    assert "Actors here but not in the paper: pao" in text
    assert "Views in the paper but not here: cam1, cam2, cam3, cam4" in text


def test_train_and_test_folders_are_not_classes(tmp_path):
    names = [f"{part}/{label}/{part}{n}.mp4" for part in ("Train", "test") for label in ("run", "sit") for n in (1, 2)]
    touch(tmp_path / "unpacked", *names)
    for dataset in (load(tmp_path), load_dataset(guess_settings(tmp_path))):
        assert sorted(columns(dataset, "label", "view")) == [("run", "all")] * 4 + [("sit", "all")] * 4
        assert "Train, test are pooled" in notes(dataset)


def test_videos_in_other_formats_are_not_dropped_without_a_word(tmp_path):
    with pytest.raises(InputError, match=r"no clips.*converted.*run/a\.SEQ"):
        load(touch(tmp_path, "run/a.SEQ", "run/._a.SEQ"))
    assert notes(load(touch(tmp_path, "run/b.mp4", "sit/c.mp4"))).endswith(": 1 (run/a.SEQ)")
