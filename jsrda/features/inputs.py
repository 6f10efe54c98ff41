"""The files and folders that a user names → clips."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import find_clips


def clips_under(
    paths: Iterable[str | Path],
    find: Callable[[Path], list[Path]] = find_clips,
    lacking: str = "no video and no numbered frames",
) -> list[Path]:
    """Each file as it is, and for each folder the clips at or under it."""
    clips = []
    for given in [paths] if hasattr(paths, "shape") and np.asarray(paths).dtype.kind not in "UO" else paths:
        if not isinstance(given, str | PathLike):
            raise InputError(
                f"this model takes the paths of files or folders, not {type(given).__name__}; "
                "give frames one by one, as in iter(array), or save them as .npy"
            )
        found = find(path) if (path := Path(given)).is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds {lacking}")
        clips += found
    return clips
