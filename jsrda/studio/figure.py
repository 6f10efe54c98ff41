"""A jointed figure made of rounded cones. Lengths are in metres; x is to its right, y ahead and z up."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from jsrda.studio.motion import Angles
from jsrda.studio.wardrobe import Material

_DOWN = np.diag([-1.0, 1.0, -1.0])  # turns a part's z axis downwards
_AHEAD = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # and forwards


@dataclass(frozen=True)
class Part:
    """A cone along its own z axis with a ball at each end, as it moves through a take."""

    origin: np.ndarray  # (frames, 3)
    axes: np.ndarray  # (frames, 3, 3): its axes as columns, scaled to flatten it
    shape: tuple[float, float, float]  # length, radius at the origin, radius at the far end
    material: int


@dataclass(frozen=True)
class Build:
    stature: float  # relative to 1.75 m
    girth: float
    shoulders: float
    long_sleeves: bool
    left_handed: bool

    @classmethod
    def draw(cls, random: np.random.Generator) -> Self:
        stature, girth, shoulders = random.uniform([0.88, 0.88, 0.92], [1.08, 1.25, 1.1])
        return cls(stature, girth, shoulders, random.random() < 0.6, random.random() < 0.15)


def rotation(axis: str, degrees: np.ndarray) -> np.ndarray:
    """Right-handed rotations (n, 3, 3) about x, y or z."""
    fixed = "xyz".index(axis)
    first, second = (fixed + 1) % 3, (fixed + 2) % 3
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrices = np.zeros((len(degrees), 3, 3))
    matrices[:, fixed, fixed] = 1
    matrices[:, first, first] = matrices[:, second, second] = cosine
    matrices[:, second, first], matrices[:, first, second] = sine, -sine
    return matrices


def pose_figure(build: Build, angles: Angles, place: np.ndarray, heading: float) -> list[Part]:
    """The parts of a figure whose path is centred on the floor position `place` (x, y). The first is the pelvis."""
    legs = {side: _leg(build, angles[f"{name}_leg"], side) for name, side in (("right", 1), ("left", -1))}
    parts = [*_upper_body(build, angles), *legs[1], *legs[-1]]
    turn, advance = angles["root"].T
    facing = rotation("z", heading + turn) * build.stature
    if advance.any():
        path = np.cumsum(facing[:, :, 1] * 0.85 * np.diff(advance, prepend=0)[:, None], axis=0)
    else:  # the supporting foot stays where it is
        path = -_apply(facing, legs[1 if build.left_handed else -1][-1].origin * [0, 1, 0])
    path[:, :2] += place - path[:, :2].mean(axis=0)
    heels = [leg[-1].origin[:, 2] for leg in legs.values()]
    toes = [leg[-1].origin[:, 2] + leg[-1].axes[:, 2, 2] * leg[-1].shape[0] for leg in legs.values()]
    path[:, 2] = build.stature * (0.04 - np.min(heels + toes, axis=0))
    return [Part(path + _apply(facing, part.origin), facing @ part.axes, part.shape, part.material) for part in parts]


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def _leg(build: Build, angles: np.ndarray, side: int) -> list[Part]:
    flexion, knee_bend, toe_lift = angles.T
    splay = rotation("y", np.full(len(angles), -2.5 * side))
    thigh, shin = splay @ rotation("x", flexion), splay @ rotation("x", flexion - knee_bend)
    foot = rotation("z", np.full(len(angles), -8.0 * side)) @ rotation("x", toe_lift)
    hip = np.tile([0.082 * side * build.girth, 0, 0], (len(angles), 1))
    knee = hip - 0.43 * thigh[:, :, 2]
    heel = knee - 0.41 * shin[:, :, 2] + foot @ [0, -0.02, -0.04]
    return [
        Part(hip, thigh @ _DOWN, (0.43, 0.088 * build.girth, 0.062 * build.girth), Material.TROUSERS),
        Part(knee, shin @ _DOWN, (0.39, 0.062 * build.girth, 0.044), Material.TROUSERS),
        Part(heel, foot @ _AHEAD, (0.17, 0.046, 0.038), Material.SHOES),
    ]


def _upper_body(build: Build, angles: Angles) -> list[Part]:
    bend, twist, lean = angles["trunk"].T
    pelvis = rotation("x", -0.6 * bend) @ rotation("z", 0.3 * twist)
    chest = rotation("x", -bend) @ rotation("y", lean) @ rotation("z", twist)
    head = chest @ rotation("z", angles["head"][:, 1]) @ rotation("x", -angles["head"][:, 0])
    waist = 0.13 * pelvis[:, :, 2]
    collar = waist + 0.39 * chest[:, :, 2]
    span = 0.175 * build.shoulders * build.girth**0.5
    trunk_axes = chest * [1.4 * build.girth**0.5, 0.98 * build.girth, 1]
    yoke_axes = chest @ rotation("y", np.full(len(bend), 90.0))
    parts = [
        Part(0 * waist, pelvis * [1.5 * build.girth, build.girth, 0.8], (0.1, 0.108, 0.098), Material.TROUSERS),
        Part(waist, trunk_axes, (0.27, 0.11 * build.girth**0.5, 0.118 * build.shoulders), Material.SHIRT),
        Part(collar + chest @ [-span, 0, -0.04], yoke_axes, (2 * span, 0.056, 0.056), Material.SLEEVE),
        Part(collar, chest, (0.1, 0.05, 0.045), Material.SKIN),
        Part(collar + head @ [0, 0.02, 0.14], head * [0.92, 1.08, 1], (0.065, 0.074, 0.092), Material.HEAD),
        Part(collar + head @ [0, 0.108, 0.15], head, (0.025, 0.015, 0.008), Material.SKIN),
    ]
    for name, side in (("right", 1), ("left", -1)):
        lift, direction, roll, elbow_bend = angles[f"{name}_arm"].T
        upper = chest @ rotation("z", -side * direction) @ rotation("x", lift) @ rotation("z", side * roll)
        lower = upper @ rotation("x", np.maximum(elbow_bend, 0))
        shoulder = collar + chest @ [side * (span + 0.01), 0, -0.045]
        elbow = shoulder - 0.29 * upper[:, :, 2]
        sleeve = Material.SLEEVE if build.long_sleeves else Material.SKIN
        parts += [
            Part(shoulder, upper @ _DOWN, (0.29, 0.055, 0.044 * build.girth), Material.SLEEVE),
            Part(elbow, lower @ _DOWN, (0.23, 0.042 * build.girth, 0.032), sleeve),
            Part(elbow - 0.28 * lower[:, :, 2], lower @ _DOWN * [0.65, 1.1, 1], (0.08, 0.038, 0.034), Material.SKIN),
        ]
    return parts
