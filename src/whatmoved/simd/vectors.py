"""Numba types for explicit vectors, and their operators. Kernels use them through `lanes`.

A `Lanes` value is one or more planes of 16 float32 numbers: a plane for each colour channel, say.
Numbers and single planes broadcast. LLVM maps a plane to AVX-512, AVX2, SSE or NEON registers.
Nothing is fused or reordered, so every processor computes the same bits.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

WIDTH = 16
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, planes: int = 1) -> None:
        self.planes = planes
        super().__init__(f"Lanes{planes}")


class FlagsType(types.Type):  # type: ignore[misc]
    """One truth value a lane."""

    def __init__(self) -> None:
        super().__init__("Flags")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.ArrayType(FLOATS, kind.planes))


@register_model(FlagsType)
class _FlagsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: FlagsType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(1), WIDTH))


def widest(*kinds: Any) -> LanesType:
    """The type that operands of these types broadcast to."""
    return LanesType(max(getattr(kind, "planes", 1) for kind in kinds))


def shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(INTEGERS, order))


def unpack(context: Any, builder: Any, kind: Any, value: Any, planes: int = 1) -> list[Any]:
    """A number or lanes as LLVM vectors, broadcast to at least `planes` of them."""
    if isinstance(kind, LanesType):
        vectors = [builder.extract_value(value, plane) for plane in range(kind.planes)]
    else:
        number = context.cast(builder, value, kind, types.float32)
        first = builder.insert_element(FLOATS(ir.Undefined), number, ir.IntType(32)(0))
        vectors = [shuffle(builder, first, [0] * WIDTH)]
    return vectors * planes if len(vectors) == 1 else vectors


def pack(builder: Any, vectors: list[Any]) -> Any:
    value = ir.ArrayType(FLOATS, len(vectors))(ir.Undefined)
    for plane, vector in enumerate(vectors):
        value = builder.insert_value(value, vector, plane)
    return value


def planewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator that applies `emit(builder, *vectors)` to each plane of its operands."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        planes = widest(*signature.args).planes
        operands = [
            unpack(context, builder, kind, value, planes)
            for kind, value in zip(signature.args, values, strict=True)
        ]
        results = [emit(builder, *vectors) for vectors in zip(*operands, strict=True)]
        return results[0] if signature.return_type == FlagsType() else pack(builder, results)

    return generate


def _declare(function: Any, result: Callable[..., Any]) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, keywords: Any) -> Any:
            kind = result(*kinds)
            return None if kind is None else kind(*kinds)

    infer_global(function)(Template)


def _on_numbers(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def result(*kinds: Any) -> Any:
        if not any(isinstance(kind, LanesType) for kind in kinds):
            return None
        if compares:
            return FlagsType() if widest(*kinds).planes == 1 else None
        return widest(*kinds)

    _declare(function, result)
    for kinds in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(function, *kinds)(planewise(emit))


def _on_flags(function: Any, name: str, operands: int) -> None:
    _declare(function, lambda *kinds: FlagsType() if set(kinds) == {FlagsType()} else None)
    lower_builtin(function, *[FlagsType] * operands)(
        lambda context, builder, signature, values: getattr(builder, name)(*values)
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in "", "i":
        _on_numbers(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _instruction))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _on_numbers(
        getattr(operator, _name),
        lambda builder, left, right, sign=_sign: builder.fcmp_ordered(sign, left, right),
        compares=True,
    )
for _function in operator.and_, operator.iand:
    _on_flags(_function, "and_", 2)
for _function in operator.or_, operator.ior:
    _on_flags(_function, "or_", 2)
_on_flags(operator.invert, "not_", 1)
