"""Arithmetic on boxes: (x1, y1, x2, y2)."""

from typing import Any

from whatmoved.geometry import Bounds
from whatmoved.simd.compiler import inlined


@inlined
def grown(box: Bounds, across: float, down: float) -> Bounds:
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


@inlined
def area_of(box: Bounds) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


@inlined
def shared_area(a: Bounds, b: Bounds) -> float:
    across, down = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return across * down if across > 0 and down > 0 else 0.0


@inlined
def bounds_of(record: Any) -> Bounds:
    """The box around what a blob or a target shows."""
    return record.x1, record.y1, record.x2, record.y2
