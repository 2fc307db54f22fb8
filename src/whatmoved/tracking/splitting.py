"""Cutting a target that has been two objects all along, at the neck between them.

The neck is a valley in the shape's thickness along one of several axes.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.geometry import Bounds
from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import area_of, bounds_of
from whatmoved.regions.components import Table, part_within
from whatmoved.simd.compiler import inlined
from whatmoved.simd.memory import Bytes, Floats
from whatmoved.tracking.sizes import are_two, usual_area
from whatmoved.tracking.targets import begin, length, reshape

_GRID = 24
"""A target's box is sampled on a grid with this many cells a side."""
_AXES, _PLACES = 8, 36
"""The first axis runs across. Each is as long as the grid's diagonal."""
Profile = NDArray[np.int64]
"""Scratch: for each axis and each place along it, the first and the last cell that is set."""


def new_profile() -> Profile:
    return np.empty((_AXES, 2, _PLACES), np.int64)


@inlined
def cut_at_neck(
    target: Any,
    twin: Any,
    runs: Table,
    mask: Bytes,
    sizes: Floats,
    profile: Profile,
    elapsed: float,
    time: float,
    p: Parameters,
) -> bool:
    """Make two targets of one if its neck has lasted. The larger side keeps the id."""
    box = bounds_of(target)
    is_large = target.area > p.room_for_two * usual_area(box[3], sizes, p)
    is_upright = 0.4 < (box[2] - box[0]) / (box[3] - box[1]) < 1.25
    axis, place = -1, 0
    if (is_large | is_upright) & (box[2] - box[0] >= 8):
        _measure(box, mask, profile)
        if is_upright & (box[0] > 0) & (box[2] < mask.shape[1]):
            place = _between_figures(profile, box, p)
            axis = 0 if place else -1
        if is_large and axis < 0:
            axis, place = _narrowest(profile, p.neck)
    if axis >= 0:
        one = part_within(runs, target.blob, _around(profile, box, axis, 0, place))
        other = part_within(runs, target.blob, _around(profile, box, axis, place + 1, _PLACES))
        larger, smaller = (one, other) if one.area > other.area else (other, one)
        is_pair = smaller.area and (are_two(one, other, sizes, p) or (is_upright and axis == 0))
        is_solid = min(one.area / area_of(one.box), other.area / area_of(other.box)) > p.lobe_fill
        if is_pair and is_solid and smaller.area > p.minor_piece * larger.area:
            along, angle = (place + 0.5 - _PLACES / 2) / _GRID, math.pi * axis / _AXES
            x = box[0] + (0.5 + along * math.cos(angle)) * (box[2] - box[0])
            y = box[1] + (0.5 + along * math.sin(angle)) * (box[3] - box[1])
            if not _has_lasted(target, x, y, elapsed, p):
                return False
            reshape(target, larger, time)
            begin(twin, smaller, target.blob, time)
            twin.vx, twin.vy, twin.born = target.vx, target.vy, target.born
            twin.confidence = p.hidden_seconds
            target.confidence = max(target.confidence, twin.confidence)
            return True
    target.neck = max(target.neck - elapsed / 2, 0.0)
    return False


@inlined
def _has_lasted(target: Any, x: float, y: float, elapsed: float, p: Parameters) -> Any:
    """The neck must travel with the target: one that stays put is a pole in front of it."""
    if not target.neck:
        target.neck_x, target.neck_y = x, y
    target.neck += elapsed
    # Within a wide gap the neck jumps about, so it counts no further than the target has gone.
    gone = length(target.vx, target.vy) * target.neck
    travel = min(length(x - target.neck_x, y - target.neck_y), gone)
    return (target.neck > p.neck_seconds) & (travel > p.stride * min(target.width, target.height))


