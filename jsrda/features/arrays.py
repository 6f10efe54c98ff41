"""The source `arrays`: users' own features, in a .npy file for each clip."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.features.columns import Columns, columns_of
from jsrda.features.per_frame.array_source import ArraySource, Mapped, pieces, whole_array
from jsrda.features.per_frame.measured import Measured, steady_times
from jsrda.features.per_frame.spooled import joined
from jsrda.store.registry import storable

MANY_LENGTHS = 3  # an axis with so many is time; one with two may be two extractors' widths
WIDEST_SERIES = 4096  # of wider rows, `series` would see few columns, and hold gigabytes while it learns
LARGEST = 1e18  # its square must fit single precision


@storable("arrays")
@dataclass
class Arrays(ArraySource):
    """Its form is the number of values in a row."""

    name = "arrays"
    revision = 1

    @property
    def time_axis(self) -> int | None:
        """None: each file is one vector."""
        return self.surveyed.get("time_axis", 0)

    @property
    def encoders(self) -> tuple[str, ...]:
        if self.time_axis is None:
            return ()
        return ("average",) if (self.form or 0) > WIDEST_SERIES else ("series", "average")

    @property
    def columns(self) -> Columns:
        return columns_of(self.name, self.form or 0)

    def survey(self, files: Sequence[Path]) -> dict[str, Any]:
        shapes = []
        for file in files:
            with suppress(InputError):
                shapes.append(whole_array(file).shape)
        return {"time_axis": time_axis_of(shapes)}

    def measure(self, file: Path, fps: float | None) -> Measured:
        return self._measured(file, partial(self._frames_in, file), fps)

    def _frames_in(self, file: Path) -> np.ndarray:
        array = whole_array(file)
        if self.time_axis is None and array.size != max(array.shape):
            raise InputError(f"{file}: its shape is {array.shape}, but the dataset has one vector for each clip")
        if self.time_axis is None or array.ndim <= max(1, self.time_axis):
            return array[None]
        return np.moveaxis(array, self.time_axis, 0)

    def check_frame(self, name: Path, number: int, frame: np.ndarray) -> None:
        if self.time_axis is None:
            raise InputError(f"{name}: this model was fitted on one vector for each clip, so give it .npy files")
        if not (np.abs(frame.astype(float)) < LARGEST).all():
            raise InputError(f"{name}: frame {number} has NaN, infinite or too large values; fill or remove them")

    def measure_frames(self, name: Path, frames: np.ndarray, fps: float | None) -> Measured:
        return self._measured(name, lambda: frames, fps)

    def _measured(self, name: Path, mapped: Mapped, fps: float | None) -> Measured:
        is_sound = []

        def blocks() -> Iterator[np.ndarray]:
            for frames in pieces(mapped):
                # Small types keep the cache small.
                kind = frames.dtype.newbyteorder("=") if frames.itemsize < 4 else np.float32
                with np.errstate(over="ignore"):
                    block = np.array(frames, kind, order="C").reshape(len(frames), -1)
                is_sound.append(np.abs(block).max(axis=1).astype(float) < LARGEST)
                yield block

        values = joined(blocks())
        if (bad := np.flatnonzero(~np.concatenate(is_sound))).size:
            where = f" in {len(bad):,} of its frames, from frame {bad[0]}" if len(values) > 1 else ""
            raise InputError(f"{name}: it has NaN, infinite or too large values{where}; fill or remove them")
        return Measured(values, steady_times(len(values), fps), values[:1].shape[1])

    def rows(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        return values.astype(np.float32, copy=False)

    def describe(self, form: Any) -> str:
        return f"{form:,} values in each {'vector' if self.time_axis is None else 'frame'}"

    def check_window(self, frames: int | None, text: str) -> None:
        if self.time_axis is None:
            raise InputError("this model was fitted on one vector for each clip, which has no time, and so no windows")


def time_axis_of(shapes: Sequence[tuple[int, ...]]) -> int | None:
    """The axis whose length differs between files, or else the first that is longer than 1. None for vectors."""
    if not shapes:
        return 0
    usual_axes = Counter(map(len, shapes)).most_common(1)[0][0]
    lengths = [set(along) for along in zip(*(shape for shape in shapes if len(shape) == usual_axes), strict=True)]
    long = [axis for axis, found in enumerate(lengths) if found != {1}]
    varying = [axis for axis in long if len(lengths[axis]) >= MANY_LENGTHS]
    if len(long) < 2:
        return 0 if varying == [0] and usual_axes > 1 else None  # (frames, 1) is one signal
    return varying[0] if varying and len(lengths[long[0]]) == 1 else long[0]
