"""What trackers and pose estimators write, and what goes wrong with it."""

import json
from pathlib import Path

import numpy as np
import pytest

from jsrda import InputError
from jsrda.features.skeleton import files
from jsrda.features.skeleton.rows import COLUMNS
from jsrda.features.skeleton.settings import SkeletonSettings
from jsrda.features.skeleton.source import Skeleton
from jsrda.settings import validated
from tests.skeleton.people import ORDERS, acted, distance, in_pixels, measured, rows_for, saved, turned, with_column

HANDS_AND_FEET = [7, 11, 15, 19]


def without(joints, where, value=np.nan):
    joints = joints.copy()
    joints[where] = value
    return joints


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("view", "dimensions"), [(np.asarray, 3), (in_pixels, 2)])
def test_every_order_gives_the_same_body(order, view, dimensions):
    joints, kinect = view(acted("kick", order=order)), view(acted("kick"))
    assert measured(joints).form == f"{joints.shape[1]} joints ({order}) in {dimensions}-D"
    lacking = [number for number in HANDS_AND_FEET if ORDERS["kinect1"].split()[number] not in ORDERS[order]]
    assert distance(rows_for(without(kinect, np.s_[:, lacking])), rows_for(joints)) < 0.01


def test_joints_can_be_named():
    joints, shuffled = acted(), np.random.default_rng(0).permutation(20)
    names = ORDERS["kinect1"].replace("l-", "left_").replace("r-", "right_").split()
    names = ["other" if number < 3 else names[number] for number in shuffled]
    assert distance(rows_for(joints), rows_for(joints[:, shuffled], joints=names)) < 0.01
    assert "h36m" in measured(acted(order="coco"), joints=["h36m"]).form
    with pytest.raises(InputError, match=r"clip\.npy: it has 20 joints, but `skeleton\.joints` stands for 17"):
        measured(joints, joints=["coco"])


@pytest.mark.parametrize(
    ("joints", "cause"),
    [("koko", "unknown joint order"), (["head", "left_sholder"], "left_shoulder"), (["head", "other"], "must include")],
)
def test_bad_names_are_refused(joints, cause):
    with pytest.raises(InputError, match=cause):
        validated(SkeletonSettings, {"joints": joints})


@pytest.mark.parametrize(
    "written",
    [
        with_column,
        lambda pixels: with_column(pixels, 50, 100),
        lambda pixels: with_column(pixels, 2, 2),  # COCO's flag for a visible joint
        lambda pixels: with_column(pixels, 0, 0),
        lambda pixels: with_column(pixels / 640),
        lambda pixels: with_column(pixels[..., ::-1] / 640),  # MoveNet's y, x, score
        lambda pixels: with_column(pixels / 320 - 1.5),
        lambda pixels: pixels * [1, -1],
        lambda pixels: (50 * pixels).round().astype(">u2"),
        lambda pixels: pixels[:, None],
        lambda pixels: pixels[None],
    ],
)
def test_pose_estimators_columns_are_understood(written):
    pixels = in_pixels(acted(order="coco"))
    assert measured(written(pixels)).form == "17 joints (coco) in 2-D"
    assert distance(rows_for(pixels), rows_for(written(pixels))) < 0.03


@pytest.mark.parametrize("unit", [1, 100, 1000])
def test_depth_is_not_taken_for_a_confidence(unit):
    joints = acted(order="coco")
    standing_on_z = (joints - joints.min(axis=(0, 1)))[..., [0, 2, 1]]
    assert {measured(each * unit).form for each in (joints, standing_on_z)} == {"17 joints (coco) in 3-D"}


def test_the_dataset_decides_what_a_doubtful_column_holds():
    joints = acted(order="coco")
    standing = (joints - joints.min(axis=(0, 1)))[..., [0, 2, 1]]
    child = standing / 2
    assert measured(child).form.endswith("2-D")
    assert measured(child, surveyed=Skeleton({}).survey([saved(standing)])).form.endswith("3-D")


def test_flat_joints_have_no_z():
    with pytest.raises(InputError, match="only x and y"):
        measured(in_pixels(acted()), up="z")


def test_the_third_column_can_be_stated():
    assert measured(acted(), third="confidence").form.endswith("2-D")
    assert measured(with_column(in_pixels(acted())), third="depth").form.endswith("3-D")


@pytest.mark.parametrize("view", [np.asarray, in_pixels])
@pytest.mark.parametrize("mark", [np.nan, 0, -1, np.inf, 3.4e38, "unsure"])
def test_missed_joints_are_filled_in(view, mark):
    joints = with_column(view(acted("kick", order="mediapipe")))
    missed = np.random.default_rng(0).random(joints.shape[:2]) < 0.1
    missed[17] = True
    patchy = without(joints, missed, [*[77] * (joints.shape[2] - 1), 0.02] if mark == "unsure" else mark)
    assert distance(rows_for(joints), rows_for(patchy)) < 0.25


