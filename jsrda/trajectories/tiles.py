"""The tiles of a level, 16 × 4 pixels each, in which flow is worth refining."""

from collections.abc import Iterator
from typing import Any

from jsrda.lanes import INDEX, LANES, Pointer, Variable, clamp, maximum, minimum, steps, when
from jsrda.trajectories.planes import Plane, columns_from

TILE_ROWS = 4
TILED_LEVELS = 3  # the coarser ones are refined whole: they cost little, and could miss a small mover
LEAST_TILED_SIDE = 128  # a person fills smaller frames: little would be saved, and events were found less well
# In pixels a frame. A track that is kept has a step twenty times as long.
_STILL = 0.05
_MOST = 0.7  # of the tiles: leaving out the rest would save too little to be worth any error


class Tiles:
    """A flag for each tile, inside traced code. Places outside the level have that of the nearest tile."""

    def __init__(self, flags: Pointer, plane: Plane) -> None:
        self._flags, self._plane = flags, plane
        self._across = (plane.width + (LANES - 1)) // LANES
        self._count = self._across * ((plane.height + (TILE_ROWS - 1)) // TILE_ROWS)

    def moves(self, x: Any, y: Any) -> Any:
        return self._row(y).item(clamp(x // LANES, 0, self._across - 1)) > 0

    def moving_blocks(self, y: Any) -> Iterator[Any]:
        row = self._row(y)
        for block in steps(0, self._across):
            with when(row.item(block) > 0):
                yield block * LANES

    def mark_all(self) -> None:
        for tile in steps(0, self._count):
            self._flags.set_item(tile, 1)

    def mark_moving(self, flow: Plane) -> None:
        """Mark the tiles in which this first guess is not still, and zero it in the others."""
        marked = Variable(0, INDEX)
        for y in steps(0, flow.height, TILE_ROWS):
            lines = [line for row in range(TILE_ROWS) for line in flow.rows(flow.replicated(y + row))]
            for x in flow.blocks():
                fastest = abs(lines[0][x])
                for line in lines[1:]:
                    fastest = maximum(fastest, abs(line[x]))
                fast_lanes = ((fastest > _STILL) & (columns_from(x) < flow.width)).bits()
                self._row(y).set_item(x // LANES, fast_lanes)
                marked.value += minimum(fast_lanes, 1)
        with when(marked.value * 100 > self._count * round(100 * _MOST)):
            self.mark_all()
        for y in steps(0, flow.height, TILE_ROWS):
            for x in flow.blocks():
                with when(~self.moves(x, y)):
                    for row in range(TILE_ROWS):
                        for line in flow.rows(y + row):
                            line[x] = 0

    def _row(self, y: Any) -> Pointer:
        return self._flags + self._plane.replicated(y) // TILE_ROWS * self._across
