"""Versioned, checksummed HDF5 files that hold a tree of plain values, arrays and our estimators. No pickle."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from jsrda.atomic import replacing

FORMAT_VERSION = 1
_CHUNK_VALUES = 1 << 24


class Unreadable(Exception):
    """A stored file is missing, damaged, of another kind or from a newer release; the message says which."""


class Writer:
    def __init__(self, file: h5py.File) -> None:
        self._file = file
        self._arrays = 0

    def put(self, name: str, array: np.ndarray) -> None:
        flat = np.ascontiguousarray(array).reshape(-1)
        if flat.size == 0:  # HDF5 has no empty chunks
            self._file.create_dataset(name, data=flat)
            return
        # Chunks of equal size, because HDF5 stores the last one whole.
        chunk = -(-flat.size // -(-flat.size // _CHUNK_VALUES))
        self._file.create_dataset(name, data=flat, chunks=(chunk,), fletcher32=True)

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
        state = {key: item for key, item in vars(value).items() if key.endswith("_") and not key.startswith("_")}
        return {"$estimator": type(value).__name__, "parameters": value.get_params(deep=False), "state": state}


class Reader:
    def __init__(self, file: h5py.File) -> None:
        self._file = file

    def get(self, name: str) -> np.ndarray:
        with _as_damage():
            return self._file[name][()]

    def get_tree(self, estimators: Mapping[str, type] | None = None) -> Any:
        """`estimators` lists the only classes that a file may ask for."""

        def restored(node: dict[str, Any]) -> Any:
            if "$text" in node:
                return np.array(node["$text"])
            if "$array" in node:
                return self.get(node["$array"]).reshape(node["shape"])
            if "$estimator" in node:
                parameters = {key: tuple(v) if isinstance(v, list) else v for key, v in node["parameters"].items()}
                estimator = (estimators or {})[node["$estimator"]](**parameters)
                vars(estimator).update(node["state"])
                return estimator
            return node

        with _as_damage():
            return json.loads(self.get("index").tobytes(), object_hook=restored)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise Unreadable("the file is damaged, or is not one that jsrda wrote") from error


@contextmanager
def new_hdf5(path: Path, kind: str) -> Iterator[h5py.File]:
    """A file that appears whole or not at all."""
    # Writing through a Python file turns a full disk into a plain OSError. From 1.10 on, HDF5 checksums its metadata.
    with replacing(path) as partial, partial.open("w+b") as stream, h5py.File(stream, "w", libver="v110") as file:
        file.attrs["format"] = np.bytes_(f"jsrda {kind}")
        file.attrs["format_version"] = FORMAT_VERSION
        yield file


@contextmanager
def writing(path: Path, kind: str) -> Iterator[Writer]:
    with new_hdf5(path, kind) as file:
        yield Writer(file)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[Reader]:
    with _as_damage():
        # Files never change once they appear, and network file systems often refuse locks.
        file = h5py.File(path, "r", locking=False, rdcc_nbytes=0)
    with file:
        with _as_damage():
            found, version = np.asarray(file.attrs["format"], "S").item().decode(), int(file.attrs["format_version"])
        if found != f"jsrda {kind}":
            raise Unreadable(f"this is a '{found}' file, not a jsrda {kind} file")
        if version > FORMAT_VERSION:
            raise Unreadable(f"its format, {version}, is newer than this release's, {FORMAT_VERSION}; upgrade jsrda")
        yield Reader(file)
