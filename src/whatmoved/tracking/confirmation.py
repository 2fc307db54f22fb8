"""Deciding which targets are objects, on evidence gathered over time.

A target is confirmed once it has travelled, or has moved distinctly where things do not keep
moving. Leaves, balloons, clocks, light and codec marks do neither.
"""

import math
from typing import Any

from whatmoved.geometry import Bounds
from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import area_of, bounds_of, grown, shared_area
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes, Floats
from whatmoved.tracking.sizes import usual_area
from whatmoved.tracking.targets import (
    BRIEF,
    CONFIRMED,
    FAINT,
    LIGHT,
    RESTLESS,
    STILL,
    has_travelled,
    is_parked,
    length,
    size_of,
)


@kernel
def confirm(
    targets: Any,
    mask: Bytes,
    sizes: Floats,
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
            target.from_nowhere = age > 0 and not _is_beside(targets, target, p.engulfed_ratio)
        target.sightings += 1
        moved_at = target.moved_at
        _weigh_travel(targets, target, sizes, rows, columns, age, time, p)
        if step:
            _weigh_stirs(target, stirs, restlessness, cell, rows * columns, age, step, time, p)
        if _is_tethered(target, rows * columns, time, p):
            target.moved_at = moved_at


@inlined
def _is_tethered(target: Any, pixels: int, time: float, p: Parameters) -> Any:
    """Whether it has long swayed where it appeared, as a balloon does in gusts."""
    away = length(target.x - target.first_x, target.y - target.first_y)
    target.farthest = max(target.farthest, away)
    is_near = target.farthest < min(size_of(target), p.stride * math.sqrt(pixels))
    return is_near & (target.turns > p.strides) & (time - target.born > p.nuisance_seconds)


@inlined
def _weigh_travel(
    targets: Any,
    target: Any,
    sizes: Floats,
    rows: int,
    columns: int,
    age: float,
    time: float,
    p: Parameters,
) -> None:
    """Travel is several strides in one direction. A hop, however far, is only one.

    It takes twice as many in a restless place, and for something small that has swayed
    before, or has not yet had the time to.
    """
    box, origin = bounds_of(target), target.origin
    across = _shift(origin[0], box[0], origin[2], box[2], columns)
    down = _shift(origin[1], box[1], origin[3], box[3], rows)
    stride = min(p.stride * size_of(target), p.longest_stride * math.sqrt(rows * columns))
    strides = length(across, down) / max(stride, p.shortest_stride)
    if strides < 1:
        return
    if target.doubt and _is_within(targets, target):
        _set_origin(target, box)  # Its box may only be sliding about within another's blob.
        return
    is_onward = across * target.heading_x + down * target.heading_y > 0
    target.strides = target.strides + min(strides, p.strides - 1) if is_onward else 1.0
    target.heading_x, target.heading_y = across, down
    target.turns += not is_onward
    _set_origin(target, box)
    target.moved_at = time
    if not has_travelled(target):
        # Noise hops about in small blobs, for a few frames. So do feet and shadows.
        is_small = target.area < p.distinct_area * rows * columns
        is_fleeting = is_small and time - target.born < p.least_confidence
        may_sway = is_small and (target.turns > 1 or age < 2 * p.head_start)
        unrest = 1.0 if may_sway else target.restlessness / p.restless_share
        needed = p.strides * (1 + min(unrest, 1.0))
        if target.strides + 0.5 < needed or is_fleeting:
            return
        is_whole = target.area > p.minor_piece * usual_area(target.y2, sizes, p)
        if not is_whole and _is_beside(targets, target, p.fragment_share):
            return
        target.stirred = 0.0
    target.travelled_at, target.doubt = time, CONFIRMED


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
            target.stirred += step * is_parked(target, time, p)
        return
    if share > p.stir_share and target.stirred < p.nuisance_seconds:
        target.moved_at = time
    # A leaf may stir as much as its tree does. Nothing large stirs all over by chance.
    ratio = p.distinct_ratio * min(p.light_area * pixels / target.area, 1.0)
    is_distinct = share > max(p.distinct_share, ratio * target.restlessness)
    target.stirred += step * (is_distinct | (target.doubt == CONFIRMED))
    if target.doubt in (CONFIRMED, LIGHT):
        return
    # Until the place has been watched for a while, it may be restless for all we know.
    is_known = age - (time - target.born) >= p.head_start
    is_sudden = (time - target.born < p.flash_seconds) & (step < p.glitch_seconds)
    if time - target.born + step < p.distinct_seconds:
        target.doubt = BRIEF
    elif target.area < p.distinct_area * pixels:
        target.doubt = FAINT
    elif target.stirred >= p.distinct_seconds and is_known:
        target.doubt = CONFIRMED
    elif target.from_nowhere and is_sudden and share < p.distinct_share / 3:
        target.doubt = LIGHT
    else:
        target.doubt = RESTLESS if target.moved_at > target.born + step else STILL


@inlined
def _is_within(targets: Any, target: Any) -> bool:
    """Whether most of its box lies in that of an older target in the same blob."""
    box = bounds_of(target)
    for index in range(len(targets)):
        other = targets[index]
        is_host = other.blob == target.blob and other.born < target.born
        if is_host and 2 * shared_area(box, bounds_of(other)) > area_of(box):
            return True
    return False


@inlined
def _is_beside(targets: Any, target: Any, most: float) -> bool:
    """Whether it lies by a confirmed object, with at most this many times its area."""
    for index in range(len(targets)):
        other = targets[index]
        if other.area * most > target.area and other.doubt == CONFIRMED:
            margin = size_of(other) / 2
            if shared_area(grown(bounds_of(other), margin, margin), bounds_of(target)):
                return True
    return False


@inlined
def _set_origin(target: Any, box: Bounds) -> None:
    for side in range(4):
        target.origin[side] = box[side]


@inlined
def _shift(low: float, new_low: float, high: float, new_high: float, limit: int) -> float:
    """How far both of two opposite edges have moved; half, if the picture cuts one off."""
    first, second = new_low - low, new_high - high
    if max(low, new_low) <= 0:
        return second / 2
    if min(high, new_high) >= limit:
        return first / 2
    return max(min(first, second), 0.0) + min(max(first, second), 0.0)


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
