"""Frames or rows that a Python iterator gives: arrays, or pairs of an array and its time in seconds."""

from collections.abc import Iterator
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.video.source import TimedFrame, check_size
from jsrda.video.timing import usual_rate

_TIMED_HEAD = 8  # pairs, from which the rate is told


class GivenArrays:
    """They can be read once. Times start at 0, and go on without a break where the given ones stand or go back."""

    anamorphic = False

    def __init__(self, path: Path, items: Iterator[Any], fps: float) -> None:
        self._path = path
        given = (self._parsed(number, item) for number, item in enumerate(items))
        head = list(islice(given, 1))
        if not head:
            raise InputError(f"{path}: the iterator gave none")
        head += islice(given, 0 if head[0][1] is None else _TIMED_HEAD - 1)
        rate = usual_rate(seconds for _, seconds in head)
        if rate and not 0.2 <= rate <= 1000:  # so milliseconds are not taken for seconds
            raise InputError(f"{path}: their times give {rate:.3g} frames a second; give them in seconds")
        self.fps, self.states_rate = round(rate, 3) if rate else float(fps), rate is not None
        self._given = chain(iter(head), given)

    def arrays(self) -> Iterator[TimedFrame]:
        time, origin = -1 / self.fps, None
        for number, (array, seconds) in enumerate(self._given):
            if seconds is None:
                time = time + 1 / self.fps if self.states_rate else number / self.fps
            elif origin is None or seconds - origin <= time:
                time += 1 / self.fps
                origin = seconds - time
            else:
                time = seconds - origin
            yield TimedFrame(array, round(time, 9), 1 / self.fps)

    def pictures(self, start: int = 0, end: int | None = None) -> Iterator[TimedFrame]:
        """As in a video, later frames are resized to match the first."""
        first = None
        for number, frame in enumerate(self.arrays()):
            picture = self._picture(number, frame.pixels)
            first = picture if first is None else first
            if picture.dtype != first.dtype:
                raise InputError(f"{self._path}: frame {number} is {picture.dtype}, but the first is {first.dtype}")
            if picture.shape[:2] != first.shape[:2]:
                picture = cv2.resize(picture.astype(np.float32), first.shape[1::-1]).astype(first.dtype)
            yield frame._replace(pixels=picture)

    def _parsed(self, number: int, item: Any) -> tuple[np.ndarray, float | None]:
        array, seconds = item if _is_timed(item) else (item, None)
        # It is copied, since a camera may fill the same array again.
        if not hasattr(array, "shape") or (array := np.array(array)).dtype.kind not in "buif":
            kind = type(item).__name__
            raise InputError(f"{self._path}: item {number} is {kind}, not an array of numbers or (array, seconds)")
        if seconds is not None and not np.isfinite(seconds):
            raise InputError(f"{self._path}: the time of frame {number} is {seconds}")
        return array, None if seconds is None else float(seconds)

    def _picture(self, number: int, array: np.ndarray) -> np.ndarray:
        if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))):
            forms = "(height, width) or (height, width, BGR)"
            raise InputError(f"{self._path}: frame {number} has the shape {array.shape}, not {forms}")
        check_size(self._path, array.shape[1], array.shape[0])
        if array.ndim == 3:
            array = array[..., 0] if array.shape[2] == 1 else array[..., :3]
        return np.ascontiguousarray(array)


def _is_timed(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], Real)
