"""Arithmetic on 16 pixels at once, for use inside kernels.

Lanes take `+ - * /` and comparisons, with each other and with numbers. Comparisons give flags,
which take `& | ~`. `memory` moves lanes to and from arrays.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from whatmoved.simd.vectors import (
    FLOATS,
    INTEGERS,
    WIDTH,
    FlagsType,
    LanesType,
    pack,
    planewise,
    shuffle,
    unpack,
    widest,
)

type Lanes = Any
type Flags = Any

primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic
"""Declares an operation by its types and its LLVM code. Callers leave out the first argument."""


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        kind = ir.FunctionType(FLOATS, [FLOATS])
        function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, [vector])

    return planewise(emit)


def _choose(sign: str) -> Callable[..., Any]:
    return planewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b))


@primitive
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""
    return LanesType()(number), planewise(lambda builder, vector: vector)


@primitive
def minimum(typing: Any, a: Any, b: Any) -> Any:
    return widest(a, b)(a, b), _choose("<")


@primitive
def maximum(typing: Any, a: Any, b: Any) -> Any:
    return widest(a, b)(a, b), _choose(">")


@primitive
def clip(typing: Any, value: Any, low: Any, high: Any) -> Any:
    def emit(builder: Any, value: Any, low: Any, high: Any) -> Any:
        value = builder.select(builder.fcmp_ordered(">", value, low), value, low)
        return builder.select(builder.fcmp_ordered("<", value, high), value, high)

    return widest(value, low, high)(value, low, high), planewise(emit)


@primitive
def absolute(typing: Any, value: Any) -> Any:
    return value(value), _llvm("fabs")


@primitive
def root(typing: Any, value: Any) -> Any:
    return value(value), _llvm("sqrt")


@primitive
def rough_log2(typing: Any, value: Any) -> Any:
    """log₂ of positive numbers: exact at powers of two, and straight between them."""

    def emit(builder: Any, vector: Any) -> Any:
        bits = builder.sitofp(builder.bitcast(vector, INTEGERS), FLOATS)
        return builder.fsub(builder.fmul(bits, FLOATS([2.0**-23] * WIDTH)), FLOATS([127] * WIDTH))

    return value(value), planewise(emit)


@primitive
def where(typing: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        select = planewise(lambda builder, a, b: builder.select(values[0], a, b))
        return select(context, builder, signature.return_type(*signature.args[1:]), values[1:])

    return widest(chosen, otherwise)(flags, chosen, otherwise), generate


@primitive
def total(typing: Any, value: Any) -> Any:
    """The sum of the planes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return pack(builder, [reduce(builder.fadd, unpack(context, builder, value, values[0]))])

    return LanesType()(value), generate


@primitive
def across(typing: Any, value: Any) -> Any:
    """The sum of one plane's lanes, as a number."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (vector,) = unpack(context, builder, value, values[0])
        for half in (8, 4, 2, 1):
            other = shuffle(builder, vector, [lane ^ half for lane in range(WIDTH)])
            vector = builder.fadd(vector, other)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(value), generate


@primitive
def plane(typing: Any, value: Any, index: Any) -> Any:
    """One plane, chosen by a literal index."""
    if not isinstance(index, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return pack(builder, [builder.extract_value(values[0], index.literal_value)])

    return LanesType()(value, index), generate


@primitive
def stack(typing: Any, parts: Any) -> Any:
    """A tuple of lanes and numbers as one value with all their planes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = []
        for index, kind in enumerate(parts):
            vectors += unpack(context, builder, kind, builder.extract_value(values[0], index))
        return pack(builder, vectors)

    return LanesType(sum(widest(kind).planes for kind in parts))(parts), generate


def _bits_are(sign: str, pattern: int) -> Callable[..., Any]:
    bits = ir.IntType(WIDTH)
    return lambda context, builder, signature, values: builder.icmp_unsigned(
        sign, builder.bitcast(values[0], bits), bits(pattern)
    )


@primitive
def any_of(typing: Any, flags: Any) -> Any:
    return types.boolean(flags), _bits_are("!=", 0)


@primitive
def all_of(typing: Any, flags: Any) -> Any:
    return types.boolean(flags), _bits_are("==", 2**WIDTH - 1)


@primitive
def no_flags(typing: Any) -> Any:
    """False in every lane."""
    return FlagsType()(), lambda *_: ir.VectorType(ir.IntType(1), WIDTH)(None)
