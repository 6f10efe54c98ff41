"""Explicit vector code for numba kernels, where numba's vectoriser cannot find it by itself.

A function decorated with `traced` runs once, at compile time, on `Value`s that emit LLVM instructions. Python loops
and lists in it are therefore unrolled; `steps`, `repeat_while` and `when` emit control flow for run time. The vectors
are LLVM's generic ones, which it splits into whatever registers the processor has. Nothing checks bounds.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partialmethod
from typing import Any

import numpy as np
from llvmlite import ir

from jsrda.kernels import Deferred, cached_kernel
from jsrda.processor import processor_features

CPU_FEATURES = processor_features()
HAS_AVX512 = "+avx512f" in CPU_FEATURES
LANES = 16
# For kernels that must count their registers. NEON has 32 registers of four floats, which serve as 16 of eight.
REGISTER_LANES = 16 if HAS_AVX512 else 8 if {"+avx", "+avx2", "+neon"} & CPU_FEATURES else 4
FLOAT, INDEX, INT32 = ir.FloatType(), ir.IntType(64), ir.IntType(32)
VECTOR, REGISTER = ir.VectorType(FLOAT, LANES), ir.VectorType(FLOAT, REGISTER_LANES)
_CACHE_LINE = 64
_builder: ContextVar[Any] = ContextVar("builder")

kernel = cached_kernel(error_model="numpy", no_cfunc_wrapper=True)


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def aligned(allocate: Callable[..., np.ndarray], shape: int | tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """`np.zeros` or `np.empty`, starting on a cache line, so that a vector never straddles two."""
    size = math.prod(shape if isinstance(shape, tuple) else [shape]) * np.dtype(dtype).itemsize
    memory = allocate(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def emit() -> Any:
    return _builder.get()


def convert(value: Any, kind: Any) -> Any:
    """The LLVM value of a number, a list of lanes or a `Value`, as an INDEX, a FLOAT or a vector."""
    if not isinstance(value, Value):
        if _is_vector(kind):
            return kind([float(lane) for lane in (value if isinstance(value, list) else [value] * kind.count)])
        return kind(value)
    raw = value.raw
    if raw.type == INDEX and kind != INDEX:
        raw = emit().sitofp(raw, FLOAT)
    if _is_vector(kind) and raw.type == kind.element:
        return shuffle([Value(emit().insert_element(kind(None), raw, INT32(0)))], [0] * kind.count).raw
    return emit().fptosi(raw, INDEX) if raw.type == FLOAT and kind == INDEX else raw


def _is_vector(kind: Any) -> bool:
    return isinstance(kind, ir.VectorType)


def _common(*values: Any) -> list[Any]:
    kinds = [value.raw.type for value in values if isinstance(value, Value)]
    kind = next((kind for kind in (*filter(_is_vector, kinds), FLOAT, INDEX) if kind in kinds), VECTOR)
    return [convert(value, kind) for value in values]


class Value:
    """A run-time integer, float, vector of floats, or truth value (one or one per lane)."""

    def __init__(self, raw: Any) -> None:
        self.raw = raw

    def _arithmetic(self, name: str, reflected: bool, other: Any) -> Any:
        left, right = _common(other, self) if reflected else _common(self, other)
        if left.type == INDEX:
            return Value(getattr(emit(), name)(left, right))
        return Value(getattr(emit(), "f" + name)(left, right, flags=["contract"]))

    def _compare(self, relation: str, other: Any) -> Any:
        left, right = _common(self, other)
        return Value((emit().icmp_signed if left.type == INDEX else emit().fcmp_ordered)(relation, left, right))

    __add__ = __radd__ = partialmethod(_arithmetic, "add", False)
    __mul__ = __rmul__ = partialmethod(_arithmetic, "mul", False)
    __sub__, __rsub__ = partialmethod(_arithmetic, "sub", False), partialmethod(_arithmetic, "sub", True)
    __truediv__, __rtruediv__ = partialmethod(_arithmetic, "div", False), partialmethod(_arithmetic, "div", True)
    __lt__, __le__ = partialmethod(_compare, "<"), partialmethod(_compare, "<=")
    __gt__, __ge__ = partialmethod(_compare, ">"), partialmethod(_compare, ">=")

    def __floordiv__(self, other: Any) -> Any:
        return Value(emit().sdiv(*_common(self, other)))

    def __and__(self, other: Any) -> Any:
        return Value(emit().and_(self.raw, convert(other, self.raw.type)))

    def __or__(self, other: Any) -> Any:
        return Value(emit().or_(self.raw, other.raw))

    def __invert__(self) -> Any:
        return Value(emit().not_(self.raw))

    def __abs__(self) -> Any:
        return apply("fabs", self)

    def __bool__(self) -> bool:
        raise TypeError("a run-time value cannot steer Python: use `when` or `select`")

    def lane(self, index: Any) -> Any:
        return Value(emit().extract_element(self.raw, convert(index, INDEX)))

    def to(self, kind: Any) -> Any:
        return Value(convert(self, kind))

    def bits(self) -> Any:
        """A truth value per lane, as the bits of an integer."""
        return Value(emit().zext(emit().bitcast(self.raw, ir.IntType(self.raw.type.count)), INDEX))

    def first_true(self) -> Any:
        return Value(emit().cttz(self.bits().raw, ir.IntType(1)(1)))


class Pointer:
    """An array's memory. `pointer[i]` is the vector of the 16 elements from i on, as floats."""

    def __init__(self, raw: Any, element: Any, shape: Sequence[Any] = ()) -> None:
        self.raw, self.element, self.shape = raw, element, shape

    def row(self, index: Any) -> "Pointer":
        """`array[index]`, of a whole array in C order."""
        return self + math.prod(self.shape[1:], start=index)

    def view(self, element: Any) -> "Pointer":
        return Pointer(emit().bitcast(self.raw, element.as_pointer()), element)

    def __add__(self, offset: Any) -> "Pointer":
        return Pointer(emit().gep(self.raw, [convert(offset, INDEX)]), self.element)

    def unless(self, condition: Any, other: "Pointer") -> "Pointer":
        return Pointer(emit().select(condition.raw, other.raw, self.raw), self.element)

    def _span(self, offset: Any, count: int) -> Any:
        return emit().bitcast((self + offset).raw, ir.VectorType(self.element, count).as_pointer())

    def load(self, offset: Any, count: int = REGISTER_LANES) -> Any:
        """A vector of the elements as they are."""
        return Value(emit().load(self._span(offset, count), align=1))

    def read(self, offset: Any, count: int) -> Any:
        vector = self.load(offset, count)
        return vector if self.element == FLOAT else Value(emit().uitofp(vector.raw, ir.VectorType(FLOAT, count)))

    def __getitem__(self, offset: Any) -> Any:
        return self.read(offset, LANES)

    def __setitem__(self, offset: Any, value: Any) -> None:
        raw = value.raw if isinstance(value, Value) and _is_vector(value.raw.type) else None
        raw = convert(value, VECTOR) if raw is None else raw
        if self.element != FLOAT:
            raw = emit().fptoui(raw, ir.VectorType(self.element, raw.type.count))
        emit().store(raw, self._span(offset, raw.type.count), align=1)

    def prefetch(self, offset: Any) -> None:
        """Start to fetch an element's cache line. Any address will do."""
        address = (self + offset).view(ir.IntType(8)).raw
        # To read data, into the second level.
        call_llvm("llvm.prefetch.p0", ir.VoidType(), address, INT32(0), INT32(2), INT32(1))

    def item(self, offset: Any) -> Any:
        return Value(emit().load((self + offset).raw))

    def set_item(self, offset: Any, value: Any) -> None:
        emit().store(convert(value, self.element), (self + offset).raw)


