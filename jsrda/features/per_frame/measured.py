"""A whole file as a source has measured it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from jsrda.errors import InputError
from jsrda.features.per_frame.spooled import SpooledFrames
from jsrda.video.source import DEFAULT_FPS


@dataclass(frozen=True)
class Measured:
    values: np.ndarray | SpooledFrames  # (frames, ...)
    times: np.ndarray  # (frames + 1,) seconds: each frame's start, then the last one's end
    form: Any = None  # a number or text that all files of a dataset must share, such as their number of columns
    damage: str | None = None  # of footage, part of which is lost

    def along(self, footage_times: np.ndarray, file: Path, footage: Path) -> Self:
        """On the clock of the footage that the file belongs to, so that a range means the same in both."""
        if len(footage_times) != len(self.times):
            counts = f"it has {len(self.values):,} and {footage.name} has {len(footage_times) - 1:,}"
            raise InputError(f"{file}: ranges and windows need a row for each frame, but {counts}")
        return replace(self, times=footage_times)


def in_half_precision(rows: np.ndarray) -> np.ndarray:
    return np.clip(rows, np.finfo(np.float16).min, np.finfo(np.float16).max).astype(np.float16)


def steady_times(frames: int, fps: float | None) -> np.ndarray:
    """For a file without a clock."""
    return np.arange(frames + 1) / (fps or DEFAULT_FPS)
