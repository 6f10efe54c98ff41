"""The scale and the picture in which a model's own camera would have shown a tracked person."""

from collections.abc import Sequence

import numpy as np

from jsrda.features.person import Person
from jsrda.features.trajectories.standard import Standard
from jsrda.trajectories import TrajectorySettings

_ONE_SCALE = 1.6  # people whose sizes lie within this factor are tracked together
_BODY_OVER_MOVER = 1.15  # in the usual action, not quite all of a person moves
_NEAR_ENOUGH = 1.3  # a person's size may miss the usual one by this factor
_HEADROOM = 1.1  # a person-sized clip's height, over the person's
_SIDES = 48, 1080  # the least and the most to track at
_LEAST_SIZE = 16  # pixels; enlarging the picture further for a smaller box shows nothing more
_OBLONG = 4 / 3


def scale_groups(people: Sequence[Person]) -> list[list[Person]]:
    groups: list[list[Person]] = []
    for person in sorted(people, key=lambda person: -person.size):
        if not groups or person.size * _ONE_SCALE < groups[-1][0].size:
            groups.append([])
        groups[-1].append(person)
    return groups


def zoom_for(size: float, side: int, standard: Standard | None) -> float:
    """The standard's pixels for each of the footage's own, for a person of this size in frames of this short side."""
    if not standard:
        return 1.0
    if not standard.typical_mover:
        return standard.side / side
    # As without tracks, a camera like the standard's is rescaled only for people who are unusually small.
    if side == standard.side and size / side >= standard.usual_movers[0]:
        return 1.0
    exact = _BODY_OVER_MOVER * standard.typical_mover * standard.side / max(size, _LEAST_SIZE)
    # A box tells a size only roughly, so the same pixels or the same view are preferred where they fit.
    plain = min((1.0, standard.side / side), key=lambda zoom: abs(np.log(zoom / exact)))
    return plain if 1 / _NEAR_ENOUGH <= plain / exact <= _NEAR_ENOUGH else exact


def settings_for(zoom: float, side: int, standard: Standard | None, settings: TrajectorySettings) -> TrajectorySettings:
    if not standard:
        return settings
    same_view = settings.tracked_side(standard.side)
    tracked = round(
        np.clip(side * zoom * same_view / standard.side, min(_SIDES[0], same_view), max(_SIDES[1], same_view))
    )
    return settings.model_copy(update={"min_side": tracked, "max_side": tracked})


def frames_about(person: Person, picture: np.ndarray, side: float, fps: float) -> np.ndarray:
    """For each of the person's frames, (left, top, width, height) of what positions are measured in.

    `picture` is the footage's (width, height), and `side` the standard's short side in its pixels. The frame is as
    high as the standard's, or as a clip that is cut around the person, and stays inside the picture.
    """
    from scipy.ndimage import uniform_filter1d

    if person.size <= picture.min() <= _HEADROOM * side:  # the picture is such a frame
        return np.tile([0, 0, *picture], (len(person.frames), 1))
    heights = np.maximum(_HEADROOM * person.sizes, side)
    extents = np.minimum(np.column_stack([heights * np.where(heights > side, 1 / _OBLONG, _OBLONG), heights]), picture)
    # The feet stay where they are when somebody sits down.
    centres = np.column_stack([person.boxes[:, ::2].mean(axis=1), person.boxes[:, 3] - person.sizes / 2])
    centres = uniform_filter1d(centres, 2 * round(fps / 2) + 1, axis=0, mode="nearest")
    return np.hstack([np.clip(centres - extents / 2, 0, picture - extents), extents])
