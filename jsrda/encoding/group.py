"""Encoding a clip with several encoders, which share what they can of the work."""

from collections.abc import Iterable, Sequence

import numpy as np

from jsrda.encoding.bag import BagEncoder, pooled
from jsrda.encoding.base import Encoder
from jsrda.encoding.clips import chunks
from jsrda.features.columns import Columns


class EncoderGroup:
    """Fitted encoders of one source. Each gives the vector that it would give alone."""

    def __init__(self, encoders: Sequence[Encoder], columns: Columns) -> None:
        self._encoders, self._columns = encoders, columns
        self._bags = [encoder for encoder in encoders if isinstance(encoder, BagEncoder)]
        for number, encoder in enumerate(self._bags):
            encoder.join(self._bags[:number])

    def encode(self, blocks: Iterable[np.ndarray]) -> list[np.ndarray]:
        if len(self._bags) == len(self._encoders):
            return [vector.astype(np.float32) for vector in pooled(self._bags, chunks(blocks, self._columns))]
        held = list(blocks)  # encoders of ordered rows hold a whole clip anyway
        return [encoder.encode(held) for encoder in self._encoders]
