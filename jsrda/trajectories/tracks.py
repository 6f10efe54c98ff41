"""Seeding, following and pruning tracks.

Tracks born on the same frame form a cohort. `history` (STEPS cohorts, STEPS + 1 points, cells, 4) holds each point's
x, y and the stabilised displacement that led to it, in the level's pixels; `counts` is (STEPS cohorts, levels).
"""

import numpy as np

from jsrda.lanes import kernel
from jsrda.trajectories.columns import DESCRIPTORS, FRAME, LENGTH, MEAN_X, SCALE, SPREAD_X
from jsrda.trajectories.constants import CORNER_QUALITY, GRID_PITCH, STEPS, TRAJECTORY_FRAMES
from jsrda.trajectories.planes import FIRST_CELL, HEIGHT, ORIGIN, SCALES, STRIDE, WIDTH

# A surviving track's record: the output's first 40 columns, its points, its level, then its histograms' sums.
SHAPE, POINTS = DESCRIPTORS["shape"].start, DESCRIPTORS["shape"].stop
LEVEL = POINTS + 2 * TRAJECTORY_FRAMES
HISTOGRAMS, RECORD = 80, 512

_LOST = -1.0
_LEAST_SPREAD, _MOST_SPREAD = np.sqrt(3), 50.0
_LONGEST_STEP, _LARGEST_STEP_SHARE = 20.0, 0.7
_LEAST_OWN_MOTION = 1.0


@kernel
def _record_if_kept(history: np.ndarray, track: int, scale: float, record: np.ndarray) -> bool:
    """Apply the four pruning rules to a finished track of a cohort, in full-size pixels."""
    own_length = own_longest = 0.0
    for step in range(1, STEPS + 1):
        own_longest = max(own_longest, history[step, track, 2] ** 2 + history[step, track, 3] ** 2)
    if own_longest * scale**2 <= _LEAST_OWN_MOTION**2:
        return False
    for axis in range(2):
        total = squares = 0.0
        for step in range(TRAJECTORY_FRAMES):
            position = history[step, track, axis] * scale
            total += position
            squares += position * position
            record[POINTS + 2 * step + axis] = history[step, track, axis]
        mean = total / TRAJECTORY_FRAMES
        record[MEAN_X + axis] = mean
        record[SPREAD_X + axis] = np.sqrt(max(squares / TRAJECTORY_FRAMES - mean * mean, 0.0))
    if not _LEAST_SPREAD <= max(record[SPREAD_X], record[SPREAD_X + 1]) <= _MOST_SPREAD:
        return False
    length = longest = 0.0
    for step in range(1, STEPS + 1):
        along_x = history[step, track, 0] - history[step - 1, track, 0]
        along_y = history[step, track, 1] - history[step - 1, track, 1]
        distance = np.sqrt(along_x * along_x + along_y * along_y) * scale
        length += distance
        longest = max(longest, distance)
        own_length += np.sqrt(history[step, track, 2] ** 2 + history[step, track, 3] ** 2)
    if longest > _LONGEST_STEP and longest > _LARGEST_STEP_SHARE * length:
        return False
    record[LENGTH], record[SCALE] = length, scale
    for step in range(STEPS):
        for axis in range(2):
            record[SHAPE + 2 * step + axis] = history[step + 1, track, 2 + axis] / own_length
    for place in range(HISTOGRAMS, RECORD):
        record[place] = 0
    return True


@kernel
def advance_tracks(
    frame: int,
    history: np.ndarray,
    counts: np.ndarray,
    levels: np.ndarray,
    raw: np.ndarray,
    stabilised: np.ndarray,
    scores: np.ndarray,
    best: np.ndarray,
    records: np.ndarray,
) -> int:
    """Move all tracks on to `frame`, record those that finish and are kept, and seed the free cells.

    Returns the number of records written. There must be room for one per grid cell.
    """
    kept = 0
    newest = frame % STEPS
    for index in range(len(levels)):
        width, height, stride = levels[index, WIDTH], levels[index, HEIGHT], levels[index, STRIDE]
        origin, first = levels[index, ORIGIN], levels[index, FIRST_CELL]
        occupied = np.zeros((height // GRID_PITCH + 1, width // GRID_PITCH + 1), np.bool_)
        for age in range(1, min(frame, STEPS) + 1):
            cohort = (frame - age) % STEPS
            # Unsigned indices spare numba's test for negative ones.
            for track in range(np.uint64(first), np.uint64(first + counts[cohort, index])):
                x, y = history[cohort, age - 1, track, 0], history[cohort, age - 1, track, 1]
                history[cohort, age, track, 0] = _LOST
                if x == _LOST:
                    continue
                row = origin + min(np.int64(np.rint(y)), height - 1) * stride
                u = np.uint64(2 * row + min(np.int64(np.rint(x)), width - 1))
                v = u + np.uint64(stride)
                x, y = x + raw[u], y + raw[v]
                if 0 < x < width and 0 < y < height:
                    history[cohort, age, track, 0], history[cohort, age, track, 1] = x, y
                    history[cohort, age, track, 2], history[cohort, age, track, 3] = stabilised[u], stabilised[v]
                    if age < STEPS:
                        occupied[np.uint32(y) // np.uint32(GRID_PITCH), np.uint32(x) // np.uint32(GRID_PITCH)] = True
        finished = history[newest]
        for track in range(first, first + counts[newest, index]):
            if finished[STEPS, track, 0] != _LOST and _record_if_kept(
                finished, track, np.float64(SCALES[index]), records[kept]
            ):
                records[kept, FRAME], records[kept, LEVEL] = frame, index
                kept += 1
        seeded = first
        threshold = CORNER_QUALITY * best[index]
        for row in range(height // GRID_PITCH):
            for column in range(width // GRID_PITCH):
                seed_x, seed_y = column * GRID_PITCH + GRID_PITCH // 2, row * GRID_PITCH + GRID_PITCH // 2
                if not occupied[row, column] and scores[origin + seed_y * stride + seed_x] > threshold:
                    finished[0, seeded, 0], finished[0, seeded, 1] = seed_x, seed_y
                    seeded += 1
        counts[newest, index] = seeded - first
    return kept
