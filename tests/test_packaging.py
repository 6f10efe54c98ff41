"""pyproject.toml lists the packages and their data by hand."""

import tomllib
from pathlib import Path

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
