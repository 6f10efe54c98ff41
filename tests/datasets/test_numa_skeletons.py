import json

import numpy as np
import pytest

from jsrda.datasets import DatasetSettings, summarise
from scripts.unpack_skeletons import write_sequences
from tests.datasets import downloads
from tests.datasets.trees import columns, load, touch


@pytest.mark.parametrize("form", ["json", "npy"])
def test_the_public_download_loses_its_95_copies(real_data, tmp_path, form):
    real = dict(np.load(real_data / "nucla-skeletons" / "skeletons.npz"))
    twins = [name for name in real if name[:3] in ("a02", "a03") and name.endswith("v02")]
    public = real | {name.replace("v02", "v03"): real[name] for name in twins[:95]}
    assert len(public) == 1484
    if form == "json":
        write_sequences(public, tmp_path)
    else:
        for name, poses in public.items():
            np.save(tmp_path / f"{name}.npy", poses)
    dataset = load(tmp_path, "numa-skeletons")
    assert [clip.name for clip in dataset.clips] == sorted(real)
    assert sum(clip.view == "v03" for clip in dataset.clips) == 369
    assert (dataset.footage, dataset.default_source) == ("real", "skeleton")
    assert "copies of another camera's: 95 (a02_" in summarise(dataset, DatasetSettings(layout="numa-skeletons"))


def test_a_copy_is_found_however_it_is_indented_and_damage_is_no_copy(tmp_path):
    folder = downloads.numa_skeletons(tmp_path) / "all_sqe"
    joints = json.loads((folder / "a01_s01_e00_v02.json").read_text())["skeletons"]
    (folder / "a01_s01_e00_v03.json").write_text(json.dumps({"label": 1, "skeletons": joints}, indent=2))
    touch(folder, "a04_s01_e00_v01.json", "a04_s01_e00_v02.json")
    assert load(tmp_path, "numa-skeletons").notes == (
        "Sequences left out, as they are copies of another camera's: 1 (a01_s01_e00_v03 of a01_s01_e00_v02)",
    )


def test_the_names_are_those_of_the_videos(tmp_path):
    touch(tmp_path, "all_sqe/a12_s03_e01_v02.json", "videos/a12/v02_s03_e01.avi")
    skeletons, videos = (
        columns(load(tmp_path, layout), "name", "label", "view", "take", "actor")
        for layout in ("numa-skeletons", "numa")
    )
    assert skeletons == videos == [("a12_s03_e01_v02", "carry", "v02", "a12_s03_e01", "s03")]
