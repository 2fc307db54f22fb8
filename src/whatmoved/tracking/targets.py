"""One followed object, a target: an alpha-beta filter of its centre and size, and its evidence."""

import math
from typing import Any

import numpy as np

from whatmoved.geometry import Bounds
from whatmoved.parameters import Parameters
from whatmoved.regions.components import Part
from whatmoved.simd.compiler import inlined
from whatmoved.tracking.appearance import GRID

TARGET = np.dtype(
    [
        (name, "<f8")
        for names in (
            "x y vx vy",  # The centre of its box, and its velocity.
            "expected_x expected_y",  # Where its velocity alone put it in this frame.
            "width height usual_area growth",  # Its size of late, and its log's change a second.
            "born seen",  # When it was first and last seen.
            "studied",  # When its appearance was last learned.
            "confidence",  # Seconds of evidence that it is no piece of another.
            "neck neck_x neck_y",  # How long it has looked like two objects, and where at first.
            "x1 y1 x2 y2 area sum_x sum_y",  # Its box in this frame, and its pixels there.
            "clear_at",  # When it was last more than a sliver at the picture's edge.
            "stay_cost",  # Of remaining inside its host.
            "restlessness",  # That of the place where it appeared.
            "stirred",  # Seconds of movement in place.
            "strides heading_x heading_y",  # How many it has taken one way, and the last of them.
            "turns",  # How many ways it has set off.
            "first_x first_y farthest",  # Where it appeared, and how far from there it has been.
            "moved_at travelled_at",  # When it last stirred or travelled, and last travelled.
        )
        for name in names.split()
    ]
    + [
        ("origin", "<f8", 4),  # Its box when it appeared or took its last stride.
        ("id", "<i8"),  # 0 until it is first reported.
        ("sightings", "<i8"),
        ("from_nowhere", "<i8"),  # It was not there at the start, and split from no object.
        ("doubt", "<i8"),  # Why it is not confirmed, as an index of `DOUBTS`; 0 if it is.
        ("blob", "<i8"),  # The blob that it is in, or one of the two marks below.
        ("host", "<i8"),  # The blob that fills most of its predicted box, or `HIDDEN`.
        ("next", "<i8"),  # The next target in the same blob, or -1.
        ("appearance", "<f4", (GRID, GRID, 4)),
    ]
)
HIDDEN, GONE = -1, -2
CONFIRMED, BRIEF, FAINT, RESTLESS, STILL, LIGHT = range(6)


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
def has_travelled(target: Any) -> Any:
    return target.travelled_at > -np.inf


@inlined
def is_parked(target: Any, time: float, p: Parameters) -> Any:
    """Whether it travelled once, and has stayed where it is since."""
    return has_travelled(target) & (time - target.travelled_at > p.pause_seconds)


@inlined
def stands_alone(target: Any, neighbour: Any, p: Parameters) -> Any:
    """Whether the target has proved to be more than a piece of its neighbour."""
    sizeable = target.usual_area > p.minor_piece * neighbour.usual_area
    return (target.confidence >= p.least_confidence) & (has_travelled(target) | sizeable)


@inlined
def show(target: Any, box: Bounds, part: Part) -> None:
    target.x1, target.y1, target.x2, target.y2 = box
    target.area, target.sum_x, target.sum_y = part.area, part.sum_x, part.sum_y


@inlined
def reshape(target: Any, part: Part, time: float) -> None:
    """Take these pixels as the whole target, whatever it was. Its appearance is learned anew."""
    x1, y1, x2, y2 = part.box
    show(target, part.box, part)
    target.x, target.y, target.seen = (x1 + x2) / 2, (y1 + y2) / 2, time
    target.width, target.height, target.usual_area = x2 - x1, y2 - y1, part.area
    target.neck, target.growth, target.studied = 0.0, 0.0, -np.inf


@inlined
def begin(target: Any, part: Part, blob: int, time: float) -> None:
    """Make a new target of these pixels."""
    reshape(target, part, time)
    target.first_x, target.first_y, target.farthest = target.x, target.y, 0.0
    target.vx = target.vy = target.confidence = target.stirred = 0.0
    target.strides = target.turns = target.heading_x = target.heading_y = 0.0
    target.born = target.moved_at = target.clear_at = time
    target.travelled_at = -np.inf
    target.id, target.sightings, target.doubt, target.blob = 0, 0, BRIEF, blob


@inlined
def scale(target: Any, factor: float) -> None:
    target.width *= factor
    target.height *= factor
    target.usual_area *= factor * factor


@inlined
def predict(target: Any, elapsed: float, p: Parameters) -> None:
    """Move it on. What grows or shrinks is coming or going, and so speeds up or slows down."""
    elapsed = min(elapsed, p.hidden_seconds)
    factor = math.exp(target.growth * elapsed)
    target.vx *= factor
    target.vy *= factor
    target.x = target.expected_x = target.x + target.vx * elapsed
    target.y = target.expected_y = target.y + target.vy * elapsed
    scale(target, factor)
    target.growth /= 1 + elapsed / p.hidden_seconds


@inlined
def move_to(target: Any, x: float, y: float, time: float, p: Parameters) -> None:
    """Take a sighting of the target's centre."""
    if time > target.seen:
        span = time - target.seen + min(p.velocity_seconds, target.seen - target.born)
        target.vx += (x - target.expected_x) / span
        target.vy += (y - target.expected_y) / span
    target.x, target.y, target.seen = x, y, time
