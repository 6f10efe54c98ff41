"""Filling in the joints that a tracker missed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jsrda.features.skeleton.body import BONES, HEAD, HIPS, NECK, PELVIS, SHOULDERS, USUAL_LENGTHS


class Surroundings(NamedTuple):
    """What the rest of a file tells about one piece of it. The body's path counts as one more joint."""

    first: int  # the piece's first frame
    latest: np.ndarray  # (joints, 3): the last frame before it that shows somebody
    travelled: np.ndarray  # (3,): the body's path there
    sightings: np.ndarray  # (joints + 1, n, 4): each piece's first and last, as a frame and a place; NaN for none


ALONE = Surroundings(0, np.array(np.nan), np.zeros(3), np.empty((1, 0, 4)))


def shows_anyone(positions: np.ndarray) -> np.ndarray:
    return ~np.isnan(positions[..., 0]).all(axis=1)


def surroundings_of(pieces: Iterable[np.ndarray]) -> list[Surroundings]:
    found, sightings = [ALONE], []
    for positions in pieces:
        places, before = _along_path(positions, found[-1]), found[-1]
        seen = ~np.isnan(places[..., 0])
        for frames in seen.argmax(axis=0), len(seen) - 1 - seen[::-1].argmax(axis=0):
            sightings.append(np.column_stack([before.first + frames, places[frames, np.arange(len(frames))]]))
        if seen[last := frames[-1], -1]:
            before = before._replace(latest=positions[last].copy(), travelled=places[last, -1].copy())
        found.append(before._replace(first=before.first + len(positions)))
    by_joint = np.stack(sightings, axis=1)
    return [each._replace(sightings=by_joint) for each in found[:-1]]


def interpolated(positions: np.ndarray, around: Surroundings = ALONE) -> np.ndarray:
    """A joint that is missed in some frames travels with the body. One that is never seen stays NaN."""
    seen = ~np.isnan(positions[..., 0])
    sightings = np.broadcast_to(around.sightings, (seen.shape[1] + 1, *around.sightings.shape[1:]))
    is_ever_seen = seen.any(axis=0) | ~np.isnan(sightings[:-1, :, 1]).all(axis=1)
    if not (patchy := np.flatnonzero(is_ever_seen & ~seen.all(axis=0))).size:
        return positions
    frames, places = around.first + np.arange(len(positions)), _along_path(positions, around)

    def between(joint: int) -> np.ndarray:
        others, own = sightings[joint], np.column_stack([frames, places[:, joint]])
        known = np.concatenate([others[others[:, 0] < frames[0]], own, others[others[:, 0] > frames[-1]]])
        known_frames, *coordinates = known[~np.isnan(known[:, 1])].T
        return np.stack([np.interp(frames, known_frames, each) for each in coordinates], axis=1)

    filled, path = positions.copy(), between(-1)
    for joint in patchy.tolist():
        filled[:, joint] = path + between(joint)
    return filled


def _along_path(positions: np.ndarray, around: Surroundings) -> np.ndarray:
    """(frames, joints + 1, 3): each joint's place beside the body's path, and then that path."""
    present = shows_anyone(positions)
    # The centre of the joints in view would jump whenever one is lost, so add up their moves instead.
    moves = np.diff(positions[present], axis=0, prepend=np.broadcast_to(around.latest, positions[:1].shape))
    moves = np.nansum(moves, axis=1) / np.maximum((~np.isnan(moves)).sum(axis=1), 1)
    path = np.full((len(positions), 1, 3), np.nan)
    path[present, 0] = np.vstack([around.travelled, moves]).cumsum(axis=0)[1:]
    return np.concatenate([positions - path, path], axis=1)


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
    changes = np.flatnonzero(np.diff(np.r_[True, present, True]))
    absent = np.zeros_like(present)
    for start, stop in changes.reshape(-1, 2):
        absent[start:stop] = stop - start > longest_gap or start == 0 or stop == len(present)
    return absent
