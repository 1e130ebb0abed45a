"""Four floats at once, for compiled code.

A tableau is too small for LLVM's loop vectoriser, whose set-up costs more than it saves. These
values are plain LLVM vectors, which it lowers to whatever the processor has. They take `+`, `-`
and `*`, with each other or with a number.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from otpop.jit.compiler import Function, jitable

LANES = 4
Lanes = Any
_DOUBLES, _LONGS = (ir.VectorType(kind, LANES) for kind in (ir.DoubleType(), ir.IntType(64)))
_INDEX = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _operation(build: Callable[..., Any], result: Any = _lanes) -> Function:
    """Make `build(builder, *vectors)` callable in compiled code. A number fills all lanes."""

    def typer(typing_context: Any, *kinds: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vectors = [builder.extract_value(arguments[0], i) for i in range(len(kinds[0]))]
            for place, kind in enumerate(kinds[0]):
                if kind != _lanes:
                    number = context.cast(builder, vectors[place], kind, types.float64)
                    first = builder.insert_element(_DOUBLES(None), number, _INDEX(0))
                    vectors[place] = _shuffle(builder, first, [0] * LANES)
            return build(builder, *vectors)

        kinds = (types.StarArgTuple.from_types(kinds),)
        return result(*kinds), lower

    return intrinsic(typer)  # type: ignore[no-any-return]


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)(order))


def _across(combine: Callable[..., Any]) -> Function:
    """The operation that combines all four lanes, and leaves the result in each."""

    def build(builder: Any, vector: Any) -> Any:
        for order in ([1, 0, 3, 2], [2, 3, 0, 1]):
            vector = combine(builder, vector, _shuffle(builder, vector, order))
        return vector

    return _operation(build)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _multiply_add(builder: Any, *vectors: Any) -> Any:
    kind = ir.FunctionType(_DOUBLES, [_DOUBLES] * 3)
    return builder.call(get_or_insert_function(builder.module, kind, "llvm.fmuladd.v4f64"), vectors)


def _bits_below(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


def _low_bits_as_exponent(builder: Any, vector: Any) -> Any:
    shifted = builder.shl(builder.bitcast(vector, _LONGS), _LONGS([52] * LANES))
    return builder.bitcast(shifted, _DOUBLES)


spread = _operation(lambda builder, number: number)
numbered = _operation(lambda builder, first: builder.fadd(first, _DOUBLES([0.0, 1.0, 2.0, 3.0])))
first_lane = _operation(lambda builder, a: builder.extract_element(a, _INDEX(0)), types.float64)
lesser, greater = _operation(_lesser), _operation(_greater)
least, greatest, total = _across(_lesser), _across(_greater), _across(ir.IRBuilder.fadd)
multiply_add = _operation(_multiply_add)
#: `if_below(a, b, yes, no)` is `yes` in the lanes where a < b, and `no` in the others.
if_below = _operation(lambda ir, a, b, yes, no: ir.select(ir.fcmp_ordered("<", a, b), yes, no))
#: `bits_below(a, b)` is an integer with bit i set if a < b in lane i.
bits_below = _operation(_bits_below, types.int64)
_as_exponent = _operation(_low_bits_as_exponent)


def _overload(symbol: Any, build: Callable[..., Any]) -> None:
    operation = _operation(build)
    overload(symbol, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: operation(a, b)) if _lanes in (a, b) else None
    )


_overload(operator.add, ir.IRBuilder.fadd)
_overload(operator.sub, ir.IRBuilder.fsub)
_overload(operator.mul, ir.IRBuilder.fmul)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _DOUBLES.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """The four cells of a float64 array from `index` on, unchecked."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *arguments), align=8)

    return _lanes(array, types.intp), lower


@intrinsic  # type: ignore[untyped-decorator]
def store(typing_context: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the four cells of a float64 array from `index` on, unchecked."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _lanes), lower


_C = tuple(1 / math.factorial(n) for n in range(12))
_LN2 = math.log(2)
_ROUNDER = 2.0**52 + 1023  # a sum with this is a whole number whose low bits are a biased exponent


@jitable
def decay(x: Lanes) -> Lanes:
    """exp(-x) for x ≥ 0, to a relative error below 1e-13; exactly 0 from x = 709."""
    x = lesser(x, 709.0)
    rounded = multiply_add(x, -1 / _LN2, _ROUNDER)
    r = multiply_add(_ROUNDER - rounded, _LN2, 0.0 - x)
    r2 = r * r
    low = multiply_add(multiply_add(_C[3], r, _C[2]), r2, multiply_add(_C[1], r, _C[0]))
    middle = multiply_add(multiply_add(_C[7], r, _C[6]), r2, multiply_add(_C[5], r, _C[4]))
    high = multiply_add(multiply_add(_C[11], r, _C[10]), r2, multiply_add(_C[9], r, _C[8]))
    r4 = r2 * r2
    return multiply_add(multiply_add(high, r4, middle), r4, low) * _as_exponent(rounded)