class Variable:
    """A value that run-time loops and branches may change. Plain numbers start a vector of `kind`."""

    def __init__(self, initial: Any, kind: Any = VECTOR) -> None:
        from numba.core import cgutils

        raw = initial.raw if isinstance(initial, Value) else convert(initial, kind)
        self._slot = cgutils.alloca_once(emit(), raw.type)
        emit().store(raw, self._slot)

    @property
    def value(self) -> Any:
        return Value(emit().load(self._slot))

    @value.setter
    def value(self, value: Any) -> None:
        emit().store(value.raw, self._slot)


def call_llvm(name: str, result: Any, *raws: Any) -> Any:
    """An LLVM intrinsic of any signature, on bare LLVM values."""
    from numba.core import cgutils

    kind = ir.FunctionType(result, [raw.type for raw in raws])
    return emit().call(cgutils.get_or_insert_function(emit().module, kind, name), raws)


def call(name: str, *operands: Any) -> Any:
    """An LLVM intrinsic whose operands and result are all of one type."""
    raws = _common(*operands)
    return Value(call_llvm(name, raws[0].type, *raws))


def apply(name: str, value: Any, *others: Any) -> Any:
    """One of LLVM's functions of floats or vectors: fabs, sqrt, floor, rint, minnum or fmuladd."""
    kind = value.raw.type
    return call(f"llvm.{name}.{f'v{kind.count}' if _is_vector(kind) else ''}f32", value, *others)


