"""The CSV log of a thermal array as footage: a row per frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jsrda.video.blocks import one_by_one
from jsrda.video.log_layout import Layout, read_layout
from jsrda.video.log_rows import fault_message, read_rows, temperatures
from jsrda.video.log_timing import LogTiming
from jsrda.video.source import Damaged, PictureBlock, TimedFrame, check_range


class SensorLog:
    """Only the rows of the wanted range have their temperatures parsed. Broken rows are counted, but left out."""

    anamorphic = False

    def __init__(self, path: Path, fps: float) -> None:
        self._path = path
        self._open(*read_layout(path), fps)

    def _open(self, layout: Layout, first_rows: list[str], fps: float) -> None:
        self._layout, self._timing = layout, None
        if clock := self._layout.clock:
            stamps = clock.seconds(first_rows)
            stamps = stamps[np.isfinite(stamps)]
            self._timing = LogTiming(self._path, clock, stamps) if len(stamps) > 1 else None
        self.fps = self._timing.fps if self._timing else float(fps)
        self.states_rate = self._timing is not None

    def spans(self, start: int, end: int | None) -> Iterator[tuple[float, float]]:
        for rows in self._rows(start, end):
            yield from zip(rows["time"].tolist(), rows["duration"].tolist(), strict=True)

    def pictures(self, start: int, end: int | None) -> Iterator[TimedFrame]:
        return one_by_one(self.blocks(start, end))

    def blocks(self, start: int, end: int | None) -> Iterator[PictureBlock]:
        for rows in self._rows(start, end):
            pixels = temperatures(rows, self._layout)
            whole = rows["fault"] == ""
            if whole.any():
                yield PictureBlock(pixels[whole], rows["time"][whole], rows["duration"][whole])

    def _read_rows(self) -> Iterator[np.ndarray]:
        return read_rows(self._path, self._layout)

    def _rows(self, start: int, end: int | None) -> Iterator[np.ndarray]:
        """The timed rows of a range, then Damaged for the first fault, which the caller may have added."""
        blocks = self._read_rows()
        count, damage = 0, None
        try:
            for block in self._timing.timed(blocks) if self._timing else blocks:
                if not self._timing:
                    block["time"], block["duration"] = (count + np.arange(len(block))) / self.fps, 1 / self.fps
                rows = block[max(0, start - count) : None if end is None else end + 1 - count]
                if len(rows):
                    yield rows
                if not damage and len(faults := np.flatnonzero(rows["fault"] != "")):
                    damage = fault_message(self._path, rows[faults[0]]), max(start, count) + faults[0]
                count += len(block)
                if end is not None and count > end:
                    break
        except Damaged as error:
            damage = damage or (str(error), count)
        else:
            check_range(self._path, start, end, count)
        if damage:
            raise Damaged(f"{damage[0]}; the damage starts at frame {damage[1]}")
