import pickle

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jsrda.features.skeleton.rows import COLUMNS
from tests.skeleton import reference
from tests.skeleton.people import ACTIONS, ORDERS, acted, distance, in_pixels, rows_for, turned

KINECT = ORDERS["kinect1"].split()
SWAPPED = [KINECT.index({"l-": "r-", "r-": "l-"}.get(name[:2], name[:2]) + name[2:]) for name in KINECT]
people = st.builds(acted, st.sampled_from(ACTIONS), st.integers(0, 999), st.integers(8, 70))
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(("action", "frames"), [("wave", 12), ("squat", 32), ("kick", 90)])
def test_rows_match_the_plain_version(action, frames):
    joints = turned(acted(action, frames=frames), 0.3, about=0)
    at = {name: joints[:, number] for number, name in enumerate(KINECT)}
    at |= {"neck": (at["l-shoulder"] + at["r-shoulder"]) / 2, "pelvis": (at["l-hip"] + at["r-hip"]) / 2}
    expected = reference.parts(np.stack([at[name] for name in reference.JOINTS], axis=1), (frames - 1) / 10)
    rows = rows_for(joints, fps=10)
    assert rows.dtype == np.float32 and [*expected] == [*COLUMNS.parts]
    for name, part in COLUMNS.parts.items():
        np.testing.assert_allclose(rows[:, part], expected[name], atol=1e-3, err_msg=name)


@in_one_folder
@given(people, st.floats(-3.2, 3.2), st.floats(-0.35, 0.35), st.sampled_from([0.01, 1, 1000]), st.floats(-500, 500))
def test_the_camera_and_its_units_do_not_matter(joints, bearing, tilt, unit, shift):
    moved = (turned(turned(joints, bearing), tilt, about=0) + shift) * unit
    assert distance(rows_for(joints), rows_for(moved)) < 0.01


@in_one_folder
@given(people, st.permutations(range(3)), st.tuples(*[st.sampled_from([-1, 1])] * 3))
def test_the_axes_may_point_any_way(joints, axes, signs):
    assert distance(rows_for(joints), rows_for(joints[..., axes] * signs)) < 0.01


@in_one_folder
@given(people, st.booleans())
def test_the_mirror_gives_the_rows_of_the_mirrored_action(joints, flat):
    view = in_pixels if flat else np.asarray
    rows, mirrored = rows_for(view(joints)), rows_for(view(joints[:, SWAPPED] * [-1, 1, 1]))
    assert distance(mirrored, pickle.loads(pickle.dumps(COLUMNS)).mirror(rows)) < 0.01
    assert distance(mirrored, rows) > 0.1


@pytest.mark.parametrize("action", ACTIONS)
def test_the_frame_rate_hardly_matters(action):
    usual = rows_for(acted(action, frames=61), fps=30)
    assert distance(usual, rows_for(acted(action, frames=241), fps=120)) < 0.05
    assert distance(usual, rows_for(acted(action, frames=21), fps=10)) < 0.2
    assert distance(usual, rows_for(acted(ACTIONS[ACTIONS.index(action) - 1], frames=61), fps=30)) > 0.8


def test_a_slower_action_differs_in_one_column():
    fast, slow = rows_for(acted("squat"), fps=40), rows_for(acted("squat"), fps=10)
    assert np.flatnonzero(np.abs(fast - slow).max(axis=0) > 0.01).tolist() == [COLUMNS.width - 1]
    assert (fast[:, -1] > slow[:, -1]).all()


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_very_short_clips_have_finite_rows(frames):
    rows = rows_for(acted()[:frames])
    assert rows.shape == (32, COLUMNS.width) and np.isfinite(rows).all()
    assert rows[:, COLUMNS.parts["speeds"]].any() == (frames > 1)
