"""The files and folders that a user names → clips."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import find_clips

_BOX_SUFFIXES = (".txt", ".bb", ".csv")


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


def box_files(given: Path | None, clips: Sequence[Path]) -> Sequence[Path | None]:
    """Each clip's person boxes or tracks: `given` itself for one clip, or that folder's file with the clip's name."""
    if given is None:
        return [None] * len(clips)
    if not given.is_dir():
        if len(clips) > 1:
            raise InputError(f"{given}: a file of boxes is for one clip; for {len(clips)}, give a folder of such files")
        return [given]
    files = {path.stem: path for path in sorted(given.iterdir()) if path.suffix.lower() in _BOX_SUFFIXES}
    names = [clip.absolute().name if clip.is_dir() else clip.stem for clip in clips]
    for name, count in Counter(names).items():
        if name not in files:
            raise InputError(f"{given}: the folder has no {name}.txt with the boxes of that clip")
        if count > 1:
            raise InputError(f"{files[name]}: {count} clips are called {name}; give each its boxes in a run of its own")
    return [files[name] for name in names]
