"""A cache key for a user's estimator that changes whenever its code or settings may have."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jsrda
from jsrda.store.cache import digest

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_NOT_THE_USERS = ("jsrda", "__main__", "__mp_main__")
_MOST_FOLDERS = 5000  # a dataset may lie beside the code


class _Unknowable(Exception):
    pass


def users_key(estimator: Any) -> str | None:
    """None where that cannot be told, as for a class in a notebook or a function among the settings."""
    try:
        return digest(_described(estimator), version("scikit-learn"), version("jsrda"))
    except (_Unknowable, OSError):
        return None


def _described(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if isinstance(value, dict):
        return [[repr(key), _described(item)] for key, item in value.items()]
    if isinstance(value, type) or not hasattr(value, "get_params"):
        raise _Unknowable
    kind = type(value)
    return [kind.__module__, kind.__qualname__, _code_of(kind), _described(value.get_params(deep=False))]


def _code_of(kind: type) -> list[str]:
    """Hashes of the class's package or folder, which it may import from at any time, and of all the user's modules."""
    top = kind.__module__.partition(".")[0]
    if top in ("sklearn", "jsrda"):
        return []
    if top == "__main__" or "<locals>" in kind.__qualname__ or not (file := _file_of(top)):
        raise _Unknowable
    modules = {name: _file_of(name) for name in list(sys.modules) if name.partition(".")[0] not in _NOT_THE_USERS}
    own = {name: path for name, path in modules.items() if path and not _is_library(path) and path.is_file()}
    alone = _is_library(file) and file.name != "__init__.py"
    files = {file, *own.values(), *([] if alone else _importable_under(file.parent))}
    # The running code may be older than its file.
    if own.keys() & jsrda.IMPORTED_BEFORE or any(path.stat().st_mtime > jsrda.IMPORTED_AT for path in files):
        raise _Unknowable
    return sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)


def _importable_under(top: Path) -> Iterator[Path]:
    for count, (folder, below, names) in enumerate(os.walk(top)):
        if count > _MOST_FOLDERS:
            raise _Unknowable
        below[:] = [] if "pyvenv.cfg" in names else [name for name in below if name.isidentifier()]
        yield from (Path(folder, name) for name in names if name.endswith(".py"))


def _is_library(path: Path) -> bool:
    return path.is_relative_to(_STANDARD_LIBRARY) or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")  # no attribute hook of the module runs
    return Path(file) if isinstance(file, str) else None
