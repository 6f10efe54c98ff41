"""The vector instructions of the nearest-word search, in LLVM IR, which numba's vectoriser cannot find by itself.

Rows and words are rounded to 8-bit integers. With VNNI a 32-bit lane holds four of them; on any other processor it
holds one, as a float. Both sum exactly, so the products are the same.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

# numba compiles for the same features, and keys its cache by them.
_FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
_WIDE = "+avx512f" in _FEATURES
_VNNI = ("+avx512vnni" if _WIDE else "+avxvnni") in _FEATURES
_LANES = 16 if _WIDE else 8

ROW_TYPE, WORD_TYPE, PER_LANE = (np.int8, np.uint8, 4) if _VNNI else (np.float32, np.float32, 1)
# VNNI wants one side unsigned, so words are stored with this added.
WORD_OFFSET = 128
# A tile's sums fill the registers: 24 of 32, or 12 of 16.
TILE_ROWS, TILE_WORDS = 6, 64 if _WIDE else 16
MASK_BITS = 64

_INT, _LONG, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_FLOATS = ir.VectorType(_FLOAT, _LANES)
_LANE = _INT if _VNNI else _FLOAT
_SUMS = ir.VectorType(_LANE, _LANES)


def _multiply_add(builder: Any, sums: Any, words: Any, row: Any) -> Any:
    name, operands = f"llvm.fmuladd.v{_LANES}f32", [words, row, sums]
    if _VNNI:
        name, operands = f"llvm.x86.avx512.vpdpbusd.{32 * _LANES}", [sums, words, row]
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_SUMS, [_SUMS] * 3), name)
    return builder.call(function, operands)


def _broadcast(builder: Any, value: Any, lanes: int = _LANES) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes)(None))


class _Memory:
    """A contiguous array, addressed in 32-bit lanes by the sum of some offsets."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, builder, value)
        self.builder = builder
        self.start = builder.bitcast(array.data, _INT.as_pointer())
        self.shape = cgutils.unpack_tuple(builder, array.shape)
        self.stride = builder.lshr(builder.extract_value(array.strides, 0), _LONG(2))

    def row(self, first: Any, further: int = 0) -> Any:
        return self.builder.mul(self.builder.add(first, _LONG(further)), self.stride)

    def load(self, kind: Any, *offsets: Any) -> Any:
        return self.builder.load(self._pointer(kind, offsets), align=4)

    def store(self, value: Any, *offsets: Any) -> None:
        self.builder.store(value, self._pointer(value.type, offsets), align=4)

    def _pointer(self, kind: Any, offsets: tuple[Any, ...]) -> Any:
        pointer = self.start
        for offset in offsets:
            pointer = self.builder.gep(pointer, [_LONG(offset) if isinstance(offset, int) else offset])
        return self.builder.bitcast(pointer, kind.as_pointer())


@intrinsic
def score_tile(
    typing: Any, rows: Any, row_terms: Any, panels: Any, word_terms: Any, scores: Any, minima: Any, row: Any, panel: Any
) -> Any:
    """Score TILE_ROWS rows, from `row` on, against one panel of TILE_WORDS words.

    scores[i, j] = word_terms[1, j] + word_terms[0, j]·row_terms[i, 0]·(rows[i]·word j − row_terms[i, 1]), and
    minima[i, j % MASK_BITS] is lowered to it. `panels` is (panels, steps, TILE_WORDS·PER_LANE).
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, row_terms, panels, word_terms, scores, minima = (
            _Memory(context, builder, *array) for array in zip(signature.args[:6], arguments[:6], strict=True)
        )
        row, panel = arguments[6:]
        columns = range(0, TILE_WORDS, _LANES)
        sums = {(i, j): cgutils.alloca_once_value(builder, _SUMS(None)) for i in range(TILE_ROWS) for j in columns}
        with cgutils.for_range(builder, panels.shape[1]) as loop:
            step = builder.mul(loop.index, _LONG(TILE_WORDS))
            words = {j: panels.load(_SUMS, panels.row(panel), step, j) for j in columns}
            for i in range(TILE_ROWS):
                value = _broadcast(builder, rows.load(_LANE, rows.row(row, i), loop.index))
                for j in columns:
                    builder.store(_multiply_add(builder, builder.load(sums[i, j]), words[j], value), sums[i, j])

        word = builder.mul(panel, _LONG(TILE_WORDS))
        lane = builder.urem(word, _LONG(MASK_BITS))
        for i in range(TILE_ROWS):
            scale, offset = (_broadcast(builder, row_terms.load(_FLOAT, row_terms.row(row, i), k)) for k in (0, 1))
            for j in columns:
                product = builder.load(sums[i, j])
                product = builder.fsub(builder.sitofp(product, _FLOATS) if _VNNI else product, offset)
                product = builder.fmul(product, builder.fmul(scale, word_terms.load(_FLOATS, word, j)))
                score = builder.fadd(product, word_terms.load(_FLOATS, word_terms.stride, word, j))
                scores.store(score, scores.row(row, i), word, j)
                least = minima.load(_FLOATS, minima.row(row, i), lane, j)
                least = builder.select(builder.fcmp_ordered("<", score, least), score, least)
                minima.store(least, minima.row(row, i), lane, j)

    return types.void(rows, row_terms, panels, word_terms, scores, minima, types.int64, types.int64), generate


@intrinsic
def at_most(typing: Any, values: Any, row: Any, start: Any, limit: Any) -> Any:
    """A mask whose bit j says that values[row, start + j] ≤ limit, for j below MASK_BITS."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _Memory(context, builder, signature.args[0], arguments[0])
        row, start, limit = arguments[1:]
        loaded = values.load(ir.VectorType(_FLOAT, MASK_BITS), values.row(row), start)
        return builder.bitcast(builder.fcmp_ordered("<=", loaded, _broadcast(builder, limit, MASK_BITS)), _LONG)

    return types.int64(values, types.int64, types.int64, types.float32), generate


@intrinsic
def count_bits(typing: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
