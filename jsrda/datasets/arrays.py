"""Named arrays from a NumPy, MATLAB or HDF5 file. Nothing is unpickled."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.errors import InputError

SUFFIXES = (".npz", ".mat", ".h5", ".hdf5")
MAX_VALUES = 1 << 30  # per array: 4 GB of float32


def read_arrays(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray | None]:
    """Everything that the file holds, by name; only the `wanted` names, in any letter case, are loaded."""
    import h5py

    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: features must be in a {', '.join(SUFFIXES)} file")
    try:
        if path.suffix.lower() == ".npz":
            return _read_npz(path, wanted)
        if path.suffix.lower() == ".mat" and not h5py.is_hdf5(path):  # MATLAB's -v7.3 files are HDF5
            return _read_mat(path, wanted)
        return _read_hdf5(path, wanted)
    except InputError:
        raise
    except Exception as error:  # the three libraries raise a dozen types for a damaged file
        raise InputError(f"{path}: damaged, or not a {path.suffix} file ({error})") from None


def _check_size(path: Path, name: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_VALUES:
        raise InputError(f"{path}: '{name}' has {math.prod(shape):,} values; the limit is {MAX_VALUES:,}")


def _read_npz(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray | None]:
    from zipfile import ZipFile

    npy = np.lib.format
    arrays: dict[str, np.ndarray | None] = {}
    with ZipFile(path) as archive:
        for member in archive.namelist():
            name = member.removesuffix(".npy")
            arrays[name] = None
            if name.lower() not in wanted:
                continue
            with archive.open(member) as file:
                header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
                shape, _, dtype = header(file)
                if dtype.hasobject:
                    raise InputError(f"{path}: '{name}' holds pickled objects; save it with .astype(str) or as numbers")
                _check_size(path, name, shape)
                file.seek(0)
                arrays[name] = npy.read_array(file, allow_pickle=False)
    return arrays


def _read_mat(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray | None]:
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    arrays: dict[str, np.ndarray | None] = {}
    for name, shape, kind in whosmat(path):
        arrays[name] = None
        if name.lower() in wanted:
            _check_size(path, name, shape)
            if kind in ("struct", "object", "opaque"):
                raise InputError(f"{path}: '{name}' is a MATLAB {kind}; save numbers, or text with cellstr()")
            value = loadmat(path, variable_names=[name])[name]
            arrays[name] = value.toarray() if issparse(value) else value
    return arrays


def _read_hdf5(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray | None]:
    import h5py

    def load(item: Any) -> np.ndarray:
        _check_size(path, item.name, item.shape)
        if h5py.check_string_dtype(item.dtype):
            return np.asarray(item.asstr("utf-8")[()])
        kind = item.attrs.get("MATLAB_class")
        if kind is None:
            return np.asarray(item[()])
        if item.attrs.get("MATLAB_empty"):
            return np.array([])
        values = item[()].T  # MATLAB stores columns first
        if kind == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
        if kind == b"cell":
            cells = np.empty(values.shape, object)
            for index, reference in np.ndenumerate(values):
                cells[index] = load(item.file[reference])
            return cells
        if "MATLAB_object_decode" in item.attrs:
            raise InputError(f"{path}: '{item.name[1:]}' is a MATLAB object; save numbers, or text with cellstr()")
        return values

    with h5py.File(path, "r") as file:
        return {
            name: load(file[name]) if name.lower() in wanted and isinstance(file[name], h5py.Dataset) else None
            for name in file
        }
