"""The vector instructions of the nearest-word search.

Rows and words are rounded to 8-bit integers. With VNNI a 32-bit lane holds four of them, with plain AVX2 two, and
on any other processor one, as a float. All sum exactly, so the products are the same.
"""

import math
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir

from jsrda.encoding.distances import chosen_rows, lane_totals
from jsrda.lanes import (
    CPU_FEATURES,
    FLOAT,
    HAS_AVX512,
    INT32,
    REGISTER,
    REGISTER_LANES,
    Value,
    Variable,
    apply,
    call,
    call_llvm,
    emit,
    fold,
    minimum,
    select,
    steps,
    traced,
)

_VNNI = ("+avx512vnni" if HAS_AVX512 else "+avxvnni") in CPU_FEATURES
PER_LANE = 4 if _VNNI else 2 if "+avx2" in CPU_FEATURES and not HAS_AVX512 else 1
ROW_TYPE, WORD_TYPE = {4: (np.int8, np.uint8), 2: (np.int16, np.int16), 1: (np.float32, np.float32)}[PER_LANE]
# VNNI wants one side unsigned, so words are stored with this added.
WORD_OFFSET = 128
# A tile's sums fill the registers: 24 of 32, or 12 of 16.
TILE_ROWS, TILE_WORDS = 6, 64 if HAS_AVX512 else 2 * REGISTER_LANES
MASK_BITS = 64

_LANE = INT32 if PER_LANE > 1 else FLOAT
_ZEROS = Value(ir.VectorType(_LANE, REGISTER_LANES)(None))


def _accumulate(sums: Any, words: Any, row: Any) -> Any:
    if _VNNI:
        return call(f"llvm.x86.avx512.vpdpbusd.{32 * REGISTER_LANES}", sums, words, row)
    if PER_LANE == 2:
        return Value(emit().add(sums.raw, _pair_products(words, row.to(sums.raw.type))))
    return apply("fmuladd", words, row, sums)


def _pair_products(words: Any, row: Any) -> Any:
    """In each lane, the sum of the products of its two halves."""
    halves = (emit().bitcast(each.raw, ir.VectorType(ir.IntType(16), 2 * REGISTER_LANES)) for each in (words, row))
    return call_llvm("llvm.x86.avx2.pmadd.wd", words.raw.type, *halves)


@traced
def score_tile(
    rows: Any, row_steps: Any, offsets: Any, panels: Any, terms: Any, scores: Any, minima: Any, row: Any, panel: Any
) -> None:
    """Score TILE_ROWS rows, from `row` on, against one panel of TILE_WORDS words.

    scores[i, j] = terms[1, j] + terms[0, j]·row_steps[i]·(rows[i]·word j − offsets[i]), and minima[i, j % MASK_BITS]
    is lowered to it. `panels` is (panels, steps, TILE_WORDS·PER_LANE).
    """
    columns = range(0, TILE_WORDS, REGISTER_LANES)
    sums = {(i, j): Variable(_ZEROS) for i in range(TILE_ROWS) for j in columns}
    for step in steps(0, panels.shape[1]):
        words = {j: panels.row(panel).view(_LANE).load(step * TILE_WORDS + j) for j in columns}
        for i in range(TILE_ROWS):
            value = rows.row(row + i).view(_LANE).item(step)
            for j in columns:
                sums[i, j].value = _accumulate(sums[i, j].value, words[j], value)

    builder, first = emit(), panel * TILE_WORDS
    for i in range(TILE_ROWS):
        scale, offset = (each.item(row + i).to(REGISTER).raw for each in (row_steps, offsets))
        least = minima.row(row + i) + (first & MASK_BITS - 1)
        for j in columns:
            # Bare instructions take the kernel's fastmath. `Value`'s would round otherwise, and so change codebooks.
            product = _as_floats(sums[i, j].value)
            product = builder.fmul(builder.fsub(product, offset), builder.fmul(scale, terms.load(first + j).raw))
            score = Value(builder.fadd(product, terms.row(1).load(first + j).raw))
            scores.row(row + i)[first + j] = score
            least[j] = apply("minnum", score, least.load(j))  # `minimum` would become a masked store, slow on AVX2


@traced
def multiply_some(rows: Any, row: Any, words: Any, chosen: Any, first: Any, last: Any, found: Any) -> None:
    """found[i] = rows[row]·words[chosen[i]], for AT_ONCE values of i from `first` on."""
    others = [other.view(_LANE) for other in chosen_rows(words, chosen, first, last)]
    sums = [Variable(_ZEROS) for _ in others]
    for column in steps(0, rows.shape[1] // PER_LANE, REGISTER_LANES):
        values = rows.row(row).view(_LANE).load(column)
        for other, total in zip(others, sums, strict=True):
            total.value = _accumulate(total.value, other.load(column), values)
    found[first] = lane_totals([Value(_as_floats(total.value)) for total in sums])


def _as_floats(sums: Any) -> Any:
    return emit().sitofp(sums.raw, REGISTER) if PER_LANE > 1 else sums.raw


@traced
def mask_at_most(values: Any, row: Any, start: Any, limit: Any) -> Any:
    """A mask whose bit j says that values[row, start + j] ≤ limit, a float32, for j below MASK_BITS."""
    return (values.row(row).load(start, MASK_BITS) <= limit).bits()


@traced
def kth_least(values: Any, row: Any, rank: Any, result: Any) -> None:
    """result[0] is the rank-th least of a row of MASK_BITS values, counted from 1."""
    own = values.row(row)
    vectors = [own.load(lane) for lane in range(0, MASK_BITS, REGISTER_LANES)]
    counts = [Variable(0, REGISTER) for _ in vectors]
    for lane in steps(0, MASK_BITS):
        for vector, count in zip(vectors, counts, strict=True):
            count.value = select(vector >= own.item(lane), count.value + 1, count.value)
    enough = (select(count.value >= rank, vector, math.inf) for vector, count in zip(vectors, counts, strict=True))
    result.set_item(0, fold(reduce(minimum, enough), minimum).lane(0))


@traced
def count_bits(mask: Any) -> Any:
    return Value(emit().ctpop(mask.raw))
