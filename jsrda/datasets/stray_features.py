"""Refusing .npy files of per-clip features, whose folder looks like one clip's frames."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import FRAME_SUFFIXES, is_junk

SAMPLED_FILES = 5
WIDEST_FRAME = 8  # width to height; the widest thermal arrays have 4, and panoramas about 6
WIDEST_ORDINARY_FRAME = 2.5


def refuse_feature_arrays(paths: Iterable[Path]) -> None:
    for path in dict.fromkeys(paths):
        if not (files := _array_files(path)):
            continue
        try:
            arrays = [np.lib.format.open_memmap(file, mode="r") for file in files]
        except (OSError, ValueError):
            continue  # damage is reported for that clip alone, when it is decoded
        if _are_features(arrays):
            raise InputError(
                f"{files[0]}: an array of shape {arrays[0].shape} looks like a clip's features, not like frames; "
                "make one row of each clip's array (its mean over time, say) and pass the file that "
                "numpy.savez('mine.npz', features=rows, label=labels) writes. If they are frames, set "
                "dataset.footage: real"
            )


def refuse_feature_tree(folder: Path) -> None:
    """For a folder in which no clips were found, perhaps because it holds features."""
    files = (file for file in folder.rglob("*.npy") if not any(map(is_junk, file.relative_to(folder).parts)))
    refuse_feature_arrays(sorted({file.parent for file in files}))


def _array_files(path: Path) -> list[Path]:
    """The clip itself if it is an array, or a few of its frames if those are."""
    entries = path.iterdir() if path.is_dir() else [path]
    frames = [entry for entry in entries if entry.suffix.lower() in FRAME_SUFFIXES and not is_junk(entry.name)]
    arrays = sorted(frame for frame in frames if frame.suffix.lower() == ".npy")
    if 2 * len(arrays) <= len(frames):
        return []
    return [file for file in arrays[:: -(-len(arrays) // SAMPLED_FILES)] if file.is_file()]


def _are_features(arrays: list[np.memmap]) -> bool:
    if not arrays or any(array.dtype.kind not in "uif" or not array.size or not array.ndim for array in arrays):
        return False
    frames = [array[len(array) // 2] if _is_stack(array) else array for array in arrays]
    # Frames have one height, whereas features have a row for each moment of their clip.
    if len({len(frame) for frame in frames}) > 2 and len({frame.shape[1:] for frame in frames}) == 1:
        return True
    return not any(map(_could_be_picture, frames))


def _is_stack(array: np.ndarray) -> bool:
    return array.ndim == 4 or (array.ndim == 3 and array.shape[2] > 4)


def _could_be_picture(frame: np.ndarray) -> bool:
    if frame.ndim < 2 or min(frame.shape[:2]) == 1:
        return False
    elongation = max(frame.shape[:2]) / min(frame.shape[:2])
    if frame.dtype == np.uint8 or elongation <= WIDEST_ORDINARY_FRAME:
        return True
    return elongation <= WIDEST_FRAME and _neighbours_are_alike(frame)


def _neighbours_are_alike(frame: np.ndarray) -> bool:
    """Whether adjacent columns differ clearly less than distant ones do. The order of features means nothing."""
    values = np.nan_to_num(np.array(frame, float), posinf=0, neginf=0)
    near, far = (np.abs(values - np.roll(values, shift, axis=1)).mean() for shift in (1, frame.shape[1] // 2))
    return bool(near <= 0.9 * far)
