"""Which of a file's axes points up. A person who lies throughout does not show it, so the dataset's files decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jsrda.features.skeleton.body import STEEPEST_TILT, body_axes, directions

AXES = {sign + name: np.eye(3)[axis] * (-1 if sign else 1) for sign in ("", "-") for axis, name in enumerate("xyz")}
_LIKELIHOODS = np.array([0.3, 1, 0.8])  # of x, y and z as the vertical
_FEW_FRAMES = 0.05  # this share may be a tracker's errors


class Habit(NamedTuple):
    up: str  # in most of a dataset's files
    lying: bool  # some of them show a person who lies down


def leanings_of(poses: np.ndarray) -> np.ndarray:
    """(frames, 3): the direction from the feet to the head."""
    return directions(body_axes(poses))


def habit_of(files: Sequence[np.ndarray]) -> Habit:
    """From each file's leanings."""
    if not files:
        return Habit("y", lying=False)
    up = _likeliest(np.mean([leanings.mean(axis=0) for leanings in files], axis=0))
    return Habit(up, any(np.mean(np.abs(leanings @ AXES[up]) < 0.3) > 2 * _FEW_FRAMES for leanings in files))


def up_in(leanings: np.ndarray, habit: Habit) -> str:
    """The dataset's axis, unless the file clearly has another."""
    rises = leanings @ AXES[habit.up]
    if rises.mean() > 0.4 or np.mean(rises > 0.85) > _FEW_FRAMES:  # about upright throughout, or clearly at times
        return habit.up
    if habit.lying and np.mean(rises < -STEEPEST_TILT) < 0.5:
        return habit.up
    return _likeliest(leanings.mean(axis=0))


def with_y_up(poses: np.ndarray, up: str) -> np.ndarray:
    """Flat poses stay in the plane of x and y. Left and right may swap, which no row depends on."""
    turned = poses[..., {"x": [1, 0, 2], "y": [0, 1, 2], "z": [0, 2, 1]}[up[-1]]]
    return turned * [1, AXES[up].sum(), 1]


def _likeliest(leaning: np.ndarray) -> str:
    return max(AXES, key=lambda name: AXES[name] @ (leaning * _LIKELIHOODS))
