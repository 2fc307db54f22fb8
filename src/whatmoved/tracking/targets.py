"""One followed object: where it is, where it is going, and how sure we are of it."""

import math
from typing import Any

import numpy as np

from whatmoved.geometry import Bounds
from whatmoved.regions.components import Part
from whatmoved.simd.compiler import inlined
from whatmoved.tracking.appearance import GRID, Pixels, learn_look

TARGET = np.dtype(
    [
        (name, "<f8")
        for names in (
            "x y vx vy",  # The centre of its box, and its velocity.
            "expected_x expected_y",  # Where its velocity alone put it in this frame.
            "first_x first_y",
            "width height usual_area",  # Its size of late.
            "born seen studied",  # When it was first seen, last seen, and last looked at closely.
            "credit",  # Seconds of evidence that it is an object, and no piece of another.
            "seam seam_x seam_y",  # How long it has looked like two figures, and where at first.
            "sliver",  # How long it has been a mere sliver at the picture's edge.
            "x1 y1 x2 y2 area sum_x sum_y",  # Its box in this frame, and its pixels there.
        )
        for name in names.split()
    ]
    + [
        ("id", "<i8"),  # 0 until it is first reported.
        ("home", "<i8"),  # The blob that it is in, or one of the two marks below.
        ("next", "<i8"),  # The next target in the same blob, or -1.
        ("travelled", "<i8"),  # It has left the place where it appeared.
        ("look", "<f4", (GRID, GRID, 4)),
    ]
)
HIDDEN, GONE = -1, -2

STUDY_INTERVAL = 0.075
"""Seconds between close looks at a target, which keeps their cost down at high frame rates."""

MIN_CREDIT, _MAX_CREDIT = 0.3, 8.0
_VELOCITY_MEMORY, _LOOK_MEMORY = 0.4, 0.8  # Seconds.

_PARTLY_HIDDEN = 0.75
"""A side that suddenly shrinks below this share of its length is partly hidden."""


@inlined
def box_of(target: Any) -> Bounds:
    across, down = target.width / 2, target.height / 2
    return target.x - across, target.y - down, target.x + across, target.y + down


@inlined
def size_of(target: Any) -> float:
    return math.sqrt(target.width * target.height)


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def reach_of(target: Any, time: float) -> float:
    """How far from its predicted place the target may be."""
    unseen: float = time - target.seen
    if target.seen == target.born:  # Its velocity is unknown.
        return size_of(target) * min(0.5 + 12 * unseen, 3.0)
    drift = size_of(target) * min(0.12 + unseen, 1.0)
    return drift + 0.5 * length(target.vx, target.vy) * min(unseen, 1.0)


@inlined
def stands_alone(target: Any, neighbour: Any) -> Any:
    """Whether the target has proved to be more than a piece of its neighbour."""
    sizeable = target.usual_area > 0.4 * neighbour.usual_area
    return (target.credit >= MIN_CREDIT) & ((target.travelled != 0) | sizeable)


@inlined
def show(target: Any, box: Bounds, part: Part) -> None:
    target.x1, target.y1, target.x2, target.y2 = box
    target.area, target.sum_x, target.sum_y = part.area, part.sum_x, part.sum_y


@inlined
def reshape(target: Any, part: Part, time: float) -> None:
    """Take these pixels as the whole target, whatever it was before. Its look is learned anew."""
    x1, y1, x2, y2 = part.box
    show(target, part.box, part)
    target.x, target.y, target.seen = (x1 + x2) / 2, (y1 + y2) / 2, time
    target.width, target.height, target.usual_area = x2 - x1, y2 - y1, part.area
    target.seam, target.studied = 0.0, -np.inf


@inlined
def begin(target: Any, part: Part, home: int, time: float) -> None:
    """Make a new target of these pixels."""
    reshape(target, part, time)
    target.first_x, target.first_y, target.born = target.x, target.y, time
    target.vx = target.vy = target.credit = target.sliver = 0.0
    target.id, target.home, target.travelled = 0, home, 0


@inlined
def move_to(target: Any, x: float, y: float, time: float) -> None:
    """Take a sighting of the target's centre."""
    if time > target.seen:
        span = time - target.seen + min(_VELOCITY_MEMORY, target.seen - target.born)
        target.vx += (x - target.expected_x) / span
        target.vy += (y - target.expected_y) / span
    target.x, target.y, target.seen = x, y, time
    target.travelled |= length(x - target.first_x, y - target.first_y) > 0.7 * size_of(target)


@inlined
def see_alone(target: Any, part: Part, columns: int, rows: int, time: float) -> bool:
    """Take a sighting of the target by itself. Returns whether all of it shows."""
    x1, y1, x2, y2 = box = part.box
    if part.area < 0.8 * target.usual_area and target.credit > 0.5:
        x1, x2 = _complete(x1, x2, target.x, target.width, columns)
        y1, y2 = _complete(y1, y2, target.y, target.height, rows)
    complete = x2 - x1 + y2 - y1 == box[2] - box[0] + box[3] - box[1]
    elapsed = time - target.seen
    # Size is forgotten with time and with travel, which brings perspective and ends occlusion.
    pace = length(target.vx, target.vy) / size_of(target)
    memory = 1 / (1 + 2 * pace) if complete else 1 / (0.25 + 0.5 * pace)
    rate = elapsed / (elapsed + min(memory, (target.seen - target.born) / 2) + 1e-9)
    target.width += rate * (box[2] - box[0] - target.width)
    target.height += rate * (box[3] - box[1] - target.height)
    target.usual_area += rate * (part.area - target.usual_area)
    target.credit = min(target.credit + elapsed, _MAX_CREDIT)
    move_to(target, (x1 + x2) / 2, (y1 + y2) / 2, time)
    show(target, (x1, y1, x2, y2), part)
    return complete


@inlined
def _complete(
    low: float, high: float, centre: float, usual: float, limit: int
) -> tuple[float, float]:
    """A visible span, or if it is cut short, the usual one that holds it nearest the centre."""
    if (high - low >= _PARTLY_HIDDEN * usual) | (low <= 0) | (high >= limit):
        return low, high
    start = min(max(centre - usual / 2, high - usual), low)
    return max(start, 0.0), min(start + usual, float(limit))


@inlined
def study(target: Any, mask: Pixels, planes: Pixels, time: float) -> None:
    """Learn the target's look from the box that it shows in."""
    rate = 1.0
    if target.studied > -np.inf:
        elapsed = min(time - target.studied, 0.3)
        rate = elapsed / (elapsed + min(_LOOK_MEMORY, (time - target.born) / 2))
    learn_look(target.look, mask, planes, (target.x1, target.y1, target.x2, target.y2), rate)
    target.studied = time
