"""The rows of any span of time → one vector."""

from collections.abc import Iterable

import numpy as np

from jsrda.encoding import sketches
from jsrda.encoding.as_given import AsGiven
from jsrda.encoding.average import Average
from jsrda.encoding.bag import BagEncoder
from jsrda.encoding.base import Encoder
from jsrda.encoding.fisher import Fisher
from jsrda.encoding.joining import joined
from jsrda.encoding.llc import LLC
from jsrda.encoding.series import Series
from jsrda.features.columns import TRAJECTORIES

__all__ = [
    "BAG_ENCODERS", "ENCODERS", "LLC", "AsGiven", "Average", "BagEncoder", "Encoder", "Fisher", "Series", "joined",
    "warm_up",
]  # fmt: skip

BAG_ENCODERS: dict[str, type[BagEncoder]] = {"llc": LLC, "fisher": Fisher}  # the choices of a config's `encoder`
ENCODERS: dict[str, type[Encoder]] = {**BAG_ENCODERS, "series": Series, "average": Average}


def warm_up(kinds: Iterable[type[Encoder]]) -> None:
    """Compile these encoders' kernels into the disk cache, so that workers started afterwards only load them."""
    rows = np.zeros((2, TRAJECTORIES.width), np.float32)  # only duplicates reach the kernel that restarts words
    for kind in set(kinds) & set(ENCODERS.values()):
        kind().fit([rows]).encode([rows])
        if kind is LLC:
            sketches.warm_up()
