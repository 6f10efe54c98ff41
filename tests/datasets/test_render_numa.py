import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from jsrda.video import open_video
from scripts import render_numa
from tests.datasets.trees import columns, load


@pytest.fixture(scope="module")
def skeletons(real_data):
    return np.load(real_data / "nucla-skeletons" / "skeletons.npz")


def download(folder, sequences):
    (folder / "all_sqe").mkdir()
    for name, poses in sequences.items():
        document = {"file_name": name, "skeletons": np.round(np.asarray(poses, float), 9).tolist(), "label": 2}
        (folder / "all_sqe" / f"{name}.json").write_text(json.dumps(document))


def render(folder):
    return CliRunner().invoke(render_numa.main, [str(folder), str(folder / "out")], catch_exceptions=False)


def test_the_download_becomes_numa_without_its_copies(tmp_path, skeletons):
    real = {name: skeletons[name] for name in ("a02_s01_e00_v02", "a06_s01_e00_v03")}
    download(tmp_path, real | {"a02_s01_e00_v03": real["a02_s01_e00_v02"]})
    assert "left out 1 copies" in render(tmp_path).output
    dataset = load(tmp_path / "out", "numa")
    assert columns(dataset, "name", "label") == [
        ("a02_s01_e00_v02", "pick-up-two-hands"),
        ("a06_s01_e00_v03", "stand-up"),
    ]
    for clip, frames in zip(dataset.clips, (77, 41), strict=True):
        assert np.shape(list(open_video(clip.path).frames())) == (frames, 120, 160)


@pytest.mark.parametrize(
    ("name", "grey", "motion"), [("a02_s01_e00_v02", 64.0733, 7.7576), ("a06_s01_e00_v03", 65.8720, 5.2782)]
)
def test_the_drawing_is_the_one_behind_the_results(skeletons, name, grey, motion):
    frames = np.array(list(render_numa.draw(render_numa.smooth(skeletons[name]), subject=1, view=int(name[-1]))))
    assert (frames.mean(), frames.std(axis=0).mean()) == pytest.approx((grey, motion), abs=0.005)


@pytest.mark.parametrize("text", ["{", "[]", "{}", '{"skeletons": []}', '{"skeletons": [[[1, 2, 3]]]}'])
def test_a_bad_file_is_named_before_anything_is_drawn(tmp_path, text):
    download(tmp_path, {"a01_s01_e00_v01": np.ones((2, 20, 3))})
    (tmp_path / "all_sqe" / "a01_s01_e00_v02.json").write_text(text)
    result = render(tmp_path)
    assert result.exit_code == 1 and "a01_s01_e00_v02.json: " in result.output
    assert not (tmp_path / "out").exists()


def test_a_folder_without_sequences_is_refused(tmp_path):
    assert "no files such as all_sqe/" in render(tmp_path).output


def test_an_earlier_rendering_of_a_copy_is_not_left_unnoticed(tmp_path):
    download(tmp_path, dict.fromkeys(["a02_s01_e00_v02", "a02_s01_e00_v03"], np.ones((2, 20, 3))))
    stale = tmp_path / Path("out/multiview_action_videos/a02/v03_s01_e00.avi")
    stale.parent.mkdir(parents=True)
    stale.touch()
    assert f"{stale}: shows a copy" in render(tmp_path).output
