"""Squared distances from one row to some chosen others, several at a time."""

from typing import Any

import numpy as np

from jsrda.kernels import njit
from jsrda.lanes import (
    INDEX,
    REGISTER,
    REGISTER_LANES,
    Value,
    Variable,
    aligned,
    apply,
    emit,
    minimum,
    round_up,
    shuffle,
    steps,
    traced,
)

# Rows are padded to a multiple of this many values, which leaves the loop no remainder.
ROW_MULTIPLE = 64
AT_ONCE = 4
_SUMS = 4 if REGISTER_LANES == 16 else 2  # for each distance; together they fill half of the registers


def padded(*parts: np.ndarray) -> np.ndarray:
    """The parts side by side as float32, then zeros: the form in which the kernels take rows."""
    width = sum(part.shape[1] for part in parts)
    rows = aligned(np.empty, (len(parts[0]), round_up(width, ROW_MULTIPLE)))
    np.concatenate(parts, axis=1, out=rows[:, :width])
    rows[:, width:] = 0
    return rows


@njit(inline="always")
def measure(
    these: np.ndarray, this: int, those: np.ndarray, chosen: np.ndarray, start: int, stop: int, found: np.ndarray
) -> None:
    """found[i] = |these[this] − those[chosen.flat[start + i]]|², up to `stop`. `found` needs AT_ONCE spare places."""
    for first in range(start, stop, AT_ONCE):
        _measure_some(these, np.int64(this), those, chosen, first, stop - 1, found, first - start)


@traced
def _measure_some(these: Any, this: Any, those: Any, chosen: Any, first: Any, last: Any, found: Any, at: Any) -> None:
    others = chosen_rows(those, chosen, first, last)
    sums = [[Variable(0, REGISTER) for _ in range(_SUMS)] for _ in others]
    for column in steps(0, these.shape[1], _SUMS * REGISTER_LANES):
        for part in range(_SUMS):
            values = (these.row(this) + column).load(part * REGISTER_LANES)
            for other, own in zip(others, sums, strict=True):
                difference = values - (other + column).load(part * REGISTER_LANES)
                own[part].value = apply("fmuladd", difference, difference, own[part].value)
    found[at] = lane_totals([_pairwise_sum([each.value for each in own]) for own in sums])


def chosen_rows(rows: Any, chosen: Any, first: Any, last: Any) -> list[Any]:
    """AT_ONCE of them. The last stands in for those beyond it."""
    numbers = (chosen.item(minimum(first + i, last)).raw for i in range(AT_ONCE))
    return [rows.row(Value(emit().zext(number, INDEX))) for number in numbers]


def _pairwise_sum(vectors: list[Any]) -> Any:
    half = len(vectors) // 2
    return _pairwise_sum(vectors[:half]) + _pairwise_sum(vectors[half:]) if half else vectors[0]


def lane_totals(vectors: list[Any]) -> Any:
    """One lane for each vector. Each step adds the halves of what is left of every one."""
    left = REGISTER_LANES
    while left > 1:
        pairs = [vectors[i : i + 2] for i in range(0, len(vectors), 2)]
        lanes = range(len(pairs[0]) * vectors[0].raw.type.count)
        left //= 2
        lower = [lane for lane in lanes if not lane & left]
        vectors = [shuffle(pair, lower) + shuffle(pair, [lane + left for lane in lower]) for pair in pairs]
    return vectors[0]
