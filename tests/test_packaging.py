"""pyproject.toml lists the packages and their data by hand, and CI must not pass by skipping."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import jsrda

ROOT = Path(__file__).parents[1]
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
FOLDERS = {
    ".".join([package, *path.parent.relative_to(ROOT / top).parts]): path.parent
    for package, top in SETUPTOOLS["package-dir"].items()
    for path in (ROOT / top).rglob("*.py")
}


def test_every_package_is_listed():
    assert sorted(SETUPTOOLS["packages"]) == sorted(FOLDERS)
    assert all((folder / "__init__.py").exists() for folder in FOLDERS.values())


def test_every_data_file_is_listed():
    data = SETUPTOOLS["package-data"]
    listed = {path for package in data for pattern in data[package] for path in FOLDERS[package].glob(pattern)}
    files = {path for top in SETUPTOOLS["package-dir"].values() for path in (ROOT / top).rglob("[!.]*.*")}
    assert {path for path in files if path.suffix != ".py" and "__pycache__" not in path.parts} == listed


def test_every_public_name_imports():
    assert [getattr(jsrda, name).__name__ for name in jsrda.__all__] == jsrda.__all__


@pytest.mark.parametrize(("at_hand", "summary"), [(True, "1 failed, 1 skipped"), (False, "2 skipped")])
def test_a_real_data_test_may_skip_only_without_the_data(tmp_path, at_hand, summary):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(
        "import pytest\ndef test_real(real_data): pytest.skip()\ndef test_other(): pytest.skip()\n"
    )
    environment = os.environ | {"JSRDA_TEST_DATA": str(tmp_path) if at_hand else ""}
    result = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True)
    assert summary in result.stdout.decode()
    assert result.returncode == at_hand