def select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return Value(emit().select(condition.raw, *_common(chosen, otherwise)))


def minimum(value: Any, other: Any) -> Any:
    return select(value < other, value, other)


def maximum(value: Any, other: Any) -> Any:
    return select(value > other, value, other)


def clamp(value: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(value, low), high)


def shuffle(vectors: Sequence[Any], lanes: Sequence[int]) -> Any:
    """The given lanes of one vector, or of two laid end to end."""
    order = ir.VectorType(INT32, len(lanes))(list(lanes))
    return Value(emit().shuffle_vector(vectors[0].raw, vectors[-1].raw, order))


def permute(vector: Any, lanes: Any) -> Any:
    """`shuffle` with lanes that are known only at run time, as floats. It needs AVX-512."""
    places = emit().fptosi(lanes.raw, ir.VectorType(INT32, LANES))
    return Value(call_llvm("llvm.x86.avx512.permvar.sf.512", VECTOR, vector.raw, places))


def straddle(first: Any, second: Any, start: int) -> Any:
    """The 16 floats from `start` on, of two vectors laid end to end."""
    if not HAS_AVX512:
        return shuffle([first, second], range(start, start + LANES))
    from llvmlite import binding

    # For floats, LLVM would choose a general permutation, which makes optical flow a tenth slower.
    binding.initialize_native_asmparser()
    kind = ir.FunctionType(VECTOR, [VECTOR, VECTOR])
    return Value(emit().asm(kind, f"valignd $${start}, $1, $2, $0", "=v,v,v", [first.raw, second.raw], False))


def fold(vector: Any, combine: Callable[[Any, Any], Any], period: int = 1) -> Any:
    """Every lane combined with all lanes that are a multiple of `period` away."""
    count = vector.raw.type.count
    while period < count:
        vector = combine(vector, shuffle([vector], [lane ^ period for lane in range(count)]))
        period *= 2
    return vector


def steps(start: Any, stop: Any, step: int = 1) -> Iterator[Any]:
    """A run-time `range`."""
    from numba.core import cgutils

    with cgutils.for_range_slice(emit(), *(convert(bound, INDEX) for bound in (start, stop, step))) as (index, _):
        yield Value(index)


def when(condition: Any) -> Any:
    return emit().if_then(condition.raw)


@contextmanager
def repeat_while(condition: Callable[[], Any]) -> Iterator[None]:
    body, end = emit().append_basic_block(), emit().append_basic_block()
    emit().cbranch(condition().raw, body, end)
    emit().position_at_end(body)
    yield
    emit().cbranch(condition().raw, body, end)
    emit().position_at_end(end)


def traced(function: Callable[..., Any]) -> Any:
    """Make `function` callable from kernels. It takes contiguous arrays, seen as `Pointer`s, int64s and float32s.

    It returns an int64, unless it is annotated to return None.
    """
    return Deferred(function, _as_intrinsic)


def _as_intrinsic(function: Callable[..., Any]) -> Any:
    from numba import types
    from numba.core import cgutils
    from numba.extending import intrinsic

    returns = types.none if function.__annotations__["return"] is None else types.int64

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def wrap(kind: Any, raw: Any) -> Any:
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, raw)
                shape = [*map(Value, cgutils.unpack_tuple(builder, array.shape))]
                return Pointer(array.data, context.get_data_type(kind.dtype), shape)
            return Value(raw)

        token = _builder.set(builder)
        result = function(*map(wrap, signature.args[0], cgutils.unpack_tuple(builder, arguments[0])))
        _builder.reset(token)
        return context.get_dummy_value() if result is None else result.raw

    def declare(typing_context: Any, *kinds: Any) -> Any:
        return returns(types.StarArgTuple.from_types(kinds)), generate

    declare.__name__, declare.__doc__ = function.__name__, function.__doc__
    return intrinsic(declare)
