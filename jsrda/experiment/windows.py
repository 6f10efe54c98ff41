"""Cutting a long recording's trajectories into overlapping windows, as they arrive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jsrda.errors import InputError
from jsrda.experiment.extraction import Extraction
from jsrda.trajectories import set_relative_time
from jsrda.trajectories.columns import COLUMNS, FRAME
from jsrda.video import Video

TRAJECTORY_FRAMES = 16


@dataclass(frozen=True)
class Window:
    """Each span is a number of frames, or of seconds as in `2.5s`."""

    length: str
    step: str | None  # None: half the length

    @classmethod
    def parse(cls, length: int | str | None, step: int | str | None) -> "Window | None":
        if length is None:
            if step is not None:
                raise InputError("a step needs a window")
            return None
        window = cls(str(length).strip().lower(), None if step is None else str(step).strip().lower())
        for span in (window.length, window.step or "1"):
            if not re.fullmatch(r"[0-9]{1,9}|[0-9]{0,9}\.?[0-9]{1,9} ?s", span) or not float(span.rstrip("s")):
                raise InputError(f"window or step '{span}': give frames, as in 50, or seconds, as in 2s")
        if window.length.isdigit():
            window.in_frames(fps=1)
        return window

    def in_frames(self, fps: float) -> tuple[int, int]:
        def frames(span: str) -> int:
            return max(1, round(float(span[:-1]) * fps)) if span.endswith("s") else int(span)

        length = frames(self.length)
        if length < TRAJECTORY_FRAMES:
            needs = f"a trajectory needs {TRAJECTORY_FRAMES}; for seconds, write 2s"
            raise InputError(f"a window of {self.length} is {length} frames, and {needs}")
        return length, frames(self.step) if self.step else length // 2


def windows(extraction: Extraction, video: Video, window: Window) -> Iterator[tuple[int, int, np.ndarray]]:
    """First frame, last frame, and the trajectories wholly between them. The last window ends with the clip."""
    length, step = window.in_frames(video.fps)
    held = np.empty((0, COLUMNS), np.float32)
    start, covered = 0, -1

    def cut(first: int, last: int) -> tuple[int, int, np.ndarray]:
        rows = held[(held[:, FRAME] >= first + TRAJECTORY_FRAMES - 1) & (held[:, FRAME] <= last)]
        set_relative_time(rows, last - first + 1, first)
        return first, last, rows

    for block in extraction.blocks(video):
        held = np.concatenate([held, block])
        newest = block[-1, FRAME]
        while (last := start + length - 1) < newest:
            yield cut(start, last)
            start, covered = start + step, last
        held = held[held[:, FRAME] > newest - length]
    final = video.frame_count - 1
    while (last := start + length - 1) <= final:
        yield cut(start, last)
        start, covered = start + step, last
    if covered < final:
        yield cut(max(0, final - length + 1), final)
