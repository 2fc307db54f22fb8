"""Work on 64 bytes at once, for masks and other pictures that need no floats.

As in `memory`, an index counts from the start of a C-contiguous array and is not checked. `taps`
is a tuple of offsets from `source`, which may repeat.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types

from whatmoved.simd.lanes import primitive

STRETCH = 64
_BYTES = ir.VectorType(ir.IntType(8), STRETCH)
_SUMS = ir.VectorType(ir.IntType(16), STRETCH)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _BYTES.as_pointer())


def _filter(emit: Callable[..., Any]) -> Callable[..., Any]:
    def declare(typing: Any, array: Any, target: Any, source: Any, taps: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def at(index: Any) -> Any:
                return _address(context, builder, array, values[0], index)

            offsets = [builder.extract_value(values[3], tap) for tap in range(len(taps))]
            read = [builder.load(at(builder.add(values[2], tap)), align=1) for tap in offsets]
            builder.store(emit(builder, read), at(values[1]), align=1)

        return types.none(array, types.intp, types.intp, taps), generate

    return primitive(declare)


def _sum(builder: Any, vectors: list[Any]) -> Any:
    return reduce(builder.add, [builder.zext(vector, _SUMS) for vector in vectors])


def _mean(builder: Any, vectors: list[Any]) -> Any:
    rounded = builder.add(_sum(builder, vectors), _SUMS([len(vectors) // 2] * STRETCH))
    return builder.trunc(builder.udiv(rounded, _SUMS([len(vectors)] * STRETCH)), _BYTES)


def _most(builder: Any, vectors: list[Any]) -> Any:
    # 255 is -1, so the sum counts downwards.
    half = _BYTES([-(len(vectors) // 2)] * STRETCH)
    return builder.sext(builder.icmp_signed("<", reduce(builder.add, vectors), half), _BYTES)


put_mean = _filter(_mean)
"""`put_mean(array, target, source, taps)` writes the taps' rounded mean."""
put_any = _filter(lambda builder, vectors: reduce(builder.or_, vectors))
put_all = _filter(lambda builder, vectors: reduce(builder.and_, vectors))
put_most = _filter(_most)
"""For masks of 0 and 255: dilation, erosion and the median."""


@primitive
def nonzero_bits(typing: Any, array: Any, index: Any) -> Any:
    """A bit for each byte that is not 0, the first byte's lowest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.load(_address(context, builder, array, *values), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", vector, _BYTES(None)), ir.IntType(64))

    return types.int64(array, types.intp), generate


@primitive
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(
        values[0], ir.IntType(1)(1)
    )
