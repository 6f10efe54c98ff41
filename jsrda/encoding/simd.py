"""Helpers for writing vector instructions in LLVM IR, where numba's vectoriser cannot find them by itself.

numba renews a cached kernel only when the kernel's own file changes: after editing a helper, clear the cache.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features

# numba compiles for the same features, and keys its cache by them.
FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
WIDE = "+avx512f" in FEATURES
# Floats per vector. NEON has 32 registers of four, which serve as 16 of eight.
LANES = 16 if WIDE else 8 if {"+avx", "+avx2", "+neon"} & set(FEATURES) else 4

INT, LONG, FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
FLOATS = ir.VectorType(FLOAT, LANES)


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def aligned(shape: tuple[int, ...], kind: type = np.float32) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(kind).reshape(shape)


def call(builder: Any, name: str, *operands: Any) -> Any:
    """An LLVM intrinsic whose result has the type of its first operand."""
    kind = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


def multiply_add(builder: Any, factor: Any, other: Any, addend: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", factor, other, addend)


def larger(builder: Any, this: Any, that: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", this, that), this, that)


def broadcast(builder: Any, value: Any, lanes: int = LANES) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT, lanes)(None))


class Memory:
    """A contiguous array, addressed in 32-bit lanes by a sum of offsets. In Fortran order a `row` is a column."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, builder, value)
        self.builder = builder
        self.start = builder.bitcast(array.data, INT.as_pointer())
        self.shape = cgutils.unpack_tuple(builder, array.shape)
        self.stride = builder.lshr(
            builder.extract_value(array.strides, kind.ndim - 1 if kind.layout == "F" else 0), LONG(2)
        )

    @classmethod
    def of(cls, context: Any, builder: Any, signature: Any, arguments: Any) -> list["Memory"]:
        """The arrays among an intrinsic's arguments."""
        pairs = zip(signature.args, arguments, strict=True)
        return [cls(context, builder, kind, value) for kind, value in pairs if isinstance(kind, types.Array)]

    def row(self, first: Any, further: int = 0) -> Any:
        return self.builder.mul(self.builder.add(first, LONG(further)), self.stride)

    def load(self, kind: Any, *offsets: Any) -> Any:
        return self.builder.load(self._pointer(kind, offsets), align=4)

    def store(self, value: Any, *offsets: Any) -> None:
        self.builder.store(value, self._pointer(value.type, offsets), align=4)

    def _pointer(self, kind: Any, offsets: tuple[Any, ...]) -> Any:
        pointer = self.start
        for offset in offsets:
            pointer = self.builder.gep(pointer, [LONG(offset) if isinstance(offset, int) else offset])
        return self.builder.bitcast(pointer, kind.as_pointer())
