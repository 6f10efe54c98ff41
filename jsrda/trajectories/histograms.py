"""HOG, HOF, MBHx and MBHy around the tracks that are known to survive.

A frame's votes are cast once, only under some track's patch, into running sums down each column. A track reads the
sums across its patch as the top, middle and bottom edges pass; their differences are its cells. A vector holds four
bins of the four descriptors, at lane 4·bin + descriptor, so a column or a cell is two vectors. HOF's still bin is
counted apart.
"""

import operator
from typing import Any

import numpy as np

from jsrda.lanes import (
    LANES,
    apply,
    fold,
    kernel,
    maximum,
    minimum,
    select,
    shuffle,
    steps,
    traced,
    when,
)
from jsrda.trajectories.columns import FRAME
from jsrda.trajectories.constants import BINS, PATCH, SPACE_CELLS, STEPS, TIME_CELLS
from jsrda.trajectories.planes import HEIGHT, STRIDE, WIDTH, Plane, columns_from
from jsrda.trajectories.tracks import HISTOGRAMS, LEVEL, POINTS, RECORD

_CELL = PATCH // 2
_COLUMN = 2 * LANES
_EDGE = 6 * LANES
EDGE_SUMS = 3 * _EDGE
_TIME_CELL = (2 * SPACE_CELLS + 1) * LANES
_STEPS_PER_CELL = STEPS // TIME_CELLS
_HOF = 1
_AHEAD = 4  # rows
_STILLNESS = 0.4
_OFFSET = 0.05
_ARCTANGENT = np.array([0.99978784, -0.32580840, 0.15557865, -0.04432656]) * BINS / (2 * np.pi)


def _output_order() -> np.ndarray:
    """Where in a record each histogram column of the output lies."""
    places = []
    for descriptor in range(4):
        for start in range(HISTOGRAMS, RECORD, _TIME_CELL):
            for cell in range(SPACE_CELLS):
                places += [start + cell * _COLUMN + 4 * direction + descriptor for direction in range(BINS)]
                if descriptor == _HOF:
                    places.append(start + SPACE_CELLS * _COLUMN + 4 * cell + _HOF)
    return np.array(places)


OUTPUT_ORDER = _output_order()


def _polar(along_x: Any, along_y: Any) -> tuple[Any, Any]:
    """Length, and angle in bins (0…8) by the polynomial of OpenCV's `fastAtan2`."""
    ratio = minimum(abs(along_x), abs(along_y)) / (maximum(abs(along_x), abs(along_y)) + 2.2e-16)
    square = ratio * ratio
    angle = (((square * _ARCTANGENT[3] + _ARCTANGENT[2]) * square + _ARCTANGENT[1]) * square + _ARCTANGENT[0]) * ratio
    angle = select(abs(along_x) < abs(along_y), 2 - angle, angle)
    angle = select(along_x < 0, 4 - angle, angle)
    return apply("sqrt", along_x * along_x + along_y * along_y), select(along_y < 0, 8 - angle, angle)


def _interleaved(vectors: list[Any]) -> Any:
    pairs = [shuffle(vectors[start : start + 2], range(2 * LANES)) for start in (0, 2)]
    return shuffle(pairs, [LANES * vector + lane for lane in range(LANES) for vector in range(4)])


