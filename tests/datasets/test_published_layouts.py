import re
import shutil

import pytest

from jsrda.datasets import PUBLISHED, DatasetSettings, guess_settings, load_dataset, summarise
from jsrda.datasets.ixmas import ACTIONS, action_spans
from jsrda.errors import InputError
from tests.datasets.trees import columns, load, notes, touch


def test_ixmas_crops_read_the_same_from_the_parent(tmp_path):
    root = touch(
        tmp_path / "IXMAS ü",
        "alba1_01_check-watch_cam4_frames_0053_0097.avi",
        "alba2_11_point_cam0_frames_0998_1107.AVI",
        "._alba1_01_check-watch_cam4_frames_0053_0097.avi",
        "Thumbs.db",
        "trailer.avi",
    )
    expected = [
        ("alba1_check-watch_cam4", "check-watch", "alba", "cam4", "alba1_check-watch", None),
        ("alba2_point_cam0", "point", "alba", "cam0", "alba2_point", None),
    ]
    for top in (root, tmp_path):
        dataset = load(top, "ixmas")
        assert columns(dataset, "name", "label", "actor", "view", "take", "start") == expected
        assert re.search(r": 1 \(.*trailer.avi\)", notes(dataset))
        assert guess_settings(top).layout == "ixmas"


def test_two_copies_of_a_clip_are_refused(tmp_path):
    name = "alba1_01_check-watch_cam4_frames_0053_0097.avi"
    with pytest.raises(InputError, match=r"one/alba1.* and .*two/alba1"):
        load(touch(tmp_path, f"one/{name}", f"two/{name}"), "ixmas")


def test_ixmas_frames_take_the_longest_run_and_follow_the_frame_numbers(tmp_path):
    labels = [0, 1, 0, 1, 1, 1, 13, 12, 12, 0]
    touch(tmp_path, *(f"alba1_png/cam0/img{n:04}.png" for n in range(10)), "alba1_png/cam0/._img0000.png")
    touch(tmp_path, *(f"alba1_png/cam1/img{n:04}.png" for n in range(1, 8)))
    touch(tmp_path, "pao1_png/cam0/img0000.png", "pao1_png/cam0/img0001.png")
    with pytest.raises(InputError, match=r"alba1_truth\.txt"):
        load(tmp_path, "ixmas")
    (tmp_path / "alba1_truth.txt").write_text("\r\n".join(map(str, labels)))
    dataset = load(tmp_path, "ixmas")
    assert columns(dataset, "label", "view", "start", "end") == [
        ("check-watch", "cam0", 3, 5),
        ("check-watch", "cam1", 2, 4),
        ("pick-up", "cam0", 7, 8),
    ]
    assert "alba1_pick-up_cam1" in notes(dataset)
    assert "pao1_truth.txt" in notes(dataset)
    (tmp_path / "alba1_truth.txt").write_text("0\nwalk\n")
    with pytest.raises(InputError, match="one whole number per line"):
        load(tmp_path, "ixmas")


def test_ixmas_label_files_give_the_papers_330_takes(real_data, tmp_path):
    shutil.copytree(real_data / "ixmas-truth", tmp_path / "truth")
    longest = max(len(path.read_text().split()) for path in (tmp_path / "truth").iterdir())
    frames = touch(tmp_path / ".frames", *(f"img{n:04}.png" for n in range(longest)))
    for path in (tmp_path / "truth").iterdir():
        session = tmp_path / path.name.replace("_truth.txt", "_png")
        session.mkdir()
        (session / "cam0").symlink_to(frames)
    paper = PUBLISHED["ixmas"]
    dataset = load(tmp_path, "ixmas", classes=paper.classes, actors=paper.actors)
    assert len({clip.take for clip in dataset.clips}) == len(dataset.clips) == 330
    assert dataset.notes == ()


def test_ixmas_label_files_agree_with_the_names_of_all_360_crops(real_data):
    clips = load(real_data / "ixmas-subset", "ixmas").clips
    assert len(clips) == 360
    for clip in clips:
        session, action, label, _, _, start, end = clip.path.stem.split("_")
        assert ACTIONS[int(action)] == label == clip.label
        assert action_spans(real_data / "ixmas-truth" / f"{session}_truth.txt")[int(action)] == (int(start), int(end))


