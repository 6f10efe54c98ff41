"""A cache key for a user's estimator that changes whenever its code or settings may have."""

import hashlib
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jsrda
from jsrda.store.cache import digest

_LIBRARY_FOLDERS = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]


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
    files = set(file.parent.rglob("*.py") if file.name == "__init__.py" else [file, *file.parent.glob("*.py")])
    loaded = (
        _file_of(name)
        for name in list(sys.modules)
        if name.partition(".")[0] not in ("jsrda", "__main__", "__mp_main__")
    )
    files |= {path for path in loaded if path and not str(path).startswith(tuple(_LIBRARY_FOLDERS)) and path.is_file()}
    if any(path.stat().st_mtime > jsrda.IMPORTED_AT for path in files):  # the running code may be older than its file
        raise _Unknowable
    return sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")  # no attribute hook of the module runs
    return Path(file) if isinstance(file, str) else None
