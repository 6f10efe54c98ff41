"""The source `heat`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jsrda.features.base import Recording
from jsrda.features.columns import Columns
from jsrda.features.feed import Feed
from jsrda.features.heat.blob import measure_blobs
from jsrda.features.heat.rows import COLUMNS, rows_of
from jsrda.features.heat.warmth import live_warmth_of, warmth_of
from jsrda.features.per_frame.following import FollowedRecording
from jsrda.features.per_frame.measured import Measured, in_half_precision
from jsrda.features.per_frame.source import FrameSource
from jsrda.features.per_frame.spooled import joined
from jsrda.store.registry import storable
from jsrda.video import Damaged, TimedFrame, frame_times, open_video
from jsrda.video.blocks import one_by_one

_MENDED_AT_ONCE = 4096  # frames


@storable("heat")
@dataclass
class Heat(FrameSource):
    name, revision = "heat", 1
    reads_footage = True

    @property
    def columns(self) -> Columns:
        return COLUMNS

    def measure(self, file: Path, fps: float | None) -> Measured:
        video, times, before = open_video(file, fps=fps), list[np.ndarray](), None
        end, damage = 0.0, None

        def measures() -> Iterator[np.ndarray]:
            nonlocal before, end, damage
            try:
                for frames, starts, durations in warmth_of(video):
                    yield measure_blobs(frames, frames[0] if before is None else before, video.fps)
                    times.append(starts)
                    before, end = frames[-1], starts[-1] + durations[-1]
            except Damaged as error:
                damage = str(error)

        values = joined(measures())
        clock = np.append(np.concatenate(times), end)
        if damage:  # a log's broken rows keep their numbers, so the row before stands in for each
            read, clock = clock[:-1], frame_times(file, fps)
            rows = np.maximum(np.searchsorted(read, clock[:-1], side="right") - 1, 0)
            parts = np.array_split(rows, len(rows) // _MENDED_AT_ONCE + 1)
            whole_rows = values
            values = joined(whole_rows[part[0] : part[-1] + 1][part - part[0]] for part in parts)
        return Measured(values, clock, f"{video.width}×{video.height}", damage)

    def live(self, feed: Feed, boxes: Path | None) -> Recording:
        def frames() -> Iterator[TimedFrame]:
            for block, before in live_warmth_of(video):
                yield from one_by_one([block._replace(pixels=measure_blobs(block.pixels, before, video.fps))])

        video = feed.video
        height, width = next(video.pictures()).pixels.shape[:2]
        if error := self.mismatch(feed.path, f"{width}×{height}"):
            raise error
        return FollowedRecording(feed.path, video.fps, frames(), self.clear_rows)

    def rows(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        return rows_of(values, times)

    def clarity(self, rows: np.ndarray) -> float:
        """The warmth that 3% of the pixels have in a quarter of the frames. Noise has peaks too, but narrower ones."""
        return float(np.sort(rows[:, COLUMNS.parts["degrees"].start + 1])[3 * len(rows) // 4])

    def packed(self, rows: np.ndarray) -> np.ndarray:
        return in_half_precision(rows)

    def describe(self, form: str) -> str:
        return f"frames of {form}"
