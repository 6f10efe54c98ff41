import shutil
from pathlib import Path

import h5py
import pytest

from jsrda import Model

RELEASED = Path(__file__).with_name("format1") / "bridge.h5"


@pytest.mark.parametrize("options", [{"mode": "r"}, {"mode": "r+"}, {"mode": "r", "locking": False}], ids=str)
def test_a_model_loads_while_h5py_has_it_open(options):
    shutil.copyfile(RELEASED, "model.h5")
    with h5py.File("model.h5", **options) as file:
        assert Model.load("model.h5").classes == Model.load(RELEASED).classes
        assert "index" in file