@inlined
def _measure(box: Bounds, mask: Bytes, profile: Profile) -> None:
    for axis in range(_AXES):
        for place in range(_PLACES):
            profile[axis, 0, place], profile[axis, 1, place] = _PLACES, -1
    width, height = (box[2] - box[0]) / _GRID, (box[3] - box[1]) / _GRID
    for axis in range(_AXES):
        cos, sin = math.cos(math.pi * axis / _AXES), math.sin(math.pi * axis / _AXES)
        for row in range(_GRID):
            y, line = row + 0.5 - _GRID / 2, mask[int(box[1] + (row + 0.5) * height)]
            for column in range(_GRID):
                if line[int(box[0] + (column + 0.5) * width)]:
                    x = column + 0.5 - _GRID / 2
                    place, cell = (
                        int(x * cos + y * sin + _PLACES / 2),
                        int(y * cos - x * sin + _PLACES / 2),
                    )
                    profile[axis, 0, place] = min(profile[axis, 0, place], cell)
                    profile[axis, 1, place] = max(profile[axis, 1, place], cell)


@inlined
def _lobe(profile: Profile, axis: int, first: int, last: int) -> tuple[int, int]:
    """The greatest thickness in a stretch of an axis, and the first cell that is set there."""
    thickness, top = 0, _PLACES
    for place in range(first, last):
        thickness = max(thickness, profile[axis, 1, place] + 1 - profile[axis, 0, place])
        top = min(top, profile[axis, 0, place])
    return thickness, top


@inlined
def _narrowest(profile: Profile, least: float) -> tuple[int, int]:
    """The axis and place of the neck with the least share of its thinner lobe, if under `least`."""
    best = -1, 0
    for axis in range(_AXES):
        for place in range(_PLACES // 4, _PLACES - _PLACES // 4):
            lobe = min(
                _lobe(profile, axis, 0, place)[0], _lobe(profile, axis, place + 1, _PLACES)[0]
            )
            neck = _lobe(profile, axis, place, place + 1)[0]
            if lobe > _GRID // 3 and neck < least * lobe:
                least, best = neck / lobe, (axis, place)
    return best


@inlined
def _between_figures(profile: Profile, box: Bounds, p: Parameters) -> int:
    """The column that parts two tall lobes which each have a head, or 0. Size need not be known."""
    least, best, slim = float(p.figure_neck), 0, 1.6 * (box[2] - box[0]) / (box[3] - box[1])
    for column in range(_GRID // 4, _GRID - _GRID // 4):
        place = column + (_PLACES - _GRID) // 2
        left, left_top = _lobe(profile, 0, 0, place)
        right, right_top = _lobe(profile, 0, place + 1, _PLACES)
        neck, top = _lobe(profile, 0, place, place + 1)
        are_tall = min(left, right) > 0.6 * _GRID
        are_slim = (left > slim * column) & (right > slim * (_GRID - column - 1))
        is_notched = top > max(left_top, right_top) + 0.1 * _GRID
        if are_tall & are_slim & is_notched & (neck < least * min(left, right)):
            least, best = neck / min(left, right), place
    return best


@inlined
def _around(profile: Profile, box: Bounds, axis: int, first: int, last: int) -> Bounds:
    """The box round what lies in a stretch of an axis."""
    cos, sin = math.cos(math.pi * axis / _AXES), math.sin(math.pi * axis / _AXES)
    x1, y1, x2, y2 = float(_GRID), float(_GRID), 0.0, 0.0
    for place in range(first, last):
        for end in range(2 * (profile[axis, 1, place] >= 0)):
            along, aside = place + 0.5 - _PLACES / 2, profile[axis, end, place] + 0.5 - _PLACES / 2
            x, y = along * cos - aside * sin + _GRID / 2, along * sin + aside * cos + _GRID / 2
            x1, y1, x2, y2 = min(x1, x - 0.5), min(y1, y - 0.5), max(x2, x + 0.5), max(y2, y + 0.5)
    width, height = (box[2] - box[0]) / _GRID, (box[3] - box[1]) / _GRID
    return box[0] + x1 * width, box[1] + y1 * height, box[0] + x2 * width, box[1] + y2 * height
