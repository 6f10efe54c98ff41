"""A file's joints → the body's 19: which order they are in."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.per_frame.array_source import Mapped, pieces
from jsrda.features.skeleton import body
from jsrda.features.skeleton.orders import ORDERS, JointOrder, named_order
from jsrda.features.skeleton.positions import Positions
from jsrda.features.skeleton.settings import SkeletonSettings

USUAL_ORDER_LEAD = 1.5  # another order must fit so many times better


@dataclass(frozen=True)
class Track:
    poses: Iterator[np.ndarray]  # pieces, (frames, 19, 3), in body heights on the file's axes; NaN: never seen
    shown: np.ndarray  # some poses of frames in which somebody is seen
    present: np.ndarray  # (frames,) whether anyone is seen
    form: str | None  # None: nobody is seen, so the file does not show it


def track_of(file: Path, mapped: Mapped, settings: SkeletonSettings, usual_form: str | None) -> Track:
    """In doubt, a file has the form that is usual in its dataset."""
    orders = _possible_orders(file, mapped().shape[1], settings)
    orders.sort(key=lambda order: usual_form not in (_form(order, 2), _form(order, 3)))
    from_pictures = orders[0].from_pictures and usual_form != _form(orders[0], 3)
    positions = Positions(mapped, settings.third, from_pictures)
    filled, is_shown = positions.sample()
    readings = [(order, _poses(filled, order)) for order in orders]
    order, poses = readings[0]
    for rival in readings[1:]:
        if _misfit(rival[1]) * USUAL_ORDER_LEAD < _misfit(poses):
            order, poses = rival
    height = body.body_height(poses)
    if not height or np.isnan(poses[0, [body.NECK, body.PELVIS]]).all():
        nothing = (np.full((len(piece), *poses.shape[1:]), np.nan) for piece in pieces(mapped))
        return Track(nothing, poses[:0], np.zeros_like(positions.present), None)
    # Moved to the origin, since single precision would lose the detail of a body that is far from it.
    origin = np.nanmean(poses[0], axis=0)
    placed = ((_poses(piece, order) - origin) / height for piece in positions)
    return Track(placed, (poses[is_shown] - origin) / height, positions.present, _form(order, positions.dimensions))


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
