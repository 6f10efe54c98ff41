"""One of Farnebäck's iterations, in the tiles that move.

The normal equations G·flow = t have five coefficients at each pixel: G_xx, G_yy, G_xy, t_x, t_y. A tile's lie
together, so that the smoothing reads them at fixed offsets. Those of a still tile count as zero.
"""

from typing import Any

from jsrda.lanes import LANES, REGISTER_LANES, VECTOR, Pointer, clamp, maximum, minimum, select, steps, traced, when
from jsrda.trajectories.planes import Plane, columns_from, correlate, gaussian, shifted
from jsrda.trajectories.resampling import sample
from jsrda.trajectories.tiles import TILE_ROWS, Tiles

COEFFICIENTS = 5
_RADIUS = 5
_REGULARISER = 0.001
_FASTEST = 1e5  # far outside any frame; keeps singular patterns from overflowing
_LINES = TILE_ROWS * COEFFICIENTS  # the vectors in a tile
_TILE = _LINES * LANES
_REACH = 2  # the rows of tiles that a window touches above, and below
_RING = 2 * _REACH + 1
SCRATCH_ROWS = (_RING + 3) * _LINES


class _Equations:
    """The scratch memory: a row of tiles as they are written, and a ring of such rows, smoothed along x."""

    def __init__(self, scratch: Pointer, flow: Plane, tiles: Tiles) -> None:
        self._flow, self._tiles = flow, tiles
        self._zeros, self._sums, self._weights = scratch, scratch + _TILE, scratch + 2 * _TILE
        self._fresh = self._weights + (flow.stride + _TILE)
        for line in range(_LINES):
            self._zeros[line * LANES] = 0
        for x in flow.blocks():
            self._weights[x] = _edge_weight(columns_from(x), flow.width)

    def write(self, first: Plane, second: Plane, top: Any) -> None:
        for x in self._tiles.moving_blocks(top):
            for offset in steps(0, TILE_ROWS):
                y = first.replicated(top + offset)
                # The processor cannot foresee short runs of tiles, and a large level does not fit in its cache.
                for line in first.rows(y + TILE_ROWS) + second.rows(y + TILE_ROWS + 1) + self._flow.rows(y + TILE_ROWS):
                    line.prefetch(x)
                row, columns = y.to(VECTOR), columns_from(x)
                row_weight = _edge_weight(row, first.height)
                u, v = (line[x] for line in self._flow.rows(y))
                to_x, to_y = columns + u, row + v
                inside = (minimum(to_x, to_y) >= 0) & (to_x < first.width - 1) & (to_y < first.height - 1)
                moved = sample(second, x, y, to_x - columns, to_y - row, inside & (columns < first.width))
                here = [line[x] for line in first.rows(y)]
                weight = self._weights[x] * row_weight
                half = weight * 0.5
                mean = select(inside, half, weight)
                xx, yy = (here[2] + moved[2]) * mean, (here[3] + moved[3]) * mean
                xy = (here[4] + moved[4]) * (mean * 0.5)
                rest_x = (here[0] - moved[0]) * half + xx * u + xy * v
                rest_y = (here[1] - moved[1]) * half + xy * u + yy * v
                matrix = xx * xx + xy * xy, yy * yy + xy * xy, (xx + yy) * xy
                target = xx * rest_x + xy * rest_y, xy * rest_x + yy * rest_y
                for channel, value in enumerate(matrix + target):
                    (self._fresh + (x * _LINES + offset * LANES))[channel * TILE_ROWS * LANES] = value

    def smooth_across(self, top: Any) -> None:
        self._replicate_sides(top)
        smoothed = self._ring(top)
        for x in self._tiles.moving_blocks(top):
            sources = [self._tile(self._fresh, x + side, top) for side in (-LANES, 0, LANES)]
            for line in steps(0, _TILE, LANES):
                values = shifted([source[line] for source in sources], _RADIUS)
                smoothed[x * _LINES + line] = correlate(values, gaussian(_RADIUS))

    def replicate_row(self, y: Any, top: Any) -> None:
        """Fill a row of tiles outside the level with the level's first or last row, `y`."""
        source, target = self._ring(y) + (y & TILE_ROWS - 1) * LANES, self._ring(top)
        for x in self._tiles.moving_blocks(y):
            for line in range(_LINES):
                (target + x * _LINES)[line * LANES] = (source + x * _LINES)[line // TILE_ROWS * TILE_ROWS * LANES]

    def solve(self, top: Any) -> None:
        tops = [top + TILE_ROWS * offset for offset in range(-_REACH, _REACH + 1)]
        rings, window = [self._ring(y) for y in tops], gaussian(_RADIUS)
        for x in self._tiles.moving_blocks(top):
            sources = [self._tile(ring, x, y) for ring, y in zip(rings, tops, strict=True)]
            for channel in steps(0, _TILE, TILE_ROWS * LANES):
                for start in steps(channel, channel + LANES, REGISTER_LANES):
                    column = [(source + start).load(row * LANES) for source in sources for row in range(TILE_ROWS)]
                    for row in range(TILE_ROWS):
                        centre = _REACH * TILE_ROWS + row
                        self._sums[start + row * LANES] = correlate(
                            column[centre - _RADIUS : centre + _RADIUS + 1], window
                        )
            for row in range(TILE_ROWS):
                xx, yy, xy, target_x, target_y = (self._sums[line * LANES] for line in range(row, _LINES, TILE_ROWS))
                inverse = 1 / (maximum(xx * yy - xy * xy, 0) + _REGULARISER)
                self._flow.row(top + row, 0)[x] = clamp((yy * target_x - xy * target_y) * inverse, -_FASTEST, _FASTEST)
                self._flow.row(top + row, 1)[x] = clamp((xx * target_y - xy * target_x) * inverse, -_FASTEST, _FASTEST)

    def _replicate_sides(self, top: Any) -> None:
        last = self._flow.width - 1
        with when(self._tiles.moves(last * 0, top)):
            for line in steps(0, _TILE, LANES):
                self._fresh[line - _TILE] = self._fresh.item(line)
        with when(self._tiles.moves(last, top)):
            tile, inside = self._fresh + (last & -LANES) * _LINES, columns_from(last & -LANES) <= last
            for line in steps(0, _TILE, LANES):
                edge = tile.item(line + (last & LANES - 1))
                tile[line], tile[line + _TILE] = select(inside, tile[line], edge), edge

    def _ring(self, y: Any) -> Pointer:
        count = (y + _REACH * TILE_ROWS) // TILE_ROWS
        return self._fresh + (count - count // _RING * _RING + 1) * self._flow.stride * _LINES

    def _tile(self, row: Pointer, x: Any, y: Any) -> Pointer:
        return (row + x * _LINES).unless(~self._tiles.moves(x, y), self._zeros)


def _edge_weight(position: Any, size: Any) -> Any:
    distance = minimum(position, size - 1 - position)
    return select(distance < 2, 0.14, select(distance < 5, 0.4472, 1))


@traced
def refine(first_buffer: Any, second_buffer: Any, level: Any, flags: Any, rough: Any, scratch: Any) -> None:
    """Improve the flow in place. A row of tiles is solved once its windows are full."""
    first, second = Plane(first_buffer, level, COEFFICIENTS), Plane(second_buffer, level, COEFFICIENTS)
    flow = Plane(rough, level, 2, scratch=True)
    equations, lag = _Equations(scratch, flow, Tiles(flags, flow)), _REACH * TILE_ROWS
    for top in steps(0, flow.height + lag, TILE_ROWS):
        with when(top < flow.height):
            equations.write(first, second, top)
            equations.smooth_across(top)
        with when(top < 1):
            for above in steps(-lag, 0, TILE_ROWS):
                equations.replicate_row(top, above)
        with when(top >= flow.height):
            equations.replicate_row(flow.height - 1, top)
        with when(top >= lag):
            equations.solve(top - lag)
