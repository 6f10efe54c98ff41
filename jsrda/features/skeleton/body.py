"""The 19 joints that every joint order is mapped to, and the bones between them."""

import numpy as np

_SIDE = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot")
# The neck and the pelvis lie midway between the shoulders and the hips: trackers place their own differently.
JOINTS = ("head", "neck", "pelvis", *(f"{side}_{joint}" for side in ("left", "right") for joint in _SIDE))
HEAD, NECK, PELVIS = range(3)
LEFT, RIGHT = slice(3, 11), slice(11, 19)
SHOULDERS, ELBOWS, WRISTS, HANDS, HIPS, KNEES, ANKLES, FEET = ([3 + n, 11 + n] for n in range(len(_SIDE)))
MIRRORED_JOINTS = np.r_[HEAD, NECK, PELVIS, RIGHT, LEFT]

_LIMBS = [
    (SHOULDERS, ELBOWS, 0.17), (ELBOWS, WRISTS, 0.15), (WRISTS, HANDS, 0.05),
    (HIPS, KNEES, 0.26), (KNEES, ANKLES, 0.23), (ANKLES, FEET, 0.05),
]  # fmt: skip
# Each bone's inner joint, outer joint and usual length in body heights, from the trunk outwards.
BONES = [
    (PELVIS, NECK, 0.28),
    (NECK, HEAD, 0.15),
    *((inner[side], outer[side], length) for side in (0, 1) for inner, outer, length in _LIMBS),
]
INNER, OUTER, USUAL_LENGTHS = (np.array(column) for column in zip(*BONES, strict=True))
MIRRORED_BONES = np.array([OUTER.tolist().index(joint) for joint in MIRRORED_JOINTS[OUTER]])
LONG_BONES = USUAL_LENGTHS > 0.1  # hands and feet are tracked badly

STEEPEST_TILT = np.cos(np.radians(50))  # a body that leans further from the vertical axis is not upright


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...k,...k->...", vectors, vectors))


def directions(vectors: np.ndarray) -> np.ndarray:
    """At length 1, or 0."""
    return vectors / (lengths(vectors)[..., None] + 1e-9)


def bones_of(poses: np.ndarray) -> np.ndarray:
    return poses[:, OUTER] - poses[:, INNER]


def body_height(poses: np.ndarray) -> float:
    """In the poses' units, from the bones that are not NaN; 0 without any."""
    found = lengths(bones_of(poses))[:, LONG_BONES]
    seen = ~np.isnan(found[0])
    totals = np.sort(found[:, seen].sum(axis=1))
    return float(totals[len(totals) // 2] / (USUAL_LENGTHS[LONG_BONES][seen].sum() or 1))


def body_axes(poses: np.ndarray) -> np.ndarray:
    """(frames, 3): from the ankles to the neck, or as much of that as is not NaN."""
    levels = [(poses[:, left] + poses[:, right]) / 2 for left, right in (ANKLES, KNEES, HIPS, SHOULDERS)]
    seen = [level for level in levels if not np.isnan(level[0, 0])]
    if len(seen) < 2:
        seen.append(poses[:, HEAD])
    return np.nan_to_num(seen[-1] - seen[0])
