"""Moving lanes to and from arrays, inside kernels.

An index counts elements from the start of a C-contiguous array of any shape, and is not checked.
`channels` is any tuple with an item a plane: its length is part of its type, so each number of
channels compiles to its own code.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numpy.typing import DTypeLike, NDArray

from whatmoved.simd.lanes import primitive
from whatmoved.simd.vectors import FLOATS, INTEGERS, LanesType, pack, shuffle, unpack
from whatmoved.simd.vectors import WIDTH as WIDTH

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Channels = tuple[int, ...]
_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no plane straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % _CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int = WIDTH) -> Any:
    array, index = signature.args[:2]
    if array.layout != "C":
        raise TypeError("lanes need a C-contiguous array")
    data = context.make_array(array)(context, builder, values[0]).data
    element = builder.gep(data, [context.cast(builder, values[1], index, types.intp)])
    vector = ir.VectorType(context.get_data_type(array.dtype), count)
    return builder.bitcast(element, vector.as_pointer())


def _to_floats(builder: Any, vector: Any, dtype: Any) -> Any:
    if dtype == types.float32:
        return vector
    widen = builder.sext if dtype.signed else builder.zext
    return builder.sitofp(widen(vector, INTEGERS), FLOATS)


def _load_planes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values)
    vectors = [
        builder.load(builder.gep(address, [ir.IntType(32)(plane)]), align=1)
        for plane in range(signature.return_type.planes)
    ]
    return pack(builder, [_to_floats(builder, v, signature.args[0].dtype) for v in vectors])


@primitive
def load(typing: Any, array: Any, index: Any) -> Any:
    """16 consecutive numbers, from float32 or from integers of up to 32 bits."""
    return LanesType()(array, index), _load_planes


@primitive
def load_planes(typing: Any, array: Any, index: Any, channels: Any) -> Any:
    """Planes that lie one after another, as `store` leaves them."""
    return LanesType(len(channels))(array, index, channels), _load_planes


@primitive
def load_pixels(typing: Any, array: Any, index: Any, channels: Any) -> Any:
    """16 pixels whose channels are interleaved, as a plane a channel."""
    count = len(channels)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mixed = builder.load(_address(context, builder, signature, values, count * WIDTH), align=1)
        orders = [list(range(first, count * WIDTH, count)) for first in range(count)]
        vectors = [shuffle(builder, mixed, order) for order in orders]
        return pack(builder, [_to_floats(builder, vector, array.dtype) for vector in vectors])

    return LanesType(count)(array, index, channels), generate


@primitive
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write the planes one after another. Integers are rounded towards zero, and must fit."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        for plane, vector in enumerate(unpack(context, builder, value, values[2])):
            if array.dtype != types.float32:
                vector = builder.trunc(builder.fptosi(vector, INTEGERS), address.type.pointee)
            builder.store(vector, builder.gep(address, [ir.IntType(32)(plane)]), align=1)

    return types.none(array, index, value), generate


@primitive
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for a cache line ahead of its use. An index outside the array is harmless."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, number, number, number])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, signature, values), voidptr_t)
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.none(array, index), generate
