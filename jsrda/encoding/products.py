"""Products of small float32 matrices, in tiles that fill the processor's registers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jsrda.kernels import cached_kernel
from jsrda.lanes import HAS_AVX512, REGISTER, REGISTER_LANES, Variable, aligned, apply, minimum, round_up, steps, traced

TILE_ROWS, TILE_COLUMNS = 8 if HAS_AVX512 else 6, 2 * REGISTER_LANES


def widened(matrix: np.ndarray) -> np.ndarray:
    """With columns of zeros up to whole tiles: the form in which `product` takes its right side."""
    wide = aligned(np.zeros, (len(matrix), round_up(matrix.shape[1], TILE_COLUMNS)))
    wide[:, : matrix.shape[1]] = matrix
    return wide


def product(left: np.ndarray, right: np.ndarray, start: int = 0) -> np.ndarray:
    """left[:, start : start + len(right)] @ right, for a `widened` right side. Unlike BLAS, it copies neither."""
    if not 0 <= start <= left.shape[1] - len(right) or right.shape[1] % TILE_COLUMNS:
        raise ValueError(f"cannot multiply {left.shape}, from column {start} on, by {right.shape}")
    result = aligned(np.empty, (round_up(len(left), TILE_ROWS), right.shape[1]))
    _product(np.require(left, np.float32, ["C", "W"]), start, right, result)
    return result[: len(left)]


@cached_kernel()
def _product(left: np.ndarray, start: int, right: np.ndarray, result: np.ndarray) -> None:
    for row in range(0, len(left), TILE_ROWS):
        for column in range(0, right.shape[1], TILE_COLUMNS):
            _bounded_tile(left, start, right, result, row, column)


@traced
def _bounded_tile(left: Any, start: Any, right: Any, result: Any, row: Any, column: Any) -> None:
    """The last row stands in for those beyond it."""
    rows = [left.row(minimum(row + i, left.shape[0] - 1)) + start for i in range(TILE_ROWS)]
    _multiply(lambda i, k: rows[i].item(k), right, result, row, column, right.shape[0])


@traced
def product_tile(left: Any, right: Any, result: Any, row: Any, column: Any, depth: Any) -> None:
    _multiply(lambda i, k: left.row(row + i).item(k), right, result, row, column, depth)


@traced
def transposed_product_tile(left: Any, right: Any, result: Any, row: Any, column: Any, depth: Any) -> None:
    _multiply(lambda i, k: (left.row(k) + row).item(i), right, result, row, column, depth)


def _multiply(left: Callable[[int, Any], Any], right: Any, result: Any, row: Any, column: Any, depth: Any) -> None:
    """The tile at (row, column) of L[:, :depth] @ right[:depth], where left(i, k) is L[row + i, k]."""
    columns = range(0, TILE_COLUMNS, REGISTER_LANES)
    sums = {(i, j): Variable(0, REGISTER) for i in range(TILE_ROWS) for j in columns}
    for k in steps(0, depth):
        vectors = {j: (right.row(k) + column).load(j) for j in columns}
        for (i, j), total in sums.items():
            total.value = apply("fmuladd", vectors[j], left(i, k), total.value)
    for (i, j), total in sums.items():
        result.row(row + i)[column + j] = total.value
