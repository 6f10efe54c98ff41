"""The `skeleton` section of the config."""

from typing import Annotated, Literal

from annotated_types import MinLen
from pydantic import field_validator

from jsrda.features.skeleton.orders import JOINT_NAMES, ORDERS
from jsrda.settings import Settings, unknown

_NEEDED = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")


class SkeletonSettings(Settings):
    """What is None is worked out from the files."""

    joints: Annotated[tuple[str, ...], MinLen(1)] | None = None  # an order's name, or the name of each joint
    third: Literal["depth", "confidence"] | None = None  # what the third of three columns holds
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None = None
    reorder: bool = True  # mend Northwestern-UCLA's files that start in the middle of their action

    @field_validator("joints")
    @classmethod
    def _known_joints(cls, given: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if given is None:
            return None
        names = tuple(name.lower() for name in given)
        what, known = ("joint order", tuple(ORDERS)) if len(names) == 1 else ("joint", JOINT_NAMES)
        for name in names:
            if name not in known:
                raise ValueError(
                    unknown(what, name, known) + ("" if len(names) == 1 else " (write `other` to skip one)")
                )
        if len(names) > 1 and not set(_NEEDED) <= set(names):
            raise ValueError(f"a list of joints must include {', '.join(_NEEDED)}")
        return names
