"""A stick figure that acts, in each tracker's joint order. The orders are written out from the trackers' manuals."""

from pathlib import Path

import numpy as np

from jsrda.features.skeleton.source import Skeleton

ACTIONS = ("wave", "squat", "kick")
_SIDE = "shoulder elbow wrist hand hip knee ankle foot"
NAMES = ["head", "neck", "spine", "pelvis", *(f"{side}-{joint}" for side in "lr" for joint in _SIDE.split())]
_KINECT = (
    "pelvis spine neck head l-shoulder l-elbow l-wrist l-hand r-shoulder r-elbow r-wrist r-hand "
    "l-hip l-knee l-ankle l-foot r-hip r-knee r-ankle r-foot"
)
_OPENPOSE = "head neck r-shoulder r-elbow r-wrist l-shoulder l-elbow l-wrist"
_LEGS = "r-hip r-knee r-ankle l-hip l-knee l-ankle"
_ARMS_IN_TURN = "l-shoulder r-shoulder l-elbow r-elbow l-wrist r-wrist"
_LEGS_IN_TURN = "l-hip r-hip l-knee r-knee l-ankle r-ankle"
ORDERS = {
    "kinect1": _KINECT,
    "kinect2": f"{_KINECT} neck l-hand l-wrist r-hand r-wrist",
    "coco": f"{'head ' * 5} {_ARMS_IN_TURN} {_LEGS_IN_TURN}",
    "mediapipe": f"{'head ' * 11} {_ARMS_IN_TURN} {'l-hand r-hand ' * 2} l-wrist r-wrist {_LEGS_IN_TURN} "
    "l-ankle r-ankle l-foot r-foot",
    "h36m": f"pelvis {_LEGS} spine neck head head l-shoulder l-elbow l-wrist r-shoulder r-elbow r-wrist",
    "openpose18": f"{_OPENPOSE} {_LEGS} {'head ' * 4}",
    "openpose25": f"{_OPENPOSE} pelvis {_LEGS} {'head ' * 4} l-foot l-foot l-ankle r-foot r-foot r-ankle",
}


def acted(action="wave", seed=0, frames=40, order="kinect1"):
    """(frames, joints, 3) in metres, with y up, about 3 m from the camera."""
    random, time = np.random.default_rng(seed), np.linspace(0, 1, frames)
    effort = np.sin(np.pi * time ** random.uniform(0.8, 1.3)) ** 2 * random.uniform(0.8, 1.2)

    def limb(length, angle):
        angle = angle + random.uniform(0.02, 0.15) + 0.1 * np.sin(6 * time + random.uniform(0, 6))
        return length * np.stack([0 * angle + random.uniform(-0.1, 0.1), -np.cos(angle), np.sin(angle)], axis=1)

    squat = effort * (action == "squat")
    at = {"pelvis": np.stack([0.3 * time, 0.9 - 0.4 * squat, 0.1 * time], axis=1)}
    at["neck"] = at["pelvis"] - limb(0.48, -0.4 * squat)
    at["spine"], at["head"] = (at["pelvis"] + at["neck"]) / 2, at["neck"] - limb(0.24, 0)
    for side, outwards in (("l", np.array([-1, 0, 0])), ("r", np.array([1, 0, 0]))):
        wave, kick = (effort * (action == each and side == "r") for each in ("wave", "kick"))
        chains = {
            "shoulder elbow wrist hand": (at["neck"] + 0.18 * outwards, [(0.29, 2 * wave), (0.25, 0.4 + 2.5 * wave)]),
            "hip knee ankle foot": (at["pelvis"] + 0.1 * outwards, [(0.44, 0.1 + squat + kick), (0.4, kick - squat)]),
        }
        for names, (start, bones) in chains.items():
            points = np.cumsum([start, *(limb(*bone) for bone in [*bones, (0.08, 1)])], axis=0)
            at |= {f"{side}-{name}": point for name, point in zip(names.split(), points, strict=True)}
    joints = np.stack([at[name] for name in ORDERS[order].split()], axis=1)
    return turned(joints, random.uniform(-0.8, 0.8)) + np.array([0.1, -0.8, 3])


def turned(joints, angle, about=1):
    first, second = (axis for axis in range(3) if axis != about)
    rotation = np.eye(3)
    rotation[np.ix_([first, second], [first, second])] = [
        [np.cos(angle), np.sin(angle)],
        [-np.sin(angle), np.cos(angle)],
    ]
    return joints @ rotation


def in_pixels(joints):
    return [320, 240] + joints[..., :2] * [500, -500] / joints[..., 2:]


def with_column(joints, low=0.5, high=1.0):
    return np.concatenate([joints, np.random.default_rng(0).uniform(low, high, (*joints.shape[:2], 1))], axis=2)


def saved(array, path="clip.npy"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.save(path, array)
    return Path(path)


def measured(array, fps=None, **section):
    return Skeleton(section).measure(saved(array), fps)


def rows_for(array, fps=None, **section):
    found = measured(array, fps, **section)
    return Skeleton(section).rows(found.values, found.times[:-1])


def distance(rows, others):
    """As a share of how much the rows vary over time."""
    return np.linalg.norm(rows - others) / np.linalg.norm(rows - rows.mean(axis=0))
