"""The place where footage meets the network, and the only way to torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from jsrda.features.network.architecture import Architecture
from jsrda.features.network.footage import Sample, Sampling
from jsrda.features.network.weights import Weights
from jsrda.parallel.scheduler import processes

if TYPE_CHECKING:
    from jsrda.features.network.tower import Tower


@dataclass(frozen=True)
class Viewer:
    """A small handle on a network, which a job can carry to another process."""

    weights: Weights
    architecture: Architecture
    colour: bool
    square: bool = False

    @property
    def sampling(self) -> Sampling:
        """A wide frame does without a seventh of the rows of patches, which saves as much time."""
        side, patch = self.architecture.image_size, self.architecture.patch_size
        lower_side = None if self.square else side - side // patch // 7 * patch
        return Sampling(self.architecture.num_frames, side, self.colour, lower_side)

    def rows(self, sample: Sample) -> np.ndarray:
        """(frames, 1 + width): each frame's time, then its description. Half precision is finer than bfloat16."""
        return np.column_stack([sample.times, self._tower().describe(sample.pixels)]).astype(np.float16)

    def warm_up(self) -> None:
        """Load it once for all workers, if they are forked. Others could not share it."""
        if processes().get_start_method() == "fork":
            self._tower()

    def _tower(self) -> "Tower":
        """A process holds one network at a time."""
        from jsrda.features.network.tower import Tower

        key = self.weights, device()
        if key not in _loaded:
            _loaded.clear()
            _loaded[key] = Tower(self.architecture, self.weights.tensors(), key[1])
        return _loaded[key]


_loaded: dict[tuple[Weights, str], "Tower"] = {}


def device() -> str:
    from jsrda.features.network.hardware import best_device

    return best_device()
