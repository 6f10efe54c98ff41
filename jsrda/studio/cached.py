"""The synthetic studio's videos, which live in the cache."""

from functools import partial
from pathlib import Path

from jsrda import studio
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import STUDIO, Cache, digest, key_for
from jsrda.store.fingerprints import content_digest
from jsrda.studio import StudioSettings, StudioTake


def filmed(settings: StudioSettings, cache: Cache, scheduler: Scheduler) -> Path:
    """The studio's folder, after filming what is missing from it or damaged."""
    folder = cache.folder / STUDIO / digest(studio.STUDIO_VERSION, settings.model_dump())
    takes = studio.studio_takes(settings)
    studio.write_manifest(settings, folder)
    missing = [take for take in takes if not _is_whole(settings, cache, folder, take)]
    scheduler.map("film", partial(_film, settings, cache, folder), missing, len(takes) - len(missing))
    return folder


def _is_whole(settings: StudioSettings, cache: Cache, folder: Path, take: StudioTake) -> bool:
    """Deletes the videos of a take that no longer has the checksum that it was filmed with."""
    paths = [folder / take.path(view) for view in settings.views]
    if not all(path.exists() for path in paths):
        return False
    checksum = content_digest(cache, paths)
    if checksum == cache.remember("digests", _checksum_key(folder, take), lambda: checksum):
        return True
    for path in paths:
        path.unlink(missing_ok=True)
    return False


def _film(settings: StudioSettings, cache: Cache, folder: Path, take: StudioTake) -> None:
    studio.film_take(settings, take, folder)
    checksum = content_digest(cache, [folder / take.path(view) for view in settings.views])
    cache.store("digests", _checksum_key(folder, take), checksum)


def _checksum_key(folder: Path, take: StudioTake) -> str:
    return key_for("digests", folder.name, take.name)
