"""Trajectories to one vector per clip."""

import numpy as np

from jsrda.encoding.base import Encoder
from jsrda.encoding.fisher import Fisher
from jsrda.encoding.llc import LLC
from jsrda.trajectories.columns import COLUMNS

__all__ = ["ENCODERS", "LLC", "Encoder", "Fisher", "warm_up"]

ENCODERS: dict[str, type[Encoder]] = {"llc": LLC, "fisher": Fisher}


def warm_up() -> None:
    """Compile every kernel into the disk cache, so that workers started afterwards only load them."""
    rows = np.zeros((2, COLUMNS), np.float32)  # duplicates, because only they reach the kernel that restarts words
    for encoder in ENCODERS.values():
        encoder().fit_samples(rows).encode([rows])
