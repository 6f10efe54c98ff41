import re
from collections import defaultdict

import pytest

from jsrda.datasets import guess_settings, load_dataset
from jsrda.protocols import SINGLE, ProtocolSettings, split
from tests.datasets.trees import columns, load, notes, touch


def test_jhmdb_s_own_splits_keep_each_group_whole(real_data):
    clips = load(real_data / "jhmdb" / "videos").clips
    assert all(clip.group for clip in clips)
    sides = defaultdict(set)
    by_name = {clip.path.name: clip for clip in clips}
    for file in (real_data / "jhmdb" / "splits").glob("*split1.txt"):
        for name, side in re.findall(r"(\S+) ([12])", file.read_text()):
            sides[by_name[name].label, by_name[name].group].add(side)
    assert 0 < len(sides) < len(clips) / 2
    assert all(len(found) == 1 for found in sides.values())
    for fold in split(clips, SINGLE, "random-split", ProtocolSettings()).folds:
        assert {clip.group for clip in fold.labelled}.isdisjoint(clip.group for clip in fold.queries)
        assert len({clip.label for clip in fold.labelled}) == len({clip.label for clip in fold.queries}) == 21


def test_a_manifest_of_ucf_s_names_has_their_groups(tmp_path):
    (tmp_path / "m.csv").write_text("path,label\nv_Run_g01_c01.avi,x\nv_Run_g01_c02.avi,x\nv_Run_g02_c01.avi,x\n")
    assert columns(load(tmp_path, "manifest"), "group") == [("v_Run_g01",), ("v_Run_g01",), ("v_Run_g02",)]


def test_classes_from_one_video_are_named_and_cannot_be_split(tmp_path):
    dataset = load(touch(tmp_path, *(f"{c}/v_{c}_g01_c0{n}.avi" for c in ("run", "sit") for n in (1, 2, 3))))
    assert "cannot both train and test on: 2 (run, sit)" in notes(dataset)
    assert "cut from one video" in split(dataset.clips, SINGLE, "random-split", ProtocolSettings()).skipped


@pytest.mark.parametrize(
    ("names", "pattern", "actors"),
    [
        (["run/person1.avi", "sit/person1.avi", "sit/Person2.avi"], None, {"person1", "person2"}),
        (["run/person1.avi", "sit/person1.avi", "sit/other.avi"], None, {None}),
        (["run/person1.avi", "sit/person2.avi"], None, {None}),
        ([f"run/{take}/user{view}.avi" for take in "abc" for view in "12"], "{label}/{take}/{view}", {None}),
        (["run/ana/person1.avi", "run/bo/person1.avi", "run/bo/person2.avi"], "{label}/{actor}/{take}", {"ana", "bo"}),
    ],
)
def test_names_give_actors_only_where_nothing_speaks_against_it(tmp_path, names, pattern, actors):
    assert {clip.actor for clip in load(touch(tmp_path, *names), pattern=pattern).clips} == actors


@pytest.mark.parametrize(
    "folder",
    [
        "{}/jpeg/Person1/Camera_3",
        "{}/JPEG/frames/Person1/Camera_3",
        "{}/unzipped/Person1/Camera_3",
        "jpeg/{}/Person1/Camera_3",
        "{}/Person1/jpeg/Camera_3",
        "{}/Person1/Camera_3/jpeg",
    ],
)
def test_muhavi_s_label_is_the_action_whatever_lies_between(tmp_path, folder):
    touch(tmp_path, *(f"{folder.format(action)}/{n}.jpg" for action in ("Kick", "ShotgunCollapse") for n in (1, 2)))
    assert columns(load_dataset(guess_settings(tmp_path)), "name", "label") == [
        ("Kick/person1/cam3", "Kick"),
        ("ShotGunCollapse/person1/cam3", "ShotGunCollapse"),
    ]


def test_a_folder_of_one_name_is_not_guessed_to_be_the_class(tmp_path):
    touch(tmp_path, *(f"cam{view}/mp4/{label}/{label}1.mp4" for view in (1, 2) for label in ("run", "sit")))
    assert guess_settings(tmp_path).pattern == "{view}/*/{label}/{take}"
