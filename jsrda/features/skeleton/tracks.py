"""A file's numbers → the body's 19 joints: which order the joints are in, and what the columns hold."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.per_frame.array_source import Mapped, pieces
from jsrda.features.skeleton import body
from jsrda.features.skeleton.gaps import interpolated
from jsrda.features.skeleton.orders import ORDERS, JointOrder, named_order
from jsrda.features.skeleton.settings import SkeletonSettings

LEAST_CONFIDENCE = 0.1
FURTHEST = 1e30  # some trackers write float32's largest value for a missed joint
USUAL_ORDER_LEAD = 1.5  # another order must fit so many times better
SAMPLED_FRAMES = 8192  # at most


@dataclass(frozen=True)
class Reading:
    """How the numbers of one file become poses."""

    order: JointOrder
    dimensions: int
    least_confidence: float | None
    origin: np.ndarray  # poses are moved there, since single precision would lose the detail of a distant body
    height: float

    def placed(self, poses: np.ndarray, positions: np.ndarray) -> "Track":
        if _lacks_trunk(poses):
            return _nobody(poses)
        return Track((poses - self.origin) / self.height, ~np.isnan(positions[..., 0]).all(axis=1), self)


@dataclass(frozen=True)
class Track:
    poses: np.ndarray  # (frames, 19, 3) in body heights, on the file's axes; NaN only for joints that are never seen
    present: np.ndarray  # (frames,) whether anyone is seen
    reading: Reading | None  # None: nobody is seen, so the file does not show it

    @property
    def form(self) -> str | None:
        return _form(self.reading.order, self.reading.dimensions) if self.reading else None

    def alike(self, joints: np.ndarray) -> "Track":
        """Other frames of the same file."""
        if not (reading := self.reading):
            return _nobody(np.full((len(joints), *self.poses.shape[1:]), np.nan))
        positions = _positions(_sound(joints), reading.dimensions, reading.least_confidence)
        return reading.placed(_poses(interpolated(positions), reading.order), positions)


def track_of(file: Path, joints: np.ndarray, settings: SkeletonSettings, usual_form: str | None) -> Track:
    """In doubt, a file has the form that is usual in its dataset."""
    orders = _possible_orders(file, joints.shape[1], settings)
    orders.sort(key=lambda order: usual_form not in (_form(order, 2), _form(order, 3)))
    from_pictures = orders[0].from_pictures and usual_form != _form(orders[0], 3)
    columns = _columns_of(joints := _sound(joints), settings.third, from_pictures)
    filled = interpolated(positions := _positions(joints, *columns))
    candidates = [(order, _poses(filled, order)) for order in orders]
    order, poses = candidates[0]
    for rival in candidates[1:]:
        if _misfit(rival[1]) * USUAL_ORDER_LEAD < _misfit(poses):
            order, poses = rival
    if not (height := body.body_height(poses)) or _lacks_trunk(poses):
        return _nobody(poses)
    return Reading(order, *columns, np.nanmean(poses[0], axis=0), height).placed(poses, positions)


def sample_of(mapped: Mapped) -> np.ndarray:
    """Frames with any joint, spread evenly over a long file, however rarely it shows somebody."""
    sample, stride, count = np.array(mapped()[:0], float), 1, 0
    for joints, _ in pieces(mapped):
        shown = joints[_is_given(_sound(joints)).any(axis=1)]
        sample, count = np.concatenate([sample, shown[-count % stride :: stride]]), count + len(shown)
        while len(sample) > SAMPLED_FRAMES:
            sample, stride = sample[::2], stride * 2
    return sample if count else np.array(mapped()[:1])


def _nobody(poses: np.ndarray) -> Track:
    return Track(poses, np.zeros(len(poses), bool), None)


def _lacks_trunk(poses: np.ndarray) -> bool:
    return bool(np.isnan(poses[0, [body.NECK, body.PELVIS]]).all())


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


def _sound(joints: np.ndarray) -> np.ndarray:
    joints = np.asarray(joints, float)
    return np.where(np.abs(joints) < FURTHEST, joints, np.nan)


def _is_blank(joints: np.ndarray) -> np.ndarray:
    return (joints[..., :2] == 0).all(axis=2) | (joints[..., :2] == -1).all(axis=2)


def _is_given(joints: np.ndarray) -> np.ndarray:
    return ~_is_blank(joints) & ~np.isnan(joints[..., :2]).any(axis=2)


def _columns_of(joints: np.ndarray, third: str | None, from_pictures: bool) -> tuple[int, float | None]:
    """Whether the joints lie in 2 or 3 dimensions, and the confidence under which one is missed, if they have any."""
    usable = joints[~_is_blank(joints) & ~np.isnan(joints[..., :3]).any(axis=2)]
    columns = joints.shape[2]
    is_flat = columns == 2 or not len(usable) or np.ptp(usable[:, 2]) == 0
    if columns == 3 and not is_flat:
        is_flat = third == "confidence" if third else _ends_in_confidence(usable, from_pictures)
    dimensions = 2 if is_flat else 3
    if columns > dimensions and len(usable) and (highest := usable[:, -1].max()) > 0:
        return dimensions, LEAST_CONFIDENCE * (100 if highest > 10 else 1)  # some give percentages
    return dimensions, None


def _positions(joints: np.ndarray, dimensions: int, least_confidence: float | None) -> np.ndarray:
    """(frames, joints, 3) with NaN for missed joints."""
    positions, blank = np.zeros((*joints.shape[:2], 3)), _is_blank(joints)
    positions[..., :dimensions] = joints[..., :dimensions]
    if dimensions == 3:
        blank &= joints[..., 2] == joints[..., 0]
    missed = blank | np.isnan(positions).any(axis=2)
    if least_confidence:
        missed |= joints[..., -1] < least_confidence
    positions[missed] = np.nan
    return positions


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
