"""Filling in the joints that a tracker missed."""

import numpy as np

from jsrda.features.skeleton.body import BONES, HEAD, HIPS, NECK, PELVIS, SHOULDERS, USUAL_LENGTHS


def interpolated(positions: np.ndarray) -> np.ndarray:
    """A joint that is missed in some frames travels with the body. One that is never seen stays NaN."""
    seen = ~np.isnan(positions[..., 0])
    if not (patchy := np.flatnonzero(seen.any(axis=0) & ~seen.all(axis=0))).size:
        return positions
    frames, present = np.arange(len(positions)), np.flatnonzero(seen.any(axis=1))
    # The centre of the joints in view would jump whenever one is lost, so add up their moves instead.
    moves = np.diff(positions[present], axis=0)
    moves = np.nansum(moves, axis=1) / np.maximum((~np.isnan(moves)).sum(axis=1), 1)
    path = _between(frames, present, np.concatenate([np.zeros((1, 3)), moves.cumsum(axis=0)]))
    filled = positions.copy()
    for joint in patchy:
        known = np.flatnonzero(seen[:, joint])
        filled[:, joint] = path + _between(frames, known, positions[known, joint] - path[known])
    return filled


def completed(poses: np.ndarray) -> np.ndarray:
    """Joints that are never seen get their places at rest. The poses are in body heights, with y up."""
    poses, up = poses.copy(), np.array([0, 1, 0])
    unseen, trunk = np.isnan(poses[0, :, 0]), USUAL_LENGTHS[0] * up
    if unseen[PELVIS]:
        poses[:, HIPS], poses[:, PELVIS] = poses[:, SHOULDERS] - trunk, poses[:, NECK] - trunk
    elif unseen[NECK]:
        poses[:, SHOULDERS], poses[:, NECK] = poses[:, HIPS] + trunk, poses[:, PELVIS] + trunk
    for inner, outer, length in BONES[1:]:
        if unseen[outer]:
            poses[:, outer] = poses[:, inner] + (length if outer == HEAD else -length) * up
    return poses


def in_long_absence(present: np.ndarray, longest_gap: float) -> np.ndarray:
    """The frames before the first person, after the last, and in gaps of more than so many frames."""
    bounds = np.r_[-np.inf, np.flatnonzero(present), np.inf]
    following = np.searchsorted(bounds, np.arange(len(present)))
    return ~present & (bounds[following] - bounds[following - 1] - 1 > longest_gap)


def _between(frames: np.ndarray, known: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(frames, known, coordinate) for coordinate in points.T], axis=1)
