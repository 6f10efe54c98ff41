"""A span's poses → rows that do not depend on where the camera stands, nor on its units and rate."""

from functools import cache

import numpy as np

from jsrda.features.columns import Columns
from jsrda.features.skeleton import body
from jsrda.features.skeleton.body import ANKLES, HIPS, MIRRORED_BONES, MIRRORED_JOINTS, PELVIS, SHOULDERS

STEPS = 32  # a span is described at so many moments, whatever its frame rate
BLUR = 0.5  # over time, in steps or frames, whichever are longer
TURNING_BLUR = 2  # in steps, for the direction that the body faces
_FLIP = np.array([-1, 1, 1], np.float32)  # of right, up and forward
_JOINT_PAIRS, _BONE_PAIRS = np.triu_indices(len(body.JOINTS), 1), np.triu_indices(len(body.BONES), 1)


def rows_of(poses: np.ndarray, times: np.ndarray) -> np.ndarray:
    """From (frames, 19, 3) with y about up, and NaN throughout a frame that shows nobody."""
    present = ~np.isnan(poses[:, 0, 0])
    if not present.any():
        return np.empty((0, COLUMNS.width), np.float32)
    times = times[present]
    poses = _resampled(poses[present] - poses[present.argmax(), PELVIS], times)
    poses /= body.body_height(poses) or 1
    parts = _parts(poses, float(times[-1] - times[0]))
    return np.concatenate([parts[name].reshape(STEPS, -1) for name in COLUMNS.parts], axis=1, dtype=np.float32)


def _parts(poses: np.ndarray, seconds: float) -> dict[str, np.ndarray]:
    up = _true_up(poses)
    around_pelvis = poses - poses[:, PELVIS, None]
    axes = _own_axes(around_pelvis, up)
    own = around_pelvis @ axes
    left, right = own[:, body.LEFT] * _FLIP, own[:, body.RIGHT]
    bones = body.directions(body.bones_of(own))
    coordinates = np.ascontiguousarray(poses.transpose(2, 1, 0))  # whole rows are quicker to gather
    distances = np.sqrt(np.square(coordinates[:, _JOINT_PAIRS[0]] - coordinates[:, _JOINT_PAIRS[1]]).sum(axis=0)).T
    heights, velocities = poses @ up, _change(poses)
    speeds, walked = body.lengths(velocities), poses[:, PELVIS] - poses[0, PELVIS]
    path = [
        heights[:, PELVIS] - heights[:, PELVIS].mean(),
        body.lengths(walked - np.outer(walked @ up, up)),
        -own[:, ANKLES, 1].min(axis=1),
        # All else changes per step. Only this tells a fall from lying down slowly.
        np.log1p(speeds.mean(axis=1) * (STEPS / seconds if seconds else 0)),
    ]
    return {
        "distances": distances,
        "approaches": _damped(_change(distances)),
        "angles": (bones @ bones.transpose(0, 2, 1))[:, *_BONE_PAIRS],
        "bones": bones,
        "sides": np.concatenate([(left + right) / 2, np.abs(left - right)], axis=1),
        "heights": heights - heights.mean(axis=0),
        "rises": _damped(velocities @ up),
        "speeds": _damped(speeds),
        "path": np.column_stack([(velocities[:, PELVIS, None] @ axes)[:, 0], *path]),
    }


def _resampled(poses: np.ndarray, times: np.ndarray) -> np.ndarray:
    if len(poses) == 1:
        return np.repeat(poses, STEPS, axis=0)
    places = (times - times[0]) * ((STEPS - 1) / (times[-1] - times[0]))
    weights = _blur(places, BLUR * max(1, np.diff(places).min()))
    return (weights @ poses.reshape(len(poses), -1)).reshape(STEPS, -1, 3)


def _blur(places: np.ndarray, deviation: float) -> np.ndarray:
    """(STEPS, places): Gaussian weights. In a long gap, the nearest place gets them all."""
    exponents = np.square((np.arange(STEPS)[:, None] - places) / deviation).astype(np.float32) / 2
    weights = np.exp(np.maximum(exponents.min(axis=1, keepdims=True) - exponents, -30))  # subnormal numbers are slow
    return weights / weights.sum(axis=1, keepdims=True)


