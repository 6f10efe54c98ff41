"""Keys that follow content: a file's, wherever it lies and whatever it is called, or a fitted object's."""

import hashlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from jsrda.errors import InputError
from jsrda.store.cache import Cache, digest, key_for
from jsrda.store.registry import state_arrays

# Below this, hashing again is as quick as looking the hash up.
_REMEMBER_BYTES = 2 << 20
# A file could change again within one tick of a coarse file-system clock, and keep its time stamps.
_SETTLED_SECONDS = 3


def users_digest(cache: Cache, files: Sequence[Path]) -> str:
    """A file of the user's that cannot be read fails its clip; trouble with the cache fails the run."""
    try:
        return content_digest(cache, files)
    except OSError as error:
        if error.filename and not Path(error.filename).is_relative_to(cache.folder):
            raise InputError(f"{error.filename}: {error.strerror}") from None
        raise


def content_digest(cache: Cache, files: Sequence[Path]) -> str:
    stats = [file.stat() for file in files]
    # The change time moves with every write and cannot be set back. Windows reports the creation time in its place.
    trusted = sys.platform != "win32" and time.time() - max(stat.st_ctime for stat in stats) > _SETTLED_SECONDS
    if not trusted or sum(stat.st_size for stat in stats) < _REMEMBER_BYTES:
        return _hash(files)
    stamps = [(str(f), s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for f, s in zip(files, stats, strict=True)]
    return cache.remember("digests", key_for("digests", stamps), lambda: _hash(files))


def _hash(files: Sequence[Path]) -> str:
    hashes = []
    for path in files:
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)


def state_digest(fitted: object) -> str:
    return digest([hashlib.sha256(array.tobytes()).hexdigest() for array in state_arrays(fitted)])
