"""A long file's measurements, on disk while they are in use."""

import tempfile
import weakref
from collections.abc import Iterable
from itertools import chain
from math import prod

import numpy as np

HELD_BYTES = 8 << 20


class SpooledFrames:
    """Like an array whose first axis is time, but only slices of it are read."""

    def __init__(self, blocks: Iterable[np.ndarray]) -> None:
        self._file, self._count = tempfile.TemporaryFile(), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            try:
                self._file.write(np.ascontiguousarray(block).data)
            except OSError as error:  # the file has no name, and the user must know which disk is full
                raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from None
            self._count, self._shape, self._dtype = self._count + len(block), block.shape[1:], block.dtype
        self._frame_bytes = prod(self._shape) * self._dtype.itemsize

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, frames: slice) -> np.ndarray:
        wanted = range(self._count)[frames]
        values = np.empty((len(wanted), *self._shape), self._dtype)
        self._file.seek(wanted.start * self._frame_bytes)
        self._file.readinto(values.data)
        return values


def joined(blocks: Iterable[np.ndarray]) -> np.ndarray | SpooledFrames:
    """One array, unless that would be large."""
    blocks, held, size = iter(blocks), list[np.ndarray](), 0
    for block in blocks:
        held.append(block)
        if (size := size + block.nbytes) > HELD_BYTES:
            return SpooledFrames(chain(held, blocks))
    return held[0] if len(held) == 1 else np.concatenate(held)
