"""The kernel of a Gaussian mixture: posteriors, and the sums that they weight, a block of descriptors at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from jsrda.encoding.simd import (
    FLOAT,
    FLOATS,
    INT,
    LANES,
    LONG,
    WIDE,
    Memory,
    aligned,
    broadcast,
    larger,
    multiply_add,
    round_up,
)
from jsrda.kernels import cached_kernel

TILE_ROWS, TILE_COLUMNS = 8 if WIDE else 6, 2 * LANES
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
    packed = aligned((coefficients.shape[1], round_up(len(coefficients), TILE_COLUMNS)))
    packed[0], packed[1:] = -1e38, 0
    packed[:, : len(coefficients)] = coefficients.T / math.log(2)
    return packed


def weighted_powers(descriptors: np.ndarray, packed: np.ndarray) -> np.ndarray:
    """Σₜ γₜ·pₜᵀ, (padded g, 1 + 2d), where pₜ = [1, xₜ, xₜ²] and γₜ = softmax(coefficients·pₜ)."""
    terms, gaussians = packed.shape
    if 1 + 2 * descriptors.shape[1] != terms:
        raise ValueError(f"descriptors of shape {descriptors.shape} do not fit a mixture in {terms // 2} dimensions")
    totals = np.zeros((round_up(terms, TILE_ROWS), gaussians))
    powers = aligned((BLOCK_ROWS, round_up(len(totals), LANES)))
    scratch = powers, aligned((BLOCK_ROWS, gaussians)), aligned(totals.shape)
    _add_blocks(np.require(descriptors, np.float32, ["C", "W"]), packed, *scratch, totals)
    return totals[:terms].T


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
            if width >= LANES:
                for column in range(0, width, LANES):  # the last vector overlaps the one before
                    _copy_and_square(descriptors, powers, first + i, i, min(column, width - LANES))
            else:
                for column in range(width):
                    value = descriptors[first + i, column]
                    powers[i, 1 + column], powers[i, 1 + width + column] = value, value * value
        for gaussian in range(0, packed.shape[1], TILE_COLUMNS):
            for i in range(0, size, TILE_ROWS):
                _product_tile(powers, packed, posteriors, i, gaussian, len(packed))
        for i in range(0, size, TILE_ROWS):
            _softmax_rows(posteriors, i)
        for gaussian in range(0, packed.shape[1], TILE_COLUMNS):
            for term in range(0, len(sums), TILE_ROWS):
                _product_tile(powers.T, posteriors, sums, term, gaussian, size)
        flat_totals, flat_sums = totals.ravel(), sums.ravel()
        for position in range(len(flat_sums)):
            flat_totals[position] += flat_sums[position]


@intrinsic
def _copy_and_square(typing: Any, descriptors: Any, powers: Any, source: Any, target: Any, column: Any) -> Any:
    """LANES values of one descriptor, and their squares, into a row of [1, x, x²]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        descriptors, powers = Memory.of(context, builder, signature, arguments)
        source, target, column = arguments[2:]
        values = descriptors.load(FLOATS, descriptors.row(source), column)
        powers.store(values, powers.row(target), 1, column)
        powers.store(builder.fmul(values, values), powers.row(target), 1, descriptors.shape[1], column)

    return types.void(descriptors, powers, types.int64, types.int64, types.int64), generate


@intrinsic
def _product_tile(typing: Any, left: Any, right: Any, product: Any, row: Any, column: Any, depth: Any) -> Any:
    """The tile at (row, column) of left[:, :depth] @ right[:depth]. `left` may be transposed."""
    transposed = left.layout == "F"

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, right, product = Memory.of(context, builder, signature, arguments)
        row, column, depth = arguments[3:]
        columns = range(0, TILE_COLUMNS, LANES)
        sums = {(i, j): cgutils.alloca_once_value(builder, FLOATS(None)) for i in range(TILE_ROWS) for j in columns}
        with cgutils.for_range(builder, depth) as loop:
            vectors = {j: right.load(FLOATS, right.row(loop.index), column, j) for j in columns}
            for i in range(TILE_ROWS):
                place = (left.row(loop.index), row, i) if transposed else (left.row(row, i), loop.index)
                value = broadcast(builder, left.load(FLOAT, *place))
                for j in columns:
                    builder.store(multiply_add(builder, value, vectors[j], builder.load(sums[i, j])), sums[i, j])
        for (i, j), total in sums.items():
            product.store(builder.load(total), product.row(row, i), column, j)

    return types.void(left, right, product, types.int64, types.int64, types.int64), generate


@intrinsic
def _softmax_rows(typing: Any, values: Any, row: Any) -> Any:
    """Replace TILE_ROWS rows by 2ˣ/Σ2ˣ. They go together, so that none waits for its own last result."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        (values,) = Memory.of(context, builder, signature, arguments)
        rows = [values.row(arguments[1], i) for i in range(TILE_ROWS)]

        def sweep(change: Callable[[int, Any], Any], combine: Callable[[Any, Any], Any], start: float) -> list[Any]:
            """Change each vector in place, and combine each row's results into every lane."""
            results = [cgutils.alloca_once_value(builder, FLOATS(start)) for _ in rows]
            with cgutils.for_range_slice(builder, LONG(0), values.shape[1], LONG(LANES)) as (column, _):
                for i, result in enumerate(results):
                    vector = change(i, values.load(FLOATS, rows[i], column))
                    values.store(vector, rows[i], column)
                    builder.store(combine(vector, builder.load(result)), result)
            return [_across_lanes(builder, builder.load(result), combine) for result in results]

        tops = sweep(lambda i, x: x, lambda x, y: larger(builder, x, y), -math.inf)
        totals = sweep(lambda i, x: _exp2(builder, builder.fsub(x, tops[i])), builder.fadd, 0.0)
        sweep(lambda i, x: builder.fdiv(x, totals[i]), builder.fadd, 0.0)

    return types.void(values, types.int64), generate


def _across_lanes(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for bit in range(LANES.bit_length() - 1):
        partners = ir.VectorType(INT, LANES)([lane ^ (1 << bit) for lane in range(LANES)])
        vector = combine(vector, builder.shuffle_vector(vector, vector, partners))
    return vector


def _exp2(builder: Any, exponent: Any) -> Any:
    """2ˣ for x ≤ 0: a polynomial in x's fraction, with its whole part added to the exponent bits."""
    integers = ir.VectorType(INT, LANES)
    exponent = larger(builder, exponent, FLOATS(LEAST_EXPONENT))
    whole = builder.fadd(exponent, FLOATS(_ROUNDER))
    fraction = builder.fsub(exponent, builder.fsub(whole, FLOATS(_ROUNDER)))
    power = FLOATS(float(_POWER_OF_TWO[0]))
    for coefficient in _POWER_OF_TWO[1:]:
        power = multiply_add(builder, power, fraction, FLOATS(float(coefficient)))
    bits = builder.add(builder.bitcast(power, integers), builder.shl(builder.bitcast(whole, integers), integers(23)))
    return builder.bitcast(bits, FLOATS)
