import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from jsrda.studio import StudioSettings, StudioTake, film_take, studio_takes, write_manifest
from jsrda.studio.figure import Part, rotation
from jsrda.studio.filming import _project, film, stage
from jsrda.studio.raycast import draw_parts
from jsrda.studio.room import place_camera
from jsrda.studio.wardrobe import Material
from jsrda.video import open_video

SMALL = StudioSettings(actions=2, actors=2, takes=1, width=65, height=49, frames=20)


@pytest.mark.parametrize("thermal", [False, True])
def test_manifest_lists_synchronised_videos(tmp_path, thermal):
    settings = SMALL.model_copy(update={"thermal": thermal})
    for take in studio_takes(settings):
        film_take(settings, take, tmp_path)
    rows = list(csv.DictReader(write_manifest(settings, tmp_path).read_text().splitlines()))
    assert {tmp_path / row["path"] for row in rows} == set(tmp_path.rglob("*.avi"))
    assert [len({row[key] for row in rows}) for key in ("path", "label", "view", "actor", "take")] == [12, 2, 3, 2, 4]
    shapes = {(row["take"], np.shape(list(open_video(tmp_path / row["path"]).frames()))) for row in rows}
    assert len(shapes) == 4
    assert {shape[1:] for _, shape in shapes} == {(49, 65)}
    assert len({shape[0] for _, shape in shapes}) > 1


def test_only_missing_files_are_filmed_and_come_out_the_same(tmp_path):
    take = StudioTake(1, 1, 0)
    film_take(SMALL, take, tmp_path)
    kept, lost = tmp_path / take.path("cam0"), tmp_path / take.path("cam2")
    original = lost.read_bytes()
    kept.write_text("kept")
    lost.unlink()
    film_take(SMALL.model_copy(update={"actors": 9}), take, tmp_path)
    assert (kept.read_text(), lost.read_bytes()) == ("kept", original)
    film_take(SMALL.model_copy(update={"seed": 1}), take, tmp_path / "other")
    assert (tmp_path / "other" / take.path("cam2")).read_bytes() != original


@pytest.mark.parametrize("action", range(12))
def test_every_camera_sees_every_action_move(action):
    settings, take = StudioSettings(actions=12, frames=16), StudioTake(action, action, 0)
    scene = stage(settings, take)
    for view in range(3):
        frames = np.array(list(film(settings, take, scene, view)))
        moving = np.ptp(frames, axis=0).max(axis=2) > 30
        assert 0.005 < moving.mean() < 0.4


@given(st.integers(0, 11), st.integers(0, 199), st.integers(0, 99))
def test_figure_stands_on_the_floor_and_moves_smoothly(action, actor, repeat):
    parts = stage(StudioSettings(frames=75), StudioTake(action, actor, repeat)).parts
    feet = np.array([part.origin[:, 2] for part in parts if part.material == Material.SHOES])
    assert 0.03 < feet.min() <= feet.min(axis=0).max() < 0.12
    assert max(np.linalg.norm(np.diff(part.origin, axis=0), axis=1).max() for part in parts) < 0.3


@given(st.integers(0, 2), st.floats(0, 360), st.floats(0, 360), st.floats(-0.8, 0.8))
def test_outline_of_a_part_is_that_of_the_balls_along_it(view, tilt, turn, shift):
    camera = place_camera(StudioSettings(), view)
    origin, axes = np.array([[shift, 0, 1]]), rotation("z", np.array([turn])) @ rotation("x", np.array([tilt]))
    picture = np.zeros((120, 160, 3), np.uint8)
    rows = _project([Part(origin, axes, (0.6, 0.2, 0.15), 0)], camera)[0]
    draw_parts(
        picture, rows, np.full((1, 4, 4, 3), 255, np.float32), np.array([0, 0, 0, 1.0]), camera.focal, -79.5, -59.5
    )

    down, right = np.indices((120, 160))
    rays = np.dstack([right - 79.5, down - 59.5, np.full((120, 160), camera.focal)]) @ camera.axes
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    centres = origin + np.linspace(0, 0.6, 40)[:, None] * axes[0, :, 2] - camera.position
    gaps = (np.sqrt((centres**2).sum(axis=1) - (rays @ centres.T) ** 2) - np.linspace(0.2, 0.15, 40)).min(axis=2)
    inner = np.s_[1:-1, 1:-1]
    assert (picture[inner][gaps[inner] < -0.025] == 255).all()
    assert not picture[gaps > 0.025].any()
    assert picture[..., 0].sum() / 255 == pytest.approx((gaps < 0).sum(), rel=0.03)


def test_only_the_last_of_several_cameras_looks_down():
    def looks_down(**options):
        settings = StudioSettings(**options)
        return [place_camera(settings, view).axes[2, 2] < -0.9 for view in range(len(settings.views))]

    assert looks_down() == [False, False, True]
    assert not any(looks_down(overhead=False) + looks_down(views=("only",)))


def test_thermal_takes_have_passers_by_and_obstacles():
    scenes = [stage(StudioSettings(thermal=True), StudioTake(0, 0, repeat)) for repeat in range(12)]
    assert {len(scene.textures) // len(Material) for scene in scenes} == {1, 2, 3}
    assert {any(part.material == Material.PROP for part in scene.parts) for scene in scenes} == {False, True}


@pytest.mark.parametrize("options", [{"views": ("a", "A")}, {"views": ("../a",)}, {"views": ()}, {"actions": 13}])
def test_bad_settings(options):
    with pytest.raises(ValidationError):
        StudioSettings(**options)


def test_listing_takes_imports_no_decoder_or_compiler():
    code = "import sys, jsrda.studio, jsrda.filenames; assert not {'av', 'cv2', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
