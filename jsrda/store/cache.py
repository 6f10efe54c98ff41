"""Results of finished work, in files named after everything that they depend on."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from jsrda.errors import InputError
from jsrda.store.hdf5 import uninterrupted
from jsrda.store.storage import Unreadable, new_stored, open_stored

# Raise a kind's revision when its code gives other results: its entries, and those built on them, get new keys.
REVISIONS = {
    "digests": 1, "surveys": 1, "trajectories": 1, "measurements": 1, "network": 1, "steps": 2, "encoders": 1,
    "vectors": 1, "predictions": 3, "events": 1,
}  # fmt: skip
STUDIO = "studio"
DEFAULT_FOLDER = Path(".jsrda/cache")

KEY_PATTERN = "[0-9a-f]{32}"
_ENTRY = re.compile(rf"{KEY_PATTERN}\.h5|\.{KEY_PATTERN}\..+\.partial\.h5")
# A file that has not grown for this long belongs to a run that was killed.
_ABANDONED_SECONDS = 24 * 3600

Value = TypeVar("Value")


def digest(*parts: Any) -> str:
    """A key for plain values and unfitted estimators."""
    text = json.dumps(
        parts, sort_keys=True, default=lambda estimator: [type(estimator).__name__, estimator.get_params()]
    )
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def key_for(kind: str, *parts: Any) -> str:
    return digest(kind, REVISIONS[kind], *parts)


@dataclass(frozen=True)
class Cache:
    """Entries are written atomically and never changed, so that runs and machines can share a folder."""

    folder: Path

    def path(self, kind: str, key: str) -> Path:
        return self.folder / kind / f"{key}.h5"

    def load(self, kind: str, key: str) -> Any:
        """The entry, or None where it is missing or damaged."""
        path = self.path(kind, key)
        if path.exists():
            with uninterrupted(), suppress(Unreadable), open_stored(path, kind) as reader:
                return reader.get_tree()
        return None

    def format_of(self, kind: str, key: str) -> int | None:
        """The entry's format version, or None where it is missing or damaged."""
        with suppress(Unreadable), open_stored(self.path(kind, key), kind) as reader:
            reader.get_tree()
            return reader.format()[1]
        return None

    def require(self, kind: str, key: str) -> Any:
        """An entry that only the process which planned the run can make."""
        value = self.load(kind, key)
        if value is None:
            raise InputError(f"{self.path(kind, key)}: gone during the run, or the workers do not share this folder")
        return value

    def store(self, kind: str, key: str, value: Any) -> None:
        with uninterrupted(), new_stored(self.path(kind, key), kind) as writer:
            writer.put_tree(value)

    def remember(self, kind: str, key: str, compute: Callable[[], Value]) -> Value:
        value = self.load(kind, key)
        if value is None:
            value = compute()
            self.store(kind, key, value)
        return value

    def entries(self, kind: str) -> Iterator[Path]:
        """The files of one kind that jsrda wrote, and no others."""
        return (path for path in (self.folder / kind).glob("*.h5") if _ENTRY.fullmatch(path.name))

    def drop_abandoned_files(self) -> None:
        for kind in REVISIONS:
            for path in (self.folder / kind).glob(".*.partial.h5"):
                with suppress(OSError):  # another run may have finished it just now
                    if _ENTRY.fullmatch(path.name) and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()
