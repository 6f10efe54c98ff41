"""The vector instructions of the nearest-word search.

Rows and words are rounded to 8-bit integers. With VNNI a 32-bit lane holds four of them; on any other processor it
holds one, as a float. Both sum exactly, so the products are the same.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from jsrda.encoding.simd import FEATURES, FLOAT, FLOATS, INT, LANES, LONG, WIDE, Memory, broadcast, call, multiply_add

_VNNI = ("+avx512vnni" if WIDE else "+avxvnni") in FEATURES
ROW_TYPE, WORD_TYPE, PER_LANE = (np.int8, np.uint8, 4) if _VNNI else (np.float32, np.float32, 1)
# VNNI wants one side unsigned, so words are stored with this added.
WORD_OFFSET = 128
# A tile's sums fill the registers: 24 of 32, or 12 of 16.
TILE_ROWS, TILE_WORDS = 6, 64 if WIDE else 2 * LANES
MASK_BITS = 64

_LANE = INT if _VNNI else FLOAT
_SUMS = ir.VectorType(_LANE, LANES)


def _accumulate(builder: Any, sums: Any, words: Any, row: Any) -> Any:
    if _VNNI:
        return call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * LANES}", sums, words, row)
    return multiply_add(builder, words, row, sums)


@intrinsic
def score_tile(
    typing: Any, rows: Any, row_terms: Any, panels: Any, word_terms: Any, scores: Any, minima: Any, row: Any, panel: Any
) -> Any:
    """Score TILE_ROWS rows, from `row` on, against one panel of TILE_WORDS words.

    scores[i, j] = word_terms[1, j] + word_terms[0, j]·row_terms[i, 0]·(rows[i]·word j − row_terms[i, 1]), and
    minima[i, j % MASK_BITS] is lowered to it. `panels` is (panels, steps, TILE_WORDS·PER_LANE).
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, row_terms, panels, word_terms, scores, minima = Memory.of(context, builder, signature, arguments)
        row, panel = arguments[6:]
        columns = range(0, TILE_WORDS, LANES)
        sums = {(i, j): cgutils.alloca_once_value(builder, _SUMS(None)) for i in range(TILE_ROWS) for j in columns}
        with cgutils.for_range(builder, panels.shape[1]) as loop:
            step = builder.mul(loop.index, LONG(TILE_WORDS))
            words = {j: panels.load(_SUMS, panels.row(panel), step, j) for j in columns}
            for i in range(TILE_ROWS):
                value = broadcast(builder, rows.load(_LANE, rows.row(row, i), loop.index))
                for j in columns:
                    builder.store(_accumulate(builder, builder.load(sums[i, j]), words[j], value), sums[i, j])

        word = builder.mul(panel, LONG(TILE_WORDS))
        lane = builder.urem(word, LONG(MASK_BITS))
        for i in range(TILE_ROWS):
            scale, offset = (broadcast(builder, row_terms.load(FLOAT, row_terms.row(row, i), k)) for k in (0, 1))
            for j in columns:
                product = builder.load(sums[i, j])
                product = builder.fsub(builder.sitofp(product, FLOATS) if _VNNI else product, offset)
                product = builder.fmul(product, builder.fmul(scale, word_terms.load(FLOATS, word, j)))
                score = builder.fadd(product, word_terms.load(FLOATS, word_terms.stride, word, j))
                scores.store(score, scores.row(row, i), word, j)
                least = minima.load(FLOATS, minima.row(row, i), lane, j)
                least = builder.select(builder.fcmp_ordered("<", score, least), score, least)
                minima.store(least, minima.row(row, i), lane, j)

    return types.void(rows, row_terms, panels, word_terms, scores, minima, types.int64, types.int64), generate


@intrinsic
def at_most(typing: Any, values: Any, row: Any, start: Any, limit: Any) -> Any:
    """A mask whose bit j says that values[row, start + j] ≤ limit, for j below MASK_BITS."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (values,) = Memory.of(context, builder, signature, arguments)
        row, start, limit = arguments[1:]
        loaded = values.load(ir.VectorType(FLOAT, MASK_BITS), values.row(row), start)
        return builder.bitcast(builder.fcmp_ordered("<=", loaded, broadcast(builder, limit, MASK_BITS)), LONG)

    return types.int64(values, types.int64, types.int64, types.float32), generate


@intrinsic
def count_bits(typing: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
