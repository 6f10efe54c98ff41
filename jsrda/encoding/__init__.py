"""The rows of any span of time → one vector."""

import numpy as np

from jsrda.encoding.as_given import AsGiven
from jsrda.encoding.base import Encoder
from jsrda.encoding.fisher import Fisher
from jsrda.encoding.joining import joined
from jsrda.encoding.llc import LLC
from jsrda.features.columns import TRAJECTORIES

__all__ = ["ENCODERS", "LLC", "AsGiven", "Encoder", "Fisher", "joined", "warm_up"]

ENCODERS: dict[str, type[Encoder]] = {"llc": LLC, "fisher": Fisher}


def warm_up() -> None:
    """Compile every kernel into the disk cache, so that workers started afterwards only load them."""
    rows = np.zeros((2, TRAJECTORIES.width), np.float32)  # only duplicates reach the kernel that restarts words
    for encoder in ENCODERS.values():
        encoder().fit_samples(rows).encode([rows])
