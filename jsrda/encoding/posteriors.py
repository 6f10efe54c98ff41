"""The kernel of a Gaussian mixture: posteriors, and the sums that they weight, a block of descriptors at a time."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache
from threading import get_ident
from typing import Any

import numpy as np
from llvmlite import ir

from jsrda.encoding.products import TILE_COLUMNS, TILE_ROWS, product_tile, transposed_product_tile
from jsrda.kernels import cached_kernel
from jsrda.lanes import (
    INT32,
    REGISTER,
    REGISTER_LANES,
    Value,
    Variable,
    aligned,
    apply,
    emit,
    fold,
    maximum,
    round_up,
    steps,
    traced,
)

# A block stays in the first-level cache. Sums are float32 within it and float64 across blocks.
BLOCK_ROWS = 72
# Posteriors below 2⁻⁶⁰ are raised to it: they count for nothing either way, and subnormal numbers are slow.
LEAST_EXPONENT = -60.0
# 2ˣ on [−½, ½] to within float32 rounding, highest power first.
_POWER_OF_TWO = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5)).convert(kind=np.polynomial.Polynomial).coef[::-1]
)
# Adding this to a float32 rounds it to an integer, which is then the low bits of the sum.
_ROUNDER = 1.5 * 2**23


def pack_coefficients(coefficients: np.ndarray) -> np.ndarray:
    """(g, 1 + 2d) as the kernel reads them: transposed, in base 2, and filled up with impossible Gaussians."""
    packed = aligned(np.empty, (coefficients.shape[1], round_up(len(coefficients), TILE_COLUMNS)))
    packed[0], packed[1:] = -1e38, 0
    packed[:, : len(coefficients)] = coefficients.T / math.log(2)
    return packed


def weighted_powers(descriptors: np.ndarray, packed: np.ndarray) -> np.ndarray:
    """Σₜ γₜ·pₜᵀ, (padded g, 1 + 2d), where pₜ = [1, xₜ, xₜ²] and γₜ = softmax(coefficients·pₜ)."""
    terms, gaussians = packed.shape
    if 1 + 2 * descriptors.shape[1] != terms:
        raise ValueError(f"descriptors of shape {descriptors.shape} do not fit a mixture in {terms // 2} dimensions")
    totals = np.zeros((round_up(terms, TILE_ROWS), gaussians))
    scratch = _scratch(*totals.shape, get_ident())
    _add_blocks(np.require(descriptors, np.float32, ["C", "W"]), packed, *scratch, totals)
    return totals[:terms].T


@lru_cache(maxsize=64)
def _scratch(terms: int, gaussians: int, thread: int) -> tuple[np.ndarray, ...]:
    """Kept, since on the few rows of a recording's step, allocating takes as long as computing."""
    shapes = (BLOCK_ROWS, round_up(terms, REGISTER_LANES)), (BLOCK_ROWS, gaussians), (terms, gaussians)
    return tuple(aligned(np.empty, shape) for shape in shapes)


@cached_kernel()
def _add_blocks(
    descriptors: np.ndarray,
    packed: np.ndarray,
    powers: np.ndarray,
    posteriors: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
) -> None:
    count, width = descriptors.shape
    for i in range(BLOCK_ROWS):
        for term in range(powers.shape[1]):
            powers[i, term] = term == 0
    for first in range(0, count, BLOCK_ROWS):
        size = min(BLOCK_ROWS, count - first)
        for i in range(size):
            if width >= REGISTER_LANES:
                for column in range(0, width, REGISTER_LANES):  # the last vector overlaps the one before
                    _copy_and_square(descriptors, powers, first + i, i, min(column, width - REGISTER_LANES))
            else:
                for column in range(width):
                    value = descriptors[first + i, column]
                    powers[i, 1 + column], powers[i, 1 + width + column] = value, value * value
        for gaussian in range(0, packed.shape[1], TILE_COLUMNS):
            for i in range(0, size, TILE_ROWS):
                product_tile(powers, packed, posteriors, i, gaussian, len(packed))
        for i in range(0, size, TILE_ROWS):
            _softmax_rows(posteriors, i)
        for gaussian in range(0, packed.shape[1], TILE_COLUMNS):
            for term in range(0, len(sums), TILE_ROWS):
                transposed_product_tile(powers, posteriors, sums, term, gaussian, size)
        flat_totals, flat_sums = totals.ravel(), sums.ravel()
        for position in range(len(flat_sums)):
            flat_totals[position] += flat_sums[position]


@traced
def _copy_and_square(descriptors: Any, powers: Any, source: Any, target: Any, column: Any) -> None:
    """A vector of one descriptor's values, and their squares, into a row of [1, x, x²]."""
    values, place = descriptors.row(source).load(column), powers.row(target) + (1 + column)
    place[0], place[descriptors.shape[1]] = values, values * values


@traced
def _softmax_rows(values: Any, row: Any) -> None:
    """Replace TILE_ROWS rows by 2ˣ/Σ2ˣ. They go together, so that none waits for its own last result."""
    rows = [values.row(row + i) for i in range(TILE_ROWS)]

    def sweep(change: Callable[[int, Any], Any], combine: Callable[[Any, Any], Any], start: float) -> list[Any]:
        """Change each vector in place, and combine each row's results into every lane."""
        results = [Variable(start, REGISTER) for _ in rows]
        for column in steps(0, values.shape[1], REGISTER_LANES):
            for i, result in enumerate(results):
                rows[i][column] = vector = change(i, rows[i].load(column))
                result.value = combine(vector, result.value)
        return [fold(result.value, combine) for result in results]

    tops = sweep(lambda i, x: x, maximum, -math.inf)
    totals = sweep(lambda i, x: _exp2(x - tops[i]), operator.add, 0)
    sweep(lambda i, x: x / totals[i], operator.add, 0)


def _exp2(exponent: Any) -> Any:
    """2ˣ for x ≤ 0: a polynomial in x's fraction, with its whole part added to the exponent bits."""
    exponent = maximum(exponent, LEAST_EXPONENT)
    whole = exponent + _ROUNDER
    fraction, power = exponent - (whole - _ROUNDER), _POWER_OF_TWO[0]
    for coefficient in _POWER_OF_TWO[1:]:
        power = apply("fmuladd", fraction, power, coefficient)
    builder, integers = emit(), ir.VectorType(INT32, REGISTER_LANES)
    shifted = builder.shl(builder.bitcast(whole.raw, integers), integers(23))
    return Value(builder.bitcast(builder.add(builder.bitcast(power.raw, integers), shifted), REGISTER))
