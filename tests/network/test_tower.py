"""Our loading and shortcuts against transformers' own pass."""

import json
import shutil

import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.features.network.architecture import read_architecture

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 32, 32, 3), np.uint8)


def tower_of(folder, precision=None):
    from jsrda.features.network.tower import Tower

    return Tower(read_architecture(folder / "config.json", "tiny"), folder / "model.safetensors", "cpu", precision)


@pytest.mark.parametrize("vision", [{}, {"hidden_act": "gelu", "num_frames": 4}])
def test_descriptions_are_those_of_transformers(torch, tmp_path, vision):
    from tests.network.reference import plain_descriptions, save_random_model

    folder, pixels = save_random_model(tmp_path, **vision), PIXELS[: vision.get("num_frames")]
    (expected,) = plain_descriptions(folder, [pixels])
    np.testing.assert_allclose(tower_of(folder, torch.float32).describe(pixels), expected, atol=1e-4)
    np.testing.assert_allclose(tower_of(folder).describe(pixels), expected, atol=0.1)


@pytest.mark.parametrize("features", [{"avx512f": True, "avx512bf16": False}, {}])
def test_bfloat16_is_never_emulated(torch, monkeypatch, features):
    from jsrda.features.network import hardware

    monkeypatch.setattr(hardware, "get_host_cpu_features", lambda: features)
    assert hardware.best_precision("cpu") == torch.float32


def test_the_users_threads_are_given_back(torch, tiny):
    from jsrda.parallel.scheduler import on_one_thread

    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        settings = torch.__config__.parallel_info()
        on_one_thread(tower_of(tiny).describe, PIXELS)
        assert torch.__config__.parallel_info() == settings
    finally:
        torch.set_num_threads(before)


def test_a_configs_other_keys_do_not_reach_transformers(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    config["vision_config"] |= {"return_dict": False, "num_channels": 1}
    (folder / "config.json").write_text(json.dumps(config))
    np.testing.assert_array_equal(tower_of(folder).describe(PIXELS), tower_of(tiny).describe(PIXELS))


@pytest.mark.parametrize(
    ("change", "message"),
    [({}, "download it again"), ({"num_hidden_layers": 3}, "does not hold"), ({"hidden_size": 64}, "shape of")],
)
def test_weights_that_do_not_fit_are_refused(tiny, tmp_path, change, message):
    folder = shutil.copytree(tiny, tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    config["vision_config"] |= change
    (folder / "config.json").write_text(json.dumps(config))
    if not change:
        (folder / "model.safetensors").write_bytes((tiny / "model.safetensors").read_bytes()[:-100])
    with pytest.raises(InputError, match=message):
        tower_of(folder)
