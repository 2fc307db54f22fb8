"""Telling apart two upright figures that have been side by side since they came into view."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined
from whatmoved.simd.memory import Bytes
from whatmoved.tracking.targets import length

COLUMNS = 64
Profile = NDArray[np.float64]
"""2 × COLUMNS of scratch: how much of each column is filled, and how far down it begins."""


@inlined
def lasting_neck(
    target: Any, blob: Any, mask: Bytes, profile: Profile, elapsed: float, p: Parameters
) -> float:
    """The x at which to cut the target's blob in two, or 0.

    The neck must travel with the target: one that stays put is a pole in front of it.
    """
    x = _find_neck(blob, mask, profile, p)
    if not x:
        target.neck = max(target.neck - elapsed / 2, 0.0)
        return 0.0
    if not target.neck:
        target.neck_x, target.neck_y = x, target.y
    target.neck += elapsed
    travel = length(x - target.neck_x, target.y - target.neck_y)
    return x * ((target.neck > p.neck_seconds) & (travel > 0.25 * min(target.width, target.height)))  # type: ignore[no-any-return]


@inlined
def _find_neck(blob: Any, mask: Bytes, profile: Profile, p: Parameters) -> float:
    """Where a valley parts two tall lobes that each have a head, or 0."""
    width, height = blob.x2 - blob.x1, blob.y2 - blob.y1
    cut_off = (blob.x1 <= 0) | (blob.x2 >= mask.shape[1])
    if cut_off | (width < max(8.0, 0.4 * height)) | (width > 1.25 * height):
        return 0.0
    columns, rows = int(min(width, float(COLUMNS))), int(min(height, 32.0))
    step = width / columns
    for column in range(columns):
        x, filled, top = int(blob.x1 + (column + 0.5) * step), 0, rows
        for row in range(rows - 1, -1, -1):
            solid = mask[int(blob.y1 + (row + 0.5) * height / rows), x] != 0
            filled, top = filled + solid, row if solid else top
        profile[0, column], profile[1, column] = filled / rows, top / rows
    best, neck = float(p.neck), 0.0
    for column in range(columns // 4, columns - columns // 4):
        left, left_top = _lobe(profile, 0, column)
        right, right_top = _lobe(profile, column + 1, columns)
        slim = 1.6 * step / height
        upright = (left > max(0.6, slim * column)) & (
            right > max(0.6, slim * (columns - column - 1))
        )
        notched = profile[1, column] > max(left_top, right_top) + 0.1
        if upright & notched & (profile[0, column] < best * min(left, right)):
            best, neck = profile[0, column] / min(left, right), blob.x1 + column * step
    return neck


@inlined
def _lobe(profile: Profile, first: int, last: int) -> tuple[float, float]:
    filled, top = 0.0, 1.0
    for column in range(first, last):
        filled, top = max(filled, profile[0, column]), min(top, profile[1, column])
    return filled, top