@cache
def _turning_blur() -> np.ndarray:
    return _blur(np.arange(STEPS), TURNING_BLUR)


def _change(series: np.ndarray) -> np.ndarray:
    """Per step; `np.gradient` takes five times as long."""
    change = np.empty_like(series)
    change[1:-1] = (series[2:] - series[:-2]) / 2
    change[0], change[-1] = series[1] - series[0], series[-1] - series[-2]
    return change


def _damped(rates: np.ndarray) -> np.ndarray:
    """A tracker's jumps would otherwise dwarf real movement."""
    return np.copysign(np.sqrt(np.abs(rates)), rates)


def _true_up(poses: np.ndarray) -> np.ndarray:
    """Undoes the camera's tilt: the body's axis where it is longest, among the moments when it is upright."""
    axes = body.body_axes(poses)
    lengths = body.lengths(axes)
    if not (upright := axes[:, 1] > body.STEEPEST_TILT * lengths).any():
        return np.array([0, 1, 0], np.float32)
    axes, lengths = axes[upright], lengths[upright]
    return body.directions(np.exp(20 * (lengths / lengths.max() - 1)) @ axes)


def _own_axes(poses: np.ndarray, up: np.ndarray) -> np.ndarray:
    """(steps, 3, 3), whose columns are the body's right, up and forward."""
    across = sum(poses[:, right] - poses[:, left] for left, right in (SHOULDERS, HIPS))
    right = body.directions(_turning_blur() @ (across - np.outer(across @ up, up)))
    forward = right[:, [1, 2, 0]] * up[[2, 0, 1]] - right[:, [2, 0, 1]] * up[[1, 2, 0]]
    # Files may be mirrored, and Kinect takes a back for a front. Knees and forearms point forward in any case.
    ahead = poses[:, [*body.KNEES, *body.KNEES, *body.WRISTS]] - poses[:, [*HIPS, *ANKLES, *body.ELBOWS]]
    if np.vdot(ahead.sum(axis=1), forward) < 0:
        forward = -forward
    return np.stack([right, np.broadcast_to(up, right.shape), forward], axis=2)


def _mirrored_pairs(mirrored: np.ndarray, pairs: tuple[np.ndarray, ...]) -> np.ndarray:
    numbers = np.zeros((len(mirrored),) * 2, int)
    numbers[pairs] = np.arange(1, len(pairs[0]) + 1)
    return (numbers + numbers.T)[mirrored[pairs[0]], mirrored[pairs[1]]]


# For each column of a part's mirror image: the column that it comes from, counted from 1, and negative to negate it.
_MIRRORED = {
    "distances": _mirrored_pairs(MIRRORED_JOINTS, _JOINT_PAIRS),
    "approaches": _mirrored_pairs(MIRRORED_JOINTS, _JOINT_PAIRS),
    "angles": _mirrored_pairs(MIRRORED_BONES, _BONE_PAIRS),
    "bones": ((3 * MIRRORED_BONES[:, None] + [1, 2, 3]) * [-1, 1, 1]).ravel(),
    "sides": np.arange(6 * len(body.JOINTS[body.LEFT])) + 1,
    "heights": MIRRORED_JOINTS + 1,
    "rises": MIRRORED_JOINTS + 1,
    "speeds": MIRRORED_JOINTS + 1,
    "path": np.array([-1, 2, 3, 4, 5, 6, 7]),
}
_STARTS = np.cumsum([0, *map(len, _MIRRORED.values())]).tolist()
_PARTS = {name: slice(*_STARTS[number : number + 2]) for number, name in enumerate(_MIRRORED)}
_SOURCES = np.concatenate([part.start + np.abs(_MIRRORED[name]) - 1 for name, part in _PARTS.items()])
_SIGNS = np.sign(np.concatenate([*_MIRRORED.values()])).astype(np.float32)


def mirror(rows: np.ndarray) -> np.ndarray:
    """The rows of the same action with left and right swapped."""
    return rows[:, _SOURCES] * _SIGNS


COLUMNS = Columns("skeleton", _STARTS[-1], _PARTS, mirror=mirror, why_empty="nobody is seen in them")
