"""The 5 × 5 median as a network of minima and maxima. The compiler drops the comparisons that nothing reads."""

from typing import Any

from jsrda.lanes import REGISTER, REGISTER_LANES, Pointer, Variable, maximum, minimum, select, steps, when
from jsrda.trajectories.planes import Plane, neighbours
from jsrda.trajectories.tiles import Tiles

_SORT_FIVE = (0, 1), (3, 4), (2, 4), (2, 3), (1, 4), (0, 3), (0, 2), (1, 3), (1, 2)
_KEPT_VECTORS = 25


def _sorted_five(values: list[Any]) -> list[Any]:
    for low, high in _SORT_FIVE:
        values[low], values[high] = minimum(values[low], values[high]), maximum(values[low], values[high])
    return values


def _merged(first: list[Any], second: list[Any]) -> list[Any]:
    """Batcher's odd-even merge of two sorted lists."""
    if not first or not second:
        return first + second
    if len(first) == len(second) == 1:
        return [minimum(first[0], second[0]), maximum(first[0], second[0])]
    even, odd = _merged(first[::2], second[::2]), _merged(first[1::2], second[1::2])
    pairs = min(len(even) - 1, len(odd))
    middle = [value for index in range(pairs) for value in _merged([even[index + 1]], [odd[index]])]
    return [even[0], *middle, *even[pairs + 1 :], *odd[pairs:]]


def _median(middle_six: list[Any], five: list[Any]) -> Any:
    """The median of 25, from the middle six of 20 of them and the other five, both sorted."""
    median = middle_six[5]
    for one, other in zip(middle_six[:5], reversed(five), strict=True):
        median = minimum(median, maximum(one, other))
    return median


def median_filter(source: Plane, target: Plane, tiles: Tiles, scratch: Pointer) -> None:
    """Filter each channel in the tiles that move, and zero the others. The source's rows must have replicated ends.

    Output rows y and y + 1 share four of their five sorted rows, and pass sorted rows and a merged pair on to later
    ones through `scratch`. Two rounds above a run of tiles fill it.
    """
    for channel in steps(0, source.channels):
        for y in steps(-4, source.height, 2):
            new_rows = [source.row(source.replicated(y + offset), channel) for offset in (2, 3)]
            for x in source.registers():
                moves, medians = tiles.moves(x, y), [Variable(0, REGISTER), Variable(0, REGISTER)]
                for row in 4, 5:
                    target.row(y + row, channel).prefetch(x)
                with when(moves | tiles.moves(x, y + 4)):
                    for median, value in zip(medians, _round(new_rows, x, y, scratch), strict=True):
                        median.value = select(moves, value, 0)
                target.row(y, channel)[x], target.row(y + 1, channel)[x] = (median.value for median in medians)


def _round(new_rows: list[Pointer], x: Any, y: Any, scratch: Pointer) -> tuple[Any, Any]:
    kept = scratch + x * _KEPT_VECTORS
    alternate = kept + (15 + 5 * (y // 2 & 1)) * REGISTER_LANES
    fourth, last = (_sorted_five(neighbours(row, x, 2, REGISTER_LANES)) for row in new_rows)
    lower_pair = _merged([kept.load((10 + rank) * REGISTER_LANES) for rank in range(5)], fourth)
    middle_six = _merged([kept.load(rank * REGISTER_LANES) for rank in range(10)], lower_pair)[7:13]
    top = [alternate.load(rank * REGISTER_LANES) for rank in range(5)]
    for rank, value in enumerate(lower_pair + last):
        kept[rank * REGISTER_LANES] = value
    for rank, value in enumerate(fourth):
        alternate[rank * REGISTER_LANES] = value
    return _median(middle_six, top), _median(middle_six, last)
