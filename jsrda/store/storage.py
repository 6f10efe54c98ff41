"""Versioned, checksummed HDF5 files that hold a tree of plain values, arrays and registered objects. No pickle."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from jsrda.store.hdf5 import NewFile, new_file, uninterrupted
from jsrda.store.migrations import current_version, upgraded
from jsrda.store.registry import BY_CLASS, BY_NAME

_CHUNK_VALUES = 1 << 24


class Unreadable(Exception):
    """A stored file is missing, damaged, of another kind or from a newer release; the message says which."""


def as_stored(value: Any) -> Any:
    """An object as loading gives it back. Its arrays are row-major then, and products round by the layout."""
    if isinstance(value, np.ndarray):
        return value.copy(order="C")
    if isinstance(value, list | tuple):
        return [as_stored(item) for item in value]
    if (entry := BY_CLASS.get(type(value))) is None:
        return value
    state = {key: as_stored(item) for key, item in entry.state_of(value).items()}
    return entry.restored(entry.settings_of(value), state)


class Writer:
    def __init__(self, new: NewFile) -> None:
        self._new = new
        self._arrays = 0

    def put(self, name: str, array: np.ndarray) -> None:
        flat = np.ascontiguousarray(array).reshape(-1)
        layout = {}
        if flat.size:  # HDF5 has no empty chunks. They are of equal size, because it stores the last one whole.
            layout = {"chunks": (-(-flat.size // -(-flat.size // _CHUNK_VALUES)),), "fletcher32": True}
        with self._new.editing():
            self._new.file.create_dataset(name, data=flat, **layout)

    def put_tree(self, tree: Any) -> None:
        self.put("index", np.frombuffer(json.dumps(tree, default=self._described).encode(), np.uint8))

    def _described(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray) and value.dtype.kind in "UO":
            return {"$text": value.tolist()}
        if isinstance(value, np.ndarray):
            name = f"array{self._arrays}"
            self._arrays += 1
            self.put(name, value)
            return {"$array": name, "shape": value.shape}
        entry = BY_CLASS[type(value)]
        return {"$object": entry.name, "settings": entry.settings_of(value), "state": entry.state_of(value)}


class Reader:
    """Reads a user's file as a stream: HDF5 refuses a path that the process has open with other options.

    Cache entries go by path all the same: a Dask worker that exits while one of its threads holds a stream crashes.
    """

    def __init__(self, path: Path, in_cache: bool = False) -> None:
        self._format: tuple[str, int] | None = None
        with ExitStack() as opened:
            with _as_damage():
                source = path if in_cache else opened.enter_context(path.open("rb"))
                # Files never change once they appear, and network file systems often refuse locks.
                self._file = opened.enter_context(h5py.File(source, "r", locking=False, rdcc_nbytes=0))
            self._opened = opened.pop_all()

    def close(self) -> None:
        with uninterrupted():
            self._opened.close()
            del self._file

    def format(self) -> tuple[str, int]:
        if self._format is None:
            with _as_damage():
                name = np.asarray(self._file.attrs["format"], "S").item().decode()
                self._format = name, int(self._file.attrs["format_version"])
        return self._format

    def get(self, name: str) -> np.ndarray:
        with _as_damage():
            return _whole(h5py.h5d.open(self._file.id, name.encode()))

    def get_tree(self) -> Any:
        kind, version = self.format()
        with _as_damage():
            return self._restored(
                upgraded(json.loads(self.get("index").tobytes()), kind.removeprefix("jsrda "), version)
            )

    def _restored(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._restored(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$text" in node:
            return np.array(node["$text"])
        if "$array" in node:
            return self.get(node["$array"]).reshape(node["shape"])
        node = {key: self._restored(item) for key, item in node.items()}
        if "$object" not in node:
            return node
        if node["$object"] not in BY_NAME:
            raise Unreadable(f"it holds a {node['$object']!r:.60}, which this release does not know")
        return BY_NAME[node["$object"]].restored(node["settings"], node["state"])


def _whole(dataset: Any) -> np.ndarray:
    """By h5py's lower interface: on a small entry, the usual one takes longer than HDF5 does."""
    array = np.empty(dataset.shape, dataset.dtype)
    dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, array)
    return array


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        with uninterrupted():
            yield
    except PermissionError as error:
        raise Unreadable(error.strerror) from error
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise Unreadable("the file is damaged, or is not one that jsrda wrote") from error


@contextmanager
def new_hdf5(path: Path, kind: str) -> Iterator[NewFile]:
    with new_file(path) as new:
        with new.editing():
            new.file.attrs.update(format=np.bytes_(f"jsrda {kind}"), format_version=current_version(kind))
        yield new


@contextmanager
def new_stored(path: Path, kind: str) -> Iterator[Writer]:
    with new_hdf5(path, kind) as new:
        yield Writer(new)


@contextmanager
def open_stored(path: Path, kind: str) -> Iterator[Reader]:
    with closing(Reader(path, in_cache=kind != "model")) as reader:
        found, version = reader.format()
        if found != f"jsrda {kind}":
            raise Unreadable(f"this is a '{found}' file, not a jsrda {kind} file")
        if version > (current := current_version(kind)):
            raise Unreadable(f"its format, {version}, is newer than this release's, {current}; upgrade jsrda")
        yield reader