@traced
def _vote_row(images: Any, flows: Any, level: Any, y: Any, cover: Any, sums: Any) -> None:
    image, flow = Plane(images, level), Plane(flows, level, 2)
    stills, lengths, angles = (sums + image.stride * start for start in (_COLUMN, _COLUMN + 1, _COLUMN + 5))
    inner = (y > 0) & (y < image.height - 1)
    above, below = select(inner, y - 1, y), select(inner, y + 1, y)
    for x in image.blocks():
        with when(cover.item(x // LANES) > 0):
            for line in image.row(y + _AHEAD), *flow.rows(y + _AHEAD):  # the frame has left the cache by now
                line.prefetch(x)
            columns = columns_from(x)
            inside = (columns > 0) & (columns < image.width - 1)
            fields = [
                (
                    select(inside, plane.row(y, channel)[x + 1] - plane.row(y, channel)[x - 1], 0),
                    plane.row(below, channel)[x] - plane.row(above, channel)[x],
                )
                for plane, channel in ((image, 0), (flow, 0), (flow, 1))
            ]
            fields.insert(_HOF, (flow.row(y, 0)[x], flow.row(y, 1)[x]))
            length, angle = map(list, zip(*(_polar(*field) for field in fields), strict=True))
            still = length[_HOF] <= _STILLNESS
            length[_HOF] = select(still, 0, length[_HOF])
            stills[x] += select(still, 1, 0)
            lengths[x * 4], angles[x * 4] = _interleaved(length), _interleaved(angle)
    for block in image.blocks():
        with when(cover.item(block // LANES) > 0):
            for x in steps(block, block + LANES):
                weight, turn = (shuffle([line.read(x * 4, 4)], [0, 1, 2, 3] * 4) for line in (lengths, angles))
                # The distance round the circle to bins 4…7. That to the opposite bins, 0…3, is 4 minus it.
                distance = abs(abs(turn - [lane // 4 for lane in range(LANES)]) - 4)
                sums[x * _COLUMN] += maximum(distance - 3, 0) * weight
                sums[x * _COLUMN + LANES] += maximum(1 - distance, 0) * weight


@traced
def _read_edge(sums: Any, level: Any, left: Any, edges: Any, start: Any) -> None:
    for side in range(2):
        x = left + side * _CELL
        for half in range(2):
            terms = [(sums + x * _COLUMN)[column * _COLUMN + half * LANES] for column in range(_CELL)]
            while len(terms) > 1:
                terms = [one + other for one, other in zip(terms[::2], terms[1::2], strict=True)]
            edges[start + (3 * side + half) * LANES] = terms[0]
        edges[start + (3 * side + 2) * LANES] = sums[level.item(STRIDE) * _COLUMN + x]


@traced
def _add_step(edges: Any, start: Any, records: Any, place: Any) -> None:
    """Add √((cell + ε) / Σ (cell + ε)), each descriptor over its own bins, to a time cell's mean."""
    values, stills = [], 0
    for cell in range(SPACE_CELLS):
        top = edges + (start + cell % 2 * _EDGE + cell // 2 * 3 * LANES)
        low, high, still = (top[_EDGE + part * LANES] - top[part * LANES] for part in range(3))
        values += [maximum(low, 0) + _OFFSET, maximum(high, 0) + _OFFSET]
        stills += (fold(still, operator.add) + _OFFSET) * [lane == 4 * cell + _HOF for lane in range(LANES)]
    values.append(stills)
    factor = (1 / _STEPS_PER_CELL**2) / fold(sum(values[1:], values[0]), operator.add, period=4)
    for index, value in enumerate(values):
        records[place + index * LANES] += apply("sqrt", value * factor)


@kernel
def describe_step(
    frame: int,
    records: np.ndarray,
    images: np.ndarray,
    flow: np.ndarray,
    levels: np.ndarray,
    edges: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the step that ends on `frame` to each record. `images` is the frame before; all tracks span the step."""
    tracks = np.empty((len(records), 3), np.int64)  # left edge, next track with the same top, time cell's place
    for index in range(len(levels)):
        level = levels[index]
        first_at = np.full(level[HEIGHT] + 1, -1)
        count = 0
        for record in range(len(records)):
            if records[record, LEVEL] == index:
                step = frame - int(records[record, FRAME]) + STEPS - 1
                left = min(max(int(np.rint(records[record, POINTS + 2 * step])) - _CELL, 0), level[WIDTH] - PATCH)
                top = min(max(int(np.rint(records[record, POINTS + 2 * step + 1])) - _CELL, 0), level[HEIGHT] - PATCH)
                tracks[count, 0], tracks[count, 1] = left, first_at[top]
                tracks[count, 2] = record * RECORD + HISTOGRAMS + step // _STEPS_PER_CELL * _TIME_CELL
                first_at[top] = count
                count += 1
        if count == 0:
            continue
        for place in range(level[STRIDE] * (_COLUMN + 1)):
            sums[place] = 0
        cover = np.zeros(level[STRIDE] // LANES, np.int64)
        for y in range(level[HEIGHT] + 1):
            for edge in range(min(y // _CELL, 2) + 1):
                track = first_at[y - edge * _CELL]
                while track >= 0:
                    left = tracks[track, 0]
                    _read_edge(sums, level, left, edges, track * EDGE_SUMS + edge * _EDGE)
                    for block in range(left // LANES, (left + PATCH - 1) // LANES + 1):
                        cover[block] += 1 - edge
                    if edge == 2:
                        _add_step(edges, track * EDGE_SUMS, records, tracks[track, 2])
                    track = tracks[track, 1]
            _vote_row(images, flow, level, y, cover, sums)
