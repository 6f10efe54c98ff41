"""The actions, as key poses of a right-handed actor. Angles are in degrees.

arm   lift from hanging, direction of the lift (0 forward, 90 sideways), inward twist, elbow bend
leg   hip flexion, knee bend, toe lift
trunk forward bend, twist to the left, lean to the right
head  nod, turn to the left
root  turn to the left, advance in leg lengths
"""

Pose = dict[str, tuple[float, ...]]
Script = list[tuple[float, Pose]]  # (share of the take's time, how the pose differs from REST)

REST: Pose = {
    "right_arm": (9, 70, 70, 14),
    "left_arm": (9, 70, 70, 14),
    "right_leg": (2, 4, 0),
    "left_leg": (2, 4, 0),
    "trunk": (1, 0, 0),
    "head": (0, 0),
    "root": (0, 0),
}
SEATED_ACTIONS = ("sit-down", "get-up")


def _arms(*angles: float) -> Pose:
    return {"right_arm": angles, "left_arm": angles}


def _legs(*angles: float) -> Pose:
    return {"right_leg": angles, "left_leg": angles}


def _hold(pose: Pose, start: float, end: float) -> Script:
    return [(0, {}), (start, pose), (end, pose), (1, {})]


def _alternate(first: Pose, second: Pose, poses: int) -> Script:
    middle = [(0.26 + 0.5 * index / (poses - 1), second if index % 2 else first) for index in range(poses)]
    return [(0, {}), *middle, (1, {})]


def _steps(count: int, stride: float, turn: float) -> Script:
    """Each step is a passing pose and a heel strike. `stride` is the swing of the hips."""
    script: Script = []
    for index in range(2 * count + 1):
        lead, trail = ("right", "left") if index // 2 % 2 else ("left", "right")
        pose: Pose = {"root": (turn * index / (2 * count), stride * index / 55), "trunk": (4, 0, 0)}
        if index % 2:
            pose |= {f"{lead}_leg": (stride + 3, 5, stride / 2), f"{trail}_leg": (4 - stride, 14, -stride)}
            pose |= {f"{lead}_arm": (-stride, -20, -10, 12), f"{trail}_arm": (stride, 20, 25, 32)}
        else:
            pose |= {f"{lead}_leg": (20, 55, -20), f"{trail}_leg": (2, 6, 0)} | _arms(2, 0, 5, 20)
        script.append((index / (2 * count), pose))
    return script


_GUARD = _arms(32, 15, 20, 122) | _legs(10, 18, 0) | {"trunk": (6, -18, 0)}
_STRIKE = _GUARD | {"right_arm": (98, 22, 30, 6), "trunk": (14, 32, 0), "head": (-6, -25)}
_CHAMBER: Pose = {"right_leg": (55, 100, -35), "trunk": (-4, 0, -4)} | _arms(30, 60, 50, 55)
_KICK = _CHAMBER | {"right_leg": (80, 8, 50), "left_leg": (6, 14, 0), "trunk": (-16, -10, -8)}
_LOWERING = _legs(58, 72, 0) | _arms(48, 20, 30, 35) | {"trunk": (36, 0, 0), "head": (-15, 0)}
_SEATED = _legs(86, 90, 0) | _arms(18, 25, 40, 52) | {"trunk": (6, 0, 0)}
_STOOP: Pose = _legs(62, 78, 0) | {"trunk": (72, 10, 0), "right_arm": (82, 12, 20, 8), "left_arm": (30, 50, 50, 50)}

ACTIONS: dict[str, Script] = {
    "wave": _alternate({"right_arm": (108, 72, 0, 88)}, {"right_arm": (100, 76, 0, 28)}, 5),
    "punch": [(0, {}), (0.28, _GUARD), (0.46, _STRIKE), (0.52, _STRIKE), (0.72, _GUARD), (1, {})],
    "kick": [(0, {}), (0.15, {"right_leg": (-14, 30, -25)}), (0.36, _CHAMBER), (0.5, _KICK), (0.68, _CHAMBER), (1, {})],
    "sit-down": [(0, {}), (0.08, {}), (0.5, _LOWERING), (0.88, _SEATED), (1, _SEATED)],
    "pick-up": [(0, {}), (0.42, _STOOP), (0.54, _STOOP), (1, {"right_arm": (15, 30, 45, 70)})],
    "scratch-head": _alternate(
        {"right_arm": (122, 55, 18, 122), "head": (12, 0)}, {"right_arm": (130, 58, 16, 104), "head": (14, 6)}, 6
    ),
    "walk": _steps(3, 22, 25),
    "turn-around": _steps(4, 3, 360),
    "check-watch": _hold({"left_arm": (58, 25, 72, 100), "head": (28, 10), "trunk": (5, 0, 0)}, 0.35, 0.68),
    "cross-arms": _hold({"right_arm": (42, 6, 72, 98), "left_arm": (32, 8, 76, 96), "trunk": (-4, 0, 0)}, 0.36, 0.7),
    "get-up": [(0, _SEATED), (0.1, _SEATED), (0.46, _LOWERING), (0.92, {}), (1, {})],
    "point": [
        (0, {}),
        (0.2, {"right_arm": (40, 30, 20, 75)}),
        (0.42, {"right_arm": (100, 32, 10, 4), "head": (0, -25)}),
        (0.7, {"right_arm": (97, 34, 10, 6), "head": (0, -25)}),
        (1, {}),
    ],
}
PASSING = _steps(4, 22, 0)  # a passer-by
