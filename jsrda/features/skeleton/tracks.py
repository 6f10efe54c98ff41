"""A file's numbers → the body's 19 joints: which order the joints are in, and what the columns hold."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.skeleton import body
from jsrda.features.skeleton.gaps import interpolated
from jsrda.features.skeleton.orders import ORDERS, JointOrder, named_order
from jsrda.features.skeleton.settings import SkeletonSettings

LEAST_CONFIDENCE = 0.1
FURTHEST = 1e30  # some trackers write float32's largest value for a missed joint
USUAL_ORDER_LEAD = 1.5  # another order must fit so many times better


@dataclass(frozen=True)
class Track:
    poses: np.ndarray  # (frames, 19, 3) in body heights, on the file's axes; NaN only for joints that are never seen
    present: np.ndarray  # (frames,) whether anyone is seen
    form: str | None  # None: nobody is seen, so the file does not show it


def track_of(file: Path, joints: np.ndarray, settings: SkeletonSettings, usual_form: str | None) -> Track:
    """In doubt, a file has the form that is usual in its dataset."""
    orders = _possible_orders(file, joints.shape[1], settings)
    orders.sort(key=lambda order: usual_form not in (_form(order, 2), _form(order, 3)))
    from_pictures = orders[0].from_pictures and usual_form != _form(orders[0], 3)
    positions, dimensions = _positions(joints, settings.third, from_pictures)
    filled = interpolated(positions)
    readings = [(order, _poses(filled, order)) for order in orders]
    order, poses = readings[0]
    for rival in readings[1:]:
        if _misfit(rival[1]) * USUAL_ORDER_LEAD < _misfit(poses):
            order, poses = rival
    height = body.body_height(poses)
    if not height or np.isnan(poses[0, [body.NECK, body.PELVIS]]).all():
        return Track(poses, np.zeros(len(poses), bool), None)
    present = ~np.isnan(positions[..., 0]).all(axis=1)
    # Moved to the origin, since single precision would lose the detail of a body that is far from it.
    poses = (poses - np.nanmean(poses[0], axis=0)) / height
    return Track(poses, present, _form(order, dimensions))


def _form(order: JointOrder, dimensions: int) -> str:
    return f"{len(order.joints)} joints ({order.name}) in {dimensions}-D"


def _possible_orders(file: Path, count: int, settings: SkeletonSettings) -> list[JointOrder]:
    if settings.joints:
        if len((order := named_order(settings.joints)).joints) != count:
            raise InputError(f"{file}: it has {count} joints, but `skeleton.joints` stands for {len(order.joints)}")
        return [order]
    if orders := [order for order in ORDERS.values() if len(order.joints) == count]:
        return orders
    known = ", ".join(f"{name} ({len(order.joints)})" for name, order in ORDERS.items())
    raise InputError(f"{file}: it has {count} joints, unlike {known}; list their names in `skeleton.joints`")


def _positions(joints: np.ndarray, third: str | None, from_pictures: bool) -> tuple[np.ndarray, int]:
    """(frames, joints, 3) with NaN for missed joints, and whether they lie in 2 or 3 dimensions."""
    joints = np.where(np.abs(joints) < FURTHEST, joints, np.nan)
    blank = (joints[..., :2] == 0).all(axis=2) | (joints[..., :2] == -1).all(axis=2)
    usable = joints[~blank & ~np.isnan(joints[..., :3]).any(axis=2)]
    columns = joints.shape[2]
    is_flat = columns == 2 or not len(usable) or np.ptp(usable[:, 2]) == 0
    if columns == 3 and not is_flat:
        is_flat = third == "confidence" if third else _ends_in_confidence(usable, from_pictures)
    positions = np.zeros((*joints.shape[:2], 3))
    dimensions = 2 if is_flat else 3
    positions[..., :dimensions] = joints[..., :dimensions]
    if not is_flat:
        blank &= joints[..., 2] == joints[..., 0]
    missed = blank | np.isnan(positions).any(axis=2)
    if columns > dimensions and len(usable) and (highest := usable[:, -1].max()) > 0:
        missed |= joints[..., -1] < LEAST_CONFIDENCE * (100 if highest > 10 else 1)  # some give percentages
    positions[missed] = np.nan
    return positions, dimensions


def _ends_in_confidence(points: np.ndarray, from_pictures: bool) -> bool:
    """Whether (n, 3) points are pixels, or shares of a picture, beside a column that is too small to be depth."""
    lowest, highest = points.min(axis=0), points.max(axis=0)
    if lowest[2] < 0:
        return False
    if (highest - lowest)[:2].max() > 20:
        return bool(highest[2] <= (100 if from_pictures else 10))
    return from_pictures and bool(lowest.min() > -1.5 and highest[:2].max() < 2.5 and highest[2] < 1.2)


def _poses(positions: np.ndarray, order: JointOrder) -> np.ndarray:
    poses = np.full((len(positions), len(body.JOINTS), 3), np.nan)
    names = np.where(np.isnan(positions[0, :, 0]), "", order.joints)
    for joint, name in enumerate(body.JOINTS):
        if (given := np.flatnonzero(names == name)).size:
            poses[:, joint] = positions[:, given].mean(axis=1) if len(given) > 1 else positions[:, given[0]]
    for middle, pair in ((body.NECK, body.SHOULDERS), (body.PELVIS, body.HIPS)):
        for joint, twin in (pair, pair[::-1]):
            if np.isnan(poses[0, joint, 0]):  # from the side, the near one hides the far one
                poses[:, joint] = poses[:, twin]
        poses[:, middle] = poses[:, pair].mean(axis=1)
    return poses


def _misfit(poses: np.ndarray) -> float:
    """How unlike a person's the bones' proportions are."""
    if not (height := body.body_height(poses)):
        return np.inf
    ratios = np.median(body.lengths(body.bones_of(poses)), axis=0) / (height * body.USUAL_LENGTHS)
    return float(np.nanmean(np.abs(np.log(ratios[body.LONG_BONES] + 0.01))))
