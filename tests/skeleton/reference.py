"""The skeleton's rows, written plainly, one moment at a time."""

from itertools import combinations

import numpy as np
from numpy.linalg import norm

SIDE = ["shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot"]
JOINTS = ["head", "neck", "pelvis", *(f"{side}-{joint}" for side in "lr" for joint in SIDE)]
LIMBS = {"shoulder elbow": 0.17, "elbow wrist": 0.15, "wrist hand": 0, "hip knee": 0.26, "knee ankle": 0.23}
LIMBS["ankle foot"] = 0
BONES = {("pelvis", "neck"): 0.28, ("neck", "head"): 0.15}
BONES |= {tuple(f"{side}-{joint}" for joint in limb.split()): usual for side in "lr" for limb, usual in LIMBS.items()}


def unit(vector):
    return vector / norm(vector)


def blurred(values, places, deviation):
    weights = [np.exp(-(((step - places) / deviation) ** 2) / 2) for step in range(32)]
    return np.array([np.average(values, axis=0, weights=each) for each in weights])


def parts(poses, seconds):
    """From (frames, 19, 3) poses of an upright person."""
    places = np.linspace(0, 31, len(poses))
    poses = blurred(poses, places, 0.5 * max(1, places[1]))
    sums = [sum(norm(p[JOINTS.index(a)] - p[JOINTS.index(b)]) for (a, b), n in BONES.items() if n) for p in poses]
    poses = poses * sum(BONES.values()) / sorted(sums)[16]
    at = {name: poses[:, number] for number, name in enumerate(JOINTS)}

    axes = at["neck"] - (at["l-ankle"] + at["r-ankle"]) / 2
    up = unit(sum(axis * np.exp(20 * norm(axis) / norm(axes, axis=1).max()) for axis in axes))
    across = at["r-shoulder"] - at["l-shoulder"] + at["r-hip"] - at["l-hip"]
    right = [unit(each - (each @ up) * up) for each in blurred(across, np.arange(32), 2)]
    forward = np.cross(right, up)
    ahead = sum(
        2 * at[f"{s}-knee"] - at[f"{s}-hip"] - at[f"{s}-ankle"] + at[f"{s}-wrist"] - at[f"{s}-elbow"] for s in "lr"
    )
    forward *= np.sign((ahead * forward).sum())

    def own(vectors):
        return np.array([[v @ r, v @ up, v @ f] for v, r, f in zip(vectors, right, forward, strict=True)])

    def root(rates):
        return np.sign(rates) * np.abs(rates) ** 0.5

    distances = np.column_stack([norm(at[a] - at[b], axis=1) for a, b in combinations(JOINTS, 2)])
    bones = [np.array([unit(each) for each in own(at[b] - at[a])]) for a, b in BONES]
    sides = [(own(at[f"l-{j}"] - at["pelvis"]) * [-1, 1, 1], own(at[f"r-{j}"] - at["pelvis"])) for j in SIDE]
    heights, velocities = poses @ up - (poses @ up).mean(axis=0), np.gradient(poses, axis=0)
    path = [
        own(velocities[:, 2]),
        heights[:, 2],
        norm(np.cross(at["pelvis"] - at["pelvis"][0], up), axis=1),
        np.maximum((at["pelvis"] - at["l-ankle"]) @ up, (at["pelvis"] - at["r-ankle"]) @ up),
        np.log(1 + norm(velocities, axis=2).mean(axis=1) * 32 / seconds),
    ]
    return {
        "distances": distances,
        "approaches": root(np.gradient(distances, axis=0)),
        "angles": np.column_stack([(a * b).sum(axis=1) for a, b in combinations(bones, 2)]),
        "bones": np.hstack(bones),
        "sides": np.hstack([(a + b) / 2 for a, b in sides] + [abs(a - b) for a, b in sides]),
        "heights": heights,
        "rises": root(velocities @ up),
        "speeds": root(norm(velocities, axis=2)),
        "path": np.column_stack(path),
    }
