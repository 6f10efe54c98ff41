"""The orders in which trackers and pose estimators list their joints."""

from collections.abc import Sequence
from dataclasses import dataclass

from jsrda.features.skeleton.body import JOINTS

OTHER = "other"  # a joint that is not used
JOINT_NAMES = (*(name for name in JOINTS if name not in ("neck", "pelvis")), OTHER)


@dataclass(frozen=True)
class JointOrder:
    name: str
    joints: tuple[str, ...]  # those of one name are averaged, such as the points of the face
    from_pictures: bool = True  # its third column may be a confidence


def _of(side: str, joints: str) -> list[str]:
    return [f"{side}_{joint}" for joint in joints.split()]


def _left_then_right(joints: str) -> list[str]:
    return [f"{side}_{joint}" for joint in joints.split() for side in ("left", "right")]


_ARM, _LEG = "shoulder elbow wrist", "hip knee ankle"
_KINECT = (
    *[OTHER] * 3, "head", *_of("left", f"{_ARM} hand"), *_of("right", f"{_ARM} hand"),
    *_of("left", f"{_LEG} foot"), *_of("right", f"{_LEG} foot"),
)  # fmt: skip
_OPENPOSE_TOP = ("head", OTHER, *_of("right", _ARM), *_of("left", _ARM))
_RIGHT_LEG_FIRST = (*_of("right", _LEG), *_of("left", _LEG))

# Of two orders with as many joints, the more usual comes first.
_ORDERS = (
    JointOrder("kinect1", _KINECT, from_pictures=False),
    JointOrder("kinect2", (*_KINECT, *[OTHER] * 5), from_pictures=False),
    JointOrder("coco", (*["head"] * 5, *_left_then_right(f"{_ARM} {_LEG}"))),
    JointOrder(
        "mediapipe",
        (
            *["head"] * 11, *_left_then_right(f"{_ARM} hand hand"), OTHER, OTHER,
            *_left_then_right(_LEG), OTHER, OTHER, *_left_then_right("foot"),
        ),
    ),
    JointOrder(
        "h36m", (OTHER, *_RIGHT_LEG_FIRST, OTHER, OTHER, "head", "head", *_of("left", _ARM), *_of("right", _ARM))
    ),
    JointOrder("openpose18", (*_OPENPOSE_TOP, *_RIGHT_LEG_FIRST, *["head"] * 4)),
    JointOrder(
        "openpose25",
        (
            *_OPENPOSE_TOP, OTHER, *_RIGHT_LEG_FIRST, *["head"] * 4,
            *_of("left", "foot foot"), OTHER, *_of("right", "foot foot"), OTHER,
        ),
    ),
)  # fmt: skip
ORDERS = {order.name: order for order in _ORDERS}


def named_order(joints: Sequence[str]) -> JointOrder:
    """From `skeleton.joints`: one order's name, or each joint's."""
    return ORDERS[joints[0]] if len(joints) == 1 else JointOrder("listed", tuple(joints))
