"""Corner scores (the smaller eigenvalue of the 3 × 3 structure tensor), and the strongest corners of a frame."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from jsrda.lanes import LANES, Pointer, Variable, apply, fold, kernel, maximum, select, steps, traced, when
from jsrda.trajectories.constants import CORNER_QUALITY
from jsrda.trajectories.planes import HEIGHT, ORIGIN, STRIDE, WIDTH, Plane, columns_from, neighbours

MOST_CORNERS = 1000


def _reflect_ends(row: Pointer, width: Any) -> None:
    row.set_item(-1, row.item(1))
    row.set_item(width, row.item(width - 2))


def _reflected(y: Any, height: Any) -> Any:
    return select(y < 0, 0 - y, select(y < height, y, height * 2 - 2 - y))


@traced
def _score_level(images: Any, level: Any, output: Any, best: Any, scratch: Any) -> None:
    image, scores, ring = Plane(images, level), Plane(output, level), Plane(scratch, level, 3, scratch=True)
    for y in steps(0, image.height):
        _reflect_ends(image.row(y), image.width)
    highest = Variable(0)
    for y in steps(0, image.height + 2):
        # Each stage trails the one before by a row, so that it never waits for the stores at the row's ends.
        with when(y < image.height):
            rows = [image.row(_reflected(y + offset, image.height)) for offset in (-1, 0, 1)]
            products = ring.rows((y & 1) + 4)
            for x in image.blocks():
                above, middle, below = ([row[x + offset] for offset in (-1, 0, 1)] for row in rows)
                falling, rising = below[2] - above[0], above[2] - below[0]
                along_x = falling + rising + (middle[2] - middle[0]) * 2
                along_y = falling - rising + (below[1] - above[1]) * 2
                products[0][x], products[1][x], products[2][x] = along_x * along_x, along_y * along_y, along_x * along_y
            for line in products:
                _reflect_ends(line, image.width)
        with when((y > 0) & (y <= image.height)):
            for x in image.blocks():
                for line, summed in zip(ring.rows((y - 1 & 1) + 4), ring.rows(y - 1 & 3), strict=True):
                    left, centre, right = neighbours(line, x, 1)
                    summed[x] = left + centre + right
        with when(y > 1):
            window = [ring.rows(_reflected(y - offset, image.height) & 3) for offset in (1, 2, 3)]
            for x in image.blocks():
                xx, yy, xy = (one[x] + two[x] + three[x] for one, two, three in zip(*window, strict=True))
                gap = (xx - yy) * 0.5
                score = (xx + yy) * 0.5 - apply("sqrt", gap * gap + xy * xy)
                score = select(columns_from(x) < image.width, score, 0)
                scores.row(y - 2)[x] = score
                scores.row(y).prefetch(x)
                highest.value = maximum(highest.value, score)
    best.set_item(0, fold(highest.value, maximum).lane(0))


@kernel
def score_corners(
    images: np.ndarray, levels: np.ndarray, scores: np.ndarray, best: np.ndarray, scratch: np.ndarray
) -> None:
    """Write every level's scores, and the highest of each to `best` (levels,)."""
    for index in range(len(levels)):
        _score_level(images, levels[index], scores, best[index:], scratch)


@traced
def _mark_peaks(buffer: Any, level: Any, best: Any, y: Any, marks: Any) -> None:
    scores = Plane(buffer, level)
    for x in scores.blocks():
        highest = best.item(0) * CORNER_QUALITY
        for row in (-1, 0, 1):
            for value in neighbours(scores.row(y + row), x, 1):
                highest = maximum(value, highest)
        columns, score = columns_from(x), scores.row(y)[x]
        marks.set_item(
            x // LANES, ((score >= highest) & (score > 0) & (columns > 0) & (columns < scores.width - 1)).bits()
        )


@kernel
def _list_peaks(scores: np.ndarray, level: np.ndarray, best: np.ndarray, keys: np.ndarray) -> int:
    """Local maxima as integers that sort by score: its bits, then y, then x."""
    marks = np.zeros(level[STRIDE] // LANES, np.int64)
    score_bits = scores.view(np.int32)
    count = 0
    for y in range(1, level[HEIGHT] - 1):
        _mark_peaks(scores, level, best, y, marks)
        for block in range(len(marks)):
            lanes = marks[block]
            while lanes:
                x = block * LANES + trailing_zeros(lanes)
                keys[count] = np.int64(score_bits[level[ORIGIN] + y * level[STRIDE] + x]) << 32 | y << 16 | x
                count += 1
                lanes &= lanes - 1
    return count


@kernel
def _spread_out(keys: np.ndarray, level: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """From the strongest down, the corners outside all boxes that are 3 px or more from those already taken."""
    blocked = np.zeros((level[HEIGHT] + 4, level[WIDTH] + 4), np.bool_)
    corners = np.empty((MOST_CORNERS, 2), np.int64)
    count = 0
    for index in range(len(keys) - 1, -1, -1):
        x, y = keys[index] & 0xFFFF, keys[index] >> 16 & 0xFFFF
        if blocked[y + 2, x + 2] or is_boxed(x, y, boxes):
            continue
        for row in range(5):
            for column in range(5):
                blocked[y + row, x + column] = True
        corners[count, 0], corners[count, 1] = x, y
        count += 1
        if count == MOST_CORNERS:
            break
    return corners[:count]


@kernel
def is_boxed(x: int, y: int, boxes: np.ndarray) -> bool:
    found = False
    for box in range(len(boxes)):
        found |= boxes[box, 0] <= x <= boxes[box, 2] and boxes[box, 1] <= y <= boxes[box, 3]
    return found


def strongest_corners(scores: np.ndarray, level: np.ndarray, best: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(corners, 2) whole x, y, chosen as by OpenCV's `goodFeaturesToTrack`."""
    keys = np.empty(level[WIDTH] * level[HEIGHT], np.int64)
    keys = keys[: _list_peaks(scores, level, best, keys)]
    keys.sort()
    return _spread_out(keys, level, boxes)
