"""A .npy file, or Northwestern-UCLA's JSON → the numbers of each joint in each frame."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.per_frame.array_source import PIECE_VALUES, Mapped, whole_array
from jsrda.features.skeleton.body import lengths
from jsrda.filenames import NUMA_SKELETON
from jsrda.video.source import naming_errors

MAX_JOINTS = 600  # MediaPipe's holistic model has 543
MAX_JSON_BYTES = 256 << 20
SEAM = 3  # usual steps: the jump from an action's end back to its start is longer


def open_joints(file: Path, *, reorder: bool) -> Mapped:
    """(frames, joints, 2 to 4) numbers."""
    is_json = file.suffix.lower() == ".json"
    joints = joints_in(file, _read_json(file) if is_json else whole_array(file))
    if reorder and is_json and NUMA_SKELETON.fullmatch(file.stem):
        joints = in_recorded_order(joints)
    if is_json or joints.size <= PIECE_VALUES:
        return partial(np.asarray, joints)
    return lambda: joints_in(file, whole_array(file))


def joints_in(file: Path, array: np.ndarray) -> np.ndarray:
    given = array.shape
    if not array.size:
        raise InputError(f"{file}: the file holds no frames")
    if array.ndim == 4 and 1 in array.shape[:2]:  # an axis for people, before or after the frames
        array = array.reshape(-1, *array.shape[2:])
    if array.ndim == 2:
        array = array[None]
    if array.ndim != 3 or not 2 <= array.shape[2] <= 4 or array.shape[1] > MAX_JOINTS:
        raise InputError(f"{file}: a skeleton is (frames, joints, 2 to 4 columns) of one person, not {given}")
    return array


def in_recorded_order(joints: np.ndarray) -> np.ndarray:
    """Some of Northwestern-UCLA's files hold an action's end before its start, as if frame 100 were sorted before 99.

    Such a file jumps once in the middle, and its last pose leads smoothly into its first.
    """
    tracked = np.flatnonzero(np.all(joints.any(axis=2) & np.isfinite(joints).all(axis=2), axis=1))
    if len(tracked) < 4:
        return joints
    steps = lengths(joints[np.roll(tracked, -1)] - joints[tracked]).mean(axis=1)
    seam = steps.argmax()
    if steps[seam] <= SEAM * max(steps[-1], np.median(steps)):
        return joints
    return np.roll(joints, -tracked[seam + 1], axis=0)


def _read_json(file: Path) -> np.ndarray:
    with naming_errors(file):
        if file.stat().st_size > MAX_JSON_BYTES:
            raise InputError(f"{file}: a JSON file may have {MAX_JSON_BYTES >> 20} MB; save the joints as .npy")
        text = file.read_bytes()
    try:
        document = json.loads(text)  # from bytes, it copes with a byte order mark and UTF-16
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: the file is truncated or not JSON ({error})") from None
    if not isinstance(document, dict) or "skeletons" not in document:
        raise InputError(f'{file}: expected a JSON object with the key "skeletons"')
    try:
        return np.array(document["skeletons"], float)  # null becomes NaN
    except (ValueError, TypeError, OverflowError):
        raise InputError(f'{file}: "skeletons" must hold numbers, for the same joints in every frame') from None
