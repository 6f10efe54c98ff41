"""From key poses to joint angles over time, in an actor's own manner."""

import numpy as np

from jsrda.studio.actions import REST, Script

Angles = dict[str, np.ndarray]  # the joints of REST, each (frames, its angles)


def perform(
    script: Script, frames: int, left_handed: bool, habit: np.random.Generator, chance: np.random.Generator
) -> Angles:
    """`habit` draws what is the same each time this actor does this action; `chance` draws what is not."""

    def vary(spread: float, count: int = 1) -> np.ndarray:
        return spread * (habit.uniform(-1, 1, count) + 0.5 * chance.uniform(-1, 1, count))

    clock = np.linspace(0, 1, frames)
    # The sine terms sum to a slope under 1, so time never runs backwards.
    time = clock + vary(0.1) * np.sin(np.pi * clock) + vary(0.04) * np.sin(2 * np.pi * clock)
    times = np.array([moment for moment, _ in script])
    leg_vigour = 1 + vary(0.06)  # shared, so that both feet stay on the floor
    angles = {}
    for joint, rest in REST.items():
        keys = np.array([pose.get(joint, rest) for _, pose in script], float) - rest
        if joint.endswith("leg") or joint == "root":
            angles[joint] = rest + leg_vigour * _interpolate(times, keys, time)
            continue
        count, reach = len(rest), 7 if joint.endswith("arm") else 3
        lagged = np.clip(time + vary(0.025), 0, 1)
        sway = np.sin(clock[:, None] * chance.uniform(3, 9, count) + chance.uniform(0, 2 * np.pi, count))
        posture = vary(reach / 2, count) + sway * chance.uniform(0, reach / 1.5, count)
        angles[joint] = rest + posture + (1 + vary(0.12, count)) * _interpolate(times, keys, lagged)
    return _mirror(angles) if left_handed else angles


def _interpolate(times: np.ndarray, keys: np.ndarray, at: np.ndarray) -> np.ndarray:
    """A monotone cubic through keys (k, angles): it eases into turning points and never overshoots a pose."""
    spans = np.diff(times)[:, None]
    secants = np.diff(keys, axis=0) / spans
    before, after = np.vstack([secants[:1], secants]), np.vstack([secants, secants[-1:]])
    slopes = np.divide(2 * before * after, before + after, out=np.zeros_like(keys), where=before * after > 0)
    index = np.clip(np.searchsorted(times, at) - 1, 0, len(times) - 2)
    share = (at - times[index])[:, None] / spans[index]
    tangents = (1 - share) * slopes[index] - share * slopes[index + 1]
    eased = share**2 * (3 - 2 * share)
    return keys[index] + eased * (keys[index + 1] - keys[index]) + share * (1 - share) * spans[index] * tangents


def _mirror(angles: Angles) -> Angles:
    sides = ("left", "right"), ("right", "left")
    limbs = {f"{new}_{limb}": angles[f"{old}_{limb}"] for new, old in sides for limb in ("arm", "leg")}
    signs = {"trunk": [1, -1, -1], "head": [1, -1], "root": [-1, 1]}
    return limbs | {joint: angles[joint] * np.array(sign) for joint, sign in signs.items()}
