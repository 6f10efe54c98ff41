"""The cache's size, and deleting what jsrda wrote into it and nothing else."""

import re
from contextlib import suppress
from pathlib import Path

from jsrda.store.cache import KEY_PATTERN, REVISIONS, STUDIO, Cache

KINDS = (*REVISIONS, STUDIO)


def files_of(cache: Cache, kind: str) -> list[Path]:
    if kind != STUDIO:
        return list(cache.entries(kind))
    folders = [folder for folder in (cache.folder / STUDIO).glob("*") if re.fullmatch(KEY_PATTERN, folder.name)]
    return [path for folder in folders for path in _filmed(folder)]


def _filmed(folder: Path) -> list[Path]:
    """A studio lists its files before it films them."""
    manifest = folder / "manifest.csv"
    if not manifest.is_file():
        return []
    with manifest.open(encoding="utf-8", errors="replace") as lines:
        listed = {line.partition(",")[0] for line in lines}
    videos = [path for path in folder.glob("*/*.avi") if path.relative_to(folder).as_posix() in listed]
    interrupted = [path for path in folder.glob("**/.*.partial") if re.fullmatch(rf"\.{KEY_PATTERN}", path.stem)]
    return [*videos, *interrupted, manifest]


def clear(cache: Cache, kind: str) -> None:
    for path in files_of(cache, kind):
        path.unlink(missing_ok=True)
        for folder in path.parents:
            if folder == cache.folder or not folder.is_relative_to(cache.folder):
                break
            with suppress(OSError):  # it still holds something
                folder.rmdir()
