"""What the clips' files hold, and so which source suits them. A .npy file may be a frame, a stack or features."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import FRAME_SUFFIXES, clip_stem, is_junk, is_sensor_log, named_source

SAMPLED_FILES = 5
LARGEST_SENSOR_SIDE = 32
WIDEST_FRAME = 8  # width to height; the widest thermal arrays have 4, and panoramas about 6
WIDEST_ORDINARY_FRAME = 2.5
USUAL_JOINT_COUNTS = (13, 15, 17, 18, 20, 25, 33)  # of the common skeletons; no camera's picture is that wide
IF_FRAMES = "If they are frames, set dataset.footage: real"


def footage_source(paths: Sequence[Path]) -> str:
    """`heat` if a few of the clips, all that open, are a thermal array's; else `trajectories`."""
    from jsrda.video import open_video

    source = "trajectories"
    for path in _spread(paths):
        with suppress(InputError):  # damage is reported for that clip alone, when it is decoded
            if (
                not is_sensor_log(path)
                and max(next(open_video(path).pictures()).pixels.shape[:2]) > LARGEST_SENSOR_SIDE
            ):
                return "trajectories"
            source = "heat"
    return source


def array_source(paths: Sequence[Path]) -> str:
    """`skeleton` or `arrays`, by a few of the clips' files."""
    examples = {source: path for path in _spread(paths) if (source := _source_of(path))}
    if len(examples) > 1:
        raise InputError(
            f"{examples['skeleton']} is a skeleton, (frames, joints, 2 or 3), and {examples['arrays']} is not; "
            "set `features: [skeleton]` or `features: [arrays]`"
        )
    return next(iter(examples), "arrays")


def are_array_clips(paths: Iterable[Path]) -> bool:
    """Whether what was listed as footage is per-clip arrays, or folders of them. A mixture is refused."""
    clips = dict.fromkeys(paths)
    unplayable, all_are_arrays, example = 0, True, None
    for path in clips:
        held, is_json = _arrays_in(path), path.suffix.lower() == ".json"
        if are_features := _are_features(held):
            example = example or _describe(held[0])
        unplayable += is_json or are_features or (path.is_file() and not all(map(_is_stack, held)))
        all_are_arrays &= bool(held) or is_json or path.suffix.lower() == ".npy"
    if all_are_arrays and 2 * unplayable > len(clips):
        return True
    if example:
        raise InputError(
            f"{example} looks like a clip's features, but other clips are footage; set "
            f"`features: [arrays]` or `features: [skeleton]` to read the arrays. {IF_FRAMES}"
        )
    return False


def refuse_feature_arrays(paths: Iterable[Path]) -> None:
    """For a config that names a source of footage."""
    for path in dict.fromkeys(paths):
        if _are_features(held := _arrays_in(path)):
            raise InputError(
                f"{_describe(held[0])} looks like a clip's features, not like frames; set "
                f"`features: [{'skeleton' if _is_skeleton(held[0]) else 'arrays'}]`. {IF_FRAMES}"
            )


def refuse_possible_frames(paths: Sequence[Path]) -> None:
    """For footage that fits the layout only if each of its frames is a clip."""
    held = [arrays for path in _spread(paths) if path.is_dir() and (arrays := _arrays_in(path))]
    if held and not any(map(_are_features, held)):
        raise InputError(
            f"{_describe(held[0][0])} could be one frame or a whole clip's features; for features, set "
            "`features: [arrays]` or `features: [skeleton]`. Frames need a folder for each clip, inside its class's"
        )


def _describe(array: np.memmap) -> str:
    return f"{array.filename}: an array of shape {array.shape}"


def _spread(paths: Sequence[Path]) -> Sequence[Path]:
    return paths[:: -(-len(paths) // SAMPLED_FILES) or 1]


def _source_of(path: Path) -> str | None:
    if path.suffix.lower() == ".json" or (path.parent / f"{clip_stem(path)}.skeleton.npy").is_file():
        return "skeleton"
    if source := named_source(path):
        return source
    return next(("skeleton" if _is_skeleton(array) else "arrays" for array in _arrays_in(path)), None)


def _arrays_in(path: Path) -> list[np.memmap]:
    """The clip itself if it is an array, or a few of its frames if those are."""
    entries = path.iterdir() if path.is_dir() else [path]
    frames = [entry for entry in entries if entry.suffix.lower() in FRAME_SUFFIXES and not is_junk(entry.name)]
    files = sorted(frame for frame in frames if frame.suffix.lower() == ".npy")
    arrays = []
    for file in filter(Path.is_file, _spread(files) if 2 * len(files) > len(frames) else []):
        with suppress(OSError, ValueError):  # damage is reported for that clip alone, when it is read
            arrays.append(np.lib.format.open_memmap(file, mode="r"))
    return arrays


def _is_skeleton(array: np.ndarray) -> bool:
    if array.ndim != 3 and not (array.ndim == 4 and 1 in array.shape[:2]):  # an axis for people may hold one
        return False
    joints, columns = array.shape[-2:]
    if joints in USUAL_JOINT_COUNTS and array.dtype != np.uint8:
        return columns in (2, 3, 4)
    return array.dtype.kind in "fi" and array.ndim == 3 and columns in (2, 3)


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
    if _is_skeleton(frame) and (frame.shape[2] == 2 or frame.shape[1] in USUAL_JOINT_COUNTS):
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
