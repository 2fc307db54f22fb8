"""Deciding which targets are objects, on evidence gathered over time.

A target is confirmed once it has travelled, or has moved distinctly where things do not keep
moving. Leaves, balloons, clocks, light and codec marks do neither.
"""

import math
from typing import Any

from whatmoved.geometry import Bounds
from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import bounds_of, grown
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes, Floats
from whatmoved.tracking.targets import (
    BRIEF,
    CONFIRMED,
    FAINT,
    RESTLESS,
    STILL,
    has_travelled,
    length,
    size_of,
)

_LEAST_SIGHTINGS = 3
"""Two sightings may be two things. A third where they point to is the same one."""


@kernel
def confirm(
    targets: Any,
    mask: Bytes,
    stirs: Bytes,
    restlessness: Floats,
    cell: int,
    age: float,
    step: float,
    time: float,
    p: Parameters,
) -> None:
    """Weigh this frame's evidence. `step` is the seconds that `stirs` covers, or 0 if it is old."""
    rows, columns = mask.shape
    for index in range(len(targets)):
        target = targets[index]
        if not target.area:
            continue
        box = bounds_of(target)
        if not target.sightings:
            _set_origin(target, box)
            margin = size_of(target) / 2
            target.restlessness = _mean(restlessness, grown(box, margin, margin), cell)
        target.sightings += 1
        across = _shift(target.origin[0], box[0], target.origin[2], box[2], columns)
        down = _shift(target.origin[1], box[1], target.origin[3], box[3], rows)
        needed = min(p.travel * size_of(target), p.most_travel * math.sqrt(rows * columns))
        needed = max(needed, p.least_travel)
        if has_travelled(target):
            needed *= p.onward_travel
        else:
            needed *= 1 + p.restless_travel * target.restlessness
        if length(across, down) > needed and target.sightings >= _LEAST_SIGHTINGS:
            _set_origin(target, box)
            target.moved_at = target.travelled_at = time
            target.doubt = CONFIRMED
        if step:
            _weigh_stirs(target, stirs, restlessness, cell, rows * columns, age, step, time, p)


@inlined
def _weigh_stirs(
    target: Any,
    stirs: Bytes,
    restlessness: Floats,
    cell: int,
    pixels: int,
    age: float,
    step: float,
    time: float,
    p: Parameters,
) -> None:
    box = bounds_of(target)
    share = _mean(stirs, box, cell)
    if has_travelled(target):
        if share > p.stir_share + 2 * _mean(restlessness, box, cell):
            target.moved_at = time
        return
    if share > p.stir_share and target.stirred < p.nuisance_seconds:
        target.moved_at = time
    is_distinct = share > max(p.distinct_share, p.distinct_ratio * target.restlessness)
    target.stirred += step * (is_distinct | (target.doubt == CONFIRMED))
    if target.doubt == CONFIRMED:
        return
    # Until the place has been watched for a while, it may be restless for all we know.
    is_known = age - (time - target.born) >= p.head_start
    if time - target.born + step < p.distinct_seconds:
        target.doubt = BRIEF
    elif target.area < p.distinct_area * pixels:
        target.doubt = FAINT
    elif target.stirred >= p.distinct_seconds and is_known:
        target.doubt = CONFIRMED
    else:
        target.doubt = RESTLESS if target.moved_at > target.born + step else STILL


@inlined
def _set_origin(target: Any, box: Bounds) -> None:
    for side in range(4):
        target.origin[side] = box[side]


@inlined
def _shift(low: float, new_low: float, high: float, new_high: float, limit: int) -> float:
    """How far both of two opposite edges have moved. One that the picture cuts off has no say."""
    first, second = new_low - low, new_high - high
    if max(low, new_low) <= 0:
        return abs(second)
    if min(high, new_high) >= limit:
        return abs(first)
    return min(abs(first), abs(second)) if first * second > 0 else 0.0


@inlined
def _mean(cells: Any, box: Bounds, cell: int) -> float:
    rows, columns = cells.shape
    left, top = max(int(box[0] / cell), 0), max(int(box[1] / cell), 0)
    right, bottom = min(math.ceil(box[2] / cell), columns), min(math.ceil(box[3] / cell), rows)
    total = 0.0
    for row in range(top, bottom):
        for column in range(left, right):
            total += cells[row, column]
    return total / max((right - left) * (bottom - top), 1)
