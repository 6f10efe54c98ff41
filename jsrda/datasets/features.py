"""The user's own vectors: a file with `features` and `label`, and optionally `view`, `actor`, `take` and splits."""

from pathlib import Path
from typing import Any

import numpy as np

from jsrda.datasets.arrays import SUFFIXES, read_arrays
from jsrda.datasets.listing import NO_VALUE, ONE_VIEW, Listing, examples, merge_letter_case, tidy
from jsrda.datasets.split_columns import assign_splits, give_up_splits, split_name
from jsrda.datasets.takes import identify_takes
from jsrda.errors import InputError
from jsrda.records import Clip
from jsrda.video.stills import map_array

COLUMNS = ("label", "view", "actor", "take")
SPELLINGS = {name + plural: name for name in COLUMNS for plural in ("", "s")} | {"features": "features"}


def read_features(path: Path) -> Listing:
    held = read_arrays(path, SPELLINGS)
    arrays: dict[str, np.ndarray] = {}
    for name, array in held.items():
        if array is not None and arrays.setdefault(SPELLINGS[name.lower()], array) is not array:
            raise InputError(f"{path}: two arrays could be '{SPELLINGS[name.lower()]}': it holds {', '.join(held)}")
    for name in ("features", "label"):
        if name not in arrays:
            raise InputError(f"{path}: no array called '{name}'; it holds {examples(list(held), 10) or 'nothing'}")

    columns = {name: _column(path, name, arrays[name]) for name in COLUMNS if name in arrays}
    rows = len(columns["label"])
    for name, column in columns.items():
        if len(column) != rows:
            raise InputError(f"{path}: '{name}' has {len(column)} entries and 'label' has {rows}")
    listing = Listing()
    splits = list(filter(split_name, held))
    unread = [name for name, array in held.items() if array is None and name[0] != "#" and name not in splits]
    listing.note("Arrays ignored", unread)
    listing.features = _matrix(path, arrays["features"], rows, listing)
    for row, (label, view, actor, take) in enumerate(
        zip(*(columns.get(name, [None] * rows) for name in COLUMNS), strict=True)
    ):
        listing.clips.append(Clip(f"row{row}", path, label, view or ONE_VIEW, take or "", actor, row=row))
    for label in ("-1", "None"):  # scikit-learn's mark for no label, and what .astype(str) makes of Python's
        if label in columns["label"] and set(columns["label"]) - {"-1", "1", None}:
            listing.notes.append(f"The label {label} counts as a class; an unlabelled row has NaN or empty text")
    if splits:
        _read_splits(listing, path, splits)
    merge_letter_case(listing)
    identify_takes(listing, path)
    return listing


def _read_splits(listing: Listing, path: Path, names: list[str]) -> None:
    try:
        held = read_arrays(path, [name.lower() for name in names])
        columns = {name: _column(path, name, array) for name, array in held.items() if array is not None}
        for name, column in columns.items():
            if len(column) != len(listing.clips):
                raise InputError(f"{path}: '{name}' has {len(column)} entries and 'label' has {len(listing.clips)}")
    except InputError as error:
        give_up_splits(listing, str(error))
    else:
        assign_splits(listing, columns, path)


def read_vectors(given: Any, width: int) -> np.ndarray:
    """Unlabelled vectors for a model, (rows, width): from a features file, a .npy file or an array."""
    if not isinstance(given, Path):
        given, array = Path("the array"), np.asarray(given)
    elif given.suffix.lower() not in (*SUFFIXES, ".npy") or not given.is_file():
        raise InputError(
            f"{given}: this model was fitted on vectors; give it a .npy, {', '.join(SUFFIXES)} file of them"
        )
    elif given.suffix.lower() == ".npy":
        array, damage = map_array(given)
        if damage:
            raise InputError(damage)
    elif found := [held for held in read_arrays(given, ["features"]).values() if held is not None]:
        array = found[0]
    else:
        raise InputError(f"{given}: no array called 'features'")
    array = np.atleast_2d(array)
    if array.ndim == 2 and array.shape[1] != width:
        raise InputError(f"{given}: the model was fitted on vectors of {width} values, and these have {array.shape[1]}")
    return _matrix(given, array, len(array), Listing())


def _matrix(path: Path, array: np.ndarray, rows: int, listing: Listing) -> np.ndarray:
    """(rows, dimensions) of finite float32."""
    if array.dtype.kind not in "biuf" or array.ndim != 2 or 0 in array.shape:
        raise InputError(f"{path}: 'features' must be a matrix of real numbers, not {array.dtype} {array.shape}")
    if rows not in array.shape:
        raise InputError(f"{path}: 'features' has {len(array)} rows and 'label' has {rows}")
    if len(array) != rows:
        array = array.T
        listing.notes.append("'features' has a column per clip, and was transposed")
    with np.errstate(over="ignore"):
        matrix = np.ascontiguousarray(array, dtype=np.float32)
    if len(bad := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
        raise InputError(
            f"{path}: 'features' has NaN, infinite or too large values in {len(bad)} of its rows "
            f"({examples(bad.tolist())}, counted from 0); fill or remove them"
        )
    return matrix


def _column(path: Path, name: str, array: np.ndarray) -> list[str | None]:
    if sum(length > 1 for length in array.shape) > 1:
        raise InputError(f"{path}: '{name}' must have one entry per clip, not the shape {array.shape}")
    try:
        return [_text(value) for value in array.ravel()]
    except ValueError:
        raise InputError(f"{path}: each entry of '{name}' must be one number or one piece of UTF-8 text") from None


def _text(value: Any) -> str | None:
    if isinstance(value, np.ndarray):  # a MATLAB cell
        return _text(value.item()) if value.size else None
    if isinstance(value, bytes):
        value = value.decode()
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    text = tidy(str(value))
    return None if text in NO_VALUE else text
