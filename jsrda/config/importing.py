"""Finding what `package.module:Class` names."""

import inspect
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from jsrda.errors import InputError
from jsrda.settings import unknown


def import_from(folder: Path) -> None:
    """Last on the path, so that a user's file never hides a library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def imported(path: str) -> Any:
    module, _, name = (part.strip() for part in path.partition(":"))
    if not all(part.isidentifier() for part in f"{module}.{name}".split(".")) or module.endswith(".py"):
        raise InputError("write package.module:Class, without a folder or .py")
    import_from(Path.cwd())
    try:
        found = import_module(module)
    except Exception as error:  # whatever the user's code raises
        raise InputError(f"cannot import {module} ({type(error).__name__}: {error})") from None
    for part in name.split("."):
        if not hasattr(found, part):
            raise InputError(
                unknown("class", part, (name for name, item in vars(found).items() if inspect.isclass(item)))
            )
        found = getattr(found, part)
    return found
