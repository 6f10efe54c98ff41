"""The queue of tracks that passed pruning, from their last frame until their histograms are complete."""

import numpy as np

from jsrda.lanes import aligned, kernel
from jsrda.trajectories.columns import (
    COLUMNS,
    FRAME,
    LENGTH,
    MEAN_X,
    RELATIVE_TIME,
    RELATIVE_X,
    SCALE,
    SPREAD_X,
)
from jsrda.trajectories.constants import LARGEST_RELATIVE, TRAJECTORY_FRAMES
from jsrda.trajectories.histograms import EDGE_SUMS, OUTPUT_ORDER, describe_step
from jsrda.trajectories.rows import Batch
from jsrda.trajectories.tracks import POINTS, RECORD, SHAPE


@kernel
def _finished_rows(
    records: np.ndarray, frame: int, size: np.ndarray, zoom: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and points, in original pixels, of the leading records that end on `frame`."""
    count = 0
    while count < len(records) and records[count, FRAME] == frame:
        count += 1
    rows, points = np.empty((count, COLUMNS), np.float32), np.empty((count, TRAJECTORY_FRAMES, 2), np.float32)
    for track in range(count):
        record, row = records[track], rows[track]
        row[FRAME], row[SCALE], row[RELATIVE_TIME] = frame, record[SCALE], 0
        row[LENGTH] = record[LENGTH] * 2 / (zoom[0] + zoom[1])
        for axis in range(2):
            row[MEAN_X + axis] = (record[MEAN_X + axis] + 0.5) / zoom[axis] - 0.5
            row[SPREAD_X + axis] = record[SPREAD_X + axis] / zoom[axis]
            row[RELATIVE_X + axis] = min(max(row[MEAN_X + axis] / size[axis], 0.0), LARGEST_RELATIVE)
            for step in range(TRAJECTORY_FRAMES):
                points[track, step, axis] = (record[POINTS + 2 * step + axis] * record[SCALE] + 0.5) / zoom[axis] - 0.5
        for column in range(SHAPE, POINTS):
            row[column] = record[column]
        for column in range(len(OUTPUT_ORDER)):
            row[POINTS + column] = record[np.uint64(OUTPUT_ORDER[column])]
    return rows, points


class Survivors:
    """Records in output order. `size` is the original (width, height), and `zoom` the factor applied to each."""

    def __init__(self, size: np.ndarray, zoom: np.ndarray) -> None:
        self._size, self._zoom = size, zoom
        self._records = np.empty((0, RECORD), np.float32)
        self._edges = np.empty(0, np.float32)
        self._start = self._stop = 0

    def room_for(self, count: int) -> np.ndarray:
        """Unused records at the end of the queue; `keep` then says how many were filled."""
        if self._stop + count > len(self._records):
            waiting = self._records[self._start : self._stop]
            if 2 * len(waiting) + count > len(self._records):
                capacity = 4 * len(waiting) + 2 * count
                self._records = aligned(np.zeros, (capacity, RECORD))
                self._edges = aligned(np.zeros, capacity * EDGE_SUMS)
            self._records[: len(waiting)] = waiting
            self._start, self._stop = 0, len(waiting)
        return self._records[self._stop :]

    def keep(self, count: int) -> None:
        self._stop += count

    def describe(
        self, frame: int, images: np.ndarray, flow: np.ndarray, levels: np.ndarray, scratch: np.ndarray
    ) -> Batch:
        """Add the step that ends on `frame` to every track, and release those that end there."""
        waiting = self._records[self._start : self._stop]
        describe_step(frame, waiting, images, flow, levels, self._edges, scratch)
        rows, points = _finished_rows(waiting, frame, self._size, self._zoom)
        self._start += len(rows)
        return Batch(rows, points)