def test_a_lost_joint_travels_with_the_body():
    walking = acted()[:1] + np.linspace(0, 4, 30)[:, None, None] * [1, 0, 0]
    patchy = without(walking, np.s_[3:, 4:8])
    np.testing.assert_allclose(measured(patchy).values, measured(walking).values, atol=1e-5)


@pytest.mark.parametrize("unseen", [[3], [4], [4, 5, 6, 7], [13, 14, 15, 17, 18, 19], [*range(12, 20)], [4, 8]])
def test_joints_that_are_never_seen_leave_the_action_recognisable(unseen):
    rows = rows_for(without(acted("wave"), np.s_[:, unseen]))
    assert distance(rows, rows_for(acted("wave"))) < distance(rows, rows_for(acted("squat")))


@pytest.mark.parametrize("mark", [np.nan, 0, 5])
def test_nobody_gives_no_rows(mark):
    assert rows_for(np.full((9, 17, 3), mark)).shape == (0, COLUMNS.width)


def test_only_short_absences_are_filled():
    absent = np.r_[0:2, 10:15, 20:26, 39]
    values = measured(without(acted(), absent), fps=10).values
    assert np.flatnonzero(np.isnan(values).any(axis=(1, 2))).tolist() == [0, 1, *range(20, 26), 39]
    assert np.isfinite(rows_for(without(acted(), absent), fps=10)).all()


def test_the_dataset_decides_whether_somebody_lies():
    standing = [saved(acted(seed=seed)[..., [0, 2, 1]], f"{seed}.npy") for seed in range(3)]
    lying, upright = turned(acted(), np.pi / 2, about=0)[..., [0, 2, 1]], rows_for(acted())
    with_lying = Skeleton({}).survey([*standing, saved(lying, "lying.npy")])
    assert with_lying["habit"] == {"up": "z", "lying": True}
    assert distance(upright, rows_for(lying, surveyed=with_lying)) > 1
    assert distance(upright, rows_for(lying, up="z")) > 1
    assert distance(upright, rows_for(acted()[..., [0, 2, 1]] * -1, surveyed=with_lying)) < 0.01
    assert distance(upright, rows_for(acted(), surveyed=Skeleton({}).survey(standing))) < 0.01


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_equals_npy(encoding):
    joints = without(acted(), np.s_[4, 6])
    text = json.dumps({"file_name": "x", "skeletons": joints.tolist(), "label": 1}).replace("NaN", "null")
    (file := Path("a01_s01_e00_v01.json")).write_text(text, encoding)
    np.testing.assert_array_equal(Skeleton({}).measure(file, None).values, measured(joints).values)


def test_only_northwestern_uclas_files_are_reordered():
    walking = acted() + np.linspace(0, 2, 40)[:, None, None] * [1, 0, 0]
    rolled = np.roll(walking, 13, axis=0)
    for name, reorder, expected in [("a04_s01_e00_v01", 1, walking), ("a04_s01_e00_v01", 0, rolled), ("a", 1, rolled)]:
        (file := Path(f"{name}.json")).write_text(json.dumps({"skeletons": rolled.tolist()}))
        np.testing.assert_array_equal(files.open_joints(file, reorder=reorder)(), expected)
    there_and_back = np.concatenate([walking, walking[::-1]])
    np.testing.assert_array_equal(files.in_recorded_order(there_and_back), there_and_back)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (np.ones((9, 14, 2)), r"it has 14 joints, unlike kinect1 \(20\).*skeleton\.joints"),
        (np.ones((9, 3, 20)), r"not \(9, 3, 20\)"),
        (np.ones((9, 60)), r"not \(9, 60\)"),
        (np.ones((9, 2, 17, 3)), "one person"),
        (np.ones((0, 20, 3)), "empty"),
        (np.ones((9, 20, 3), complex), "real numbers"),
        (np.array([{"a": 1}]), "real numbers"),
        ('{"skeletons": [[[1, 2', "truncated or not JSON"),
        ("[" * 9000, "truncated or not JSON"),
        (" " * 20_000, "save the joints as .npy"),
        ("[1]", 'the key "skeletons"'),
        ('{"skeletons": []}', "no frames"),
        ('{"skeletons": [[[1, 2]], [[1, 2], [3, 4]]]}', "the same joints in every frame"),
    ],
    ids=lambda value: str(getattr(value, "shape", value))[:20],
)
def test_bad_files_are_named_with_the_cause(content, cause, monkeypatch):
    monkeypatch.setattr(files, "MAX_JSON_BYTES", 10_000)
    if isinstance(content, str):
        (file := Path("clip.json")).write_text(content)
    else:
        file = saved(content)
    with pytest.raises(InputError, match=rf"^{file.name}: .*{cause}"):
        Skeleton({}).measure(file, None)


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_a_truncated_file_is_refused(kept):
    file = saved(acted())
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"clip\.npy: the file is truncated"):
        Skeleton({}).measure(file, None)
