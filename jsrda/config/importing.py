"""Finding what `package.module:Class` names."""

import inspect
import sys
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from jsrda.errors import InputError
from jsrda.settings import unknown

_added: list[str] = []


def import_from(*folders: Path) -> None:
    """In place of an earlier config's folders, and last on the path, so that a user's file never hides a library."""
    sys.path[:] = [entry for entry in sys.path if entry not in _added]
    _added[:] = [folder for folder in dict.fromkeys(map(str, folders)) if folder not in sys.path]
    sys.path += _added
    invalidate_caches()


def imported(path: str) -> Any:
    module, _, name = (part.strip() for part in path.partition(":"))
    if not all(part.isidentifier() for part in f"{module}.{name}".split(".")) or module.endswith(".py"):
        raise InputError("write package.module:Class, without a folder or .py")
    try:
        found = import_module(module)
    except Exception as error:  # whatever the user's code raises
        raise InputError(f"cannot import {module} ({type(error).__name__}: {error})") from None
    top = module.partition(".")[0]
    wanted, loaded = PathFinder.find_spec(top), getattr(sys.modules[top], "__file__", None)
    if wanted and wanted.has_location and loaded and Path(str(wanted.origin)).resolve() != Path(loaded).resolve():
        raise InputError(f"this Python has already imported {loaded} as {top}; give {wanted.origin} another name")
    for part in name.split("."):
        if not hasattr(found, part):
            raise InputError(
                unknown("class", part, (name for name, item in vars(found).items() if inspect.isclass(item)))
            )
        found = getattr(found, part)
    return found
