"""A method's scores → a probability for each class, and whether a clip is like none of them."""

from dataclasses import dataclass

import numpy as np

from jsrda.methods import Method
from jsrda.store.registry import storable


@storable("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    def judge(self, method: Method, vector: np.ndarray) -> tuple[np.ndarray, bool]:
        """For one clip's vector, (1, width): each class's probability, and whether it is unlike them all."""
        raise NotImplementedError
