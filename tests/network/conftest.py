from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session")
def torch():
    if not find_spec("torch"):
        pytest.skip('needs torch: pip install ".[network]"')
    import torch

    return torch


@pytest.fixture(scope="session")
def tiny(torch, tmp_path_factory):
    """A folder with a small random X-CLIP."""
    from tests.network.reference import save_random_model

    return save_random_model(tmp_path_factory.mktemp("weights"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