def test_both_numa_layouts_give_the_same_clips(tmp_path):
    clips = [("01", 1, "01"), ("01", 3, "01"), ("08", 2, "10"), ("12", 1, "02")]
    videos = touch(tmp_path / "v", *(f"multiview_action_videos/a{a}/v0{v}_s{s}_e00.avi" for a, v, s in clips))
    frames = touch(
        tmp_path / "f",
        *(
            f"multiview_action/view_{v}/a{a}_s{s}_e00/frame_{n}_tc_90467319_{kind}"
            for a, v, s in clips
            for n in (9, 167)
            for kind in ("rgb.jpg", "depth.png", "skeletons.txt")
        ),
    )
    for root in (videos, videos / "multiview_action_videos", frames, frames / "multiview_action"):
        assert guess_settings(root).layout == "numa"
        assert columns(load(root, "numa"), "name", "label", "view", "actor", "take") == [
            ("a01_s01_e00_v01", "pick-up-one-hand", "v01", "s01", "a01_s01_e00"),
            ("a01_s01_e00_v03", "pick-up-one-hand", "v03", "s01", "a01_s01_e00"),
            ("a08_s10_e00_v02", "donning", "v02", "s10", "a08_s10_e00"),
            ("a12_s02_e00_v01", "carry", "v01", "s02", "a12_s02_e00"),
        ]


def test_muhavi_joins_both_spellings_of_shotguncollapse(tmp_path):
    folders = ["a/ShotGunCollapse/Person1/Camera_1", "b/ShotgunCollapse/Person1/Camera_3", "a/Kick/Person7/Camera_8"]
    touch(tmp_path, *(f"{folder}/0000022{n}.jpg" for folder in folders for n in (1, 2)))
    assert columns(load_dataset(guess_settings(tmp_path)), "label", "take", "actor", "view") == [
        ("Kick", "Kick/person7", "person7", "cam8"),
        ("ShotGunCollapse", "ShotGunCollapse/person1", "person1", "cam1"),
        ("ShotGunCollapse", "ShotGunCollapse/person1", "person1", "cam3"),
    ]


@pytest.mark.parametrize("first", [0, 1])
def test_wvu_views_are_cam0_to_cam7(tmp_path, first):
    paths = [f"WVU/{label}/1/{first + view}.avi" for label in ("Jumping Jack", "bowling") for view in range(8)]
    touch(tmp_path, *paths, "other/a/b/c.avi")
    dataset = load(tmp_path, "wvu")
    assert columns(dataset, "label", "view") == [
        (label, f"cam{view}") for label in ("bowling", "jumping-jack") for view in range(8)
    ]
    assert len({clip.take for clip in dataset.clips}) == 2
    assert ("1 to 8" in notes(dataset)) == bool(first)


def test_wvu_pattern_can_be_changed(tmp_path):
    touch(tmp_path, "view2/kicking_7.avi")
    assert columns(load(tmp_path, "wvu", pattern="{view}/{label}_{take}"), "label", "view") == [("kicking", "cam2")]


def test_a_whole_infar_is_recognised_and_matches_the_paper(tmp_path):
    touch(tmp_path, *(f"unpacked/{name.title()}/{n}.avi" for name in PUBLISHED["infar"].classes for n in range(50)))
    settings = guess_settings(tmp_path)
    dataset = load_dataset(settings)
    assert (dataset.name, dataset.footage, len({clip.take for clip in dataset.clips})) == ("infar", "real", 600)
    assert "The same classes, views and number of clips" in summarise(dataset, settings)


@pytest.mark.parametrize("layout", PUBLISHED)
def test_without_data_the_error_says_what_to_download_and_where(tmp_path, layout):
    for root in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match=f"download .* unpack into {re.escape(str(root))}"):
            load(root, layout)
    with pytest.raises(InputError, match="download"):
        load_dataset(DatasetSettings(layout=layout))


def test_infar_is_found_by_its_classes_among_other_datasets(tmp_path):
    classes = PUBLISHED["infar"].classes
    touch(tmp_path, *(f"infrared/videos/{name}/1.avi" for name in classes), "kth/handclapping/1.avi")
    assert sorted(clip.label for clip in load(tmp_path, "infar").clips) == sorted(classes)
