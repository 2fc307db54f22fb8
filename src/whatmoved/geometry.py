"""Lines and zones that users draw on the picture, in upright source pixels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from whatmoved.errors import SettingsError

Point = tuple[float, float]
Polygon = tuple[Point, ...]
Bounds = tuple[float, float, float, float]
"""x1, y1, x2, y2."""

MAX_COORDINATE = 1e6
CIRCLE, CIRCLE_CORNERS = "circle:", 32


@dataclass(frozen=True)
class Line:
    """A segment at which objects are counted.

    "forward" crosses from its right-hand side to its left, as seen on screen while facing from
    `start` to `end`. For `Line("gate", (384, 0), (384, 576))` that is left to right.
    """

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}

    name: str
    start: Point
    end: Point

    def __post_init__(self) -> None:
        _check_name(self.name, "line")
        start, end = _pairs((self.start, self.end), f"line {self.name!r}")
        if start == end:
            raise SettingsError(f"line {self.name!r} starts and ends at the same point")
        object.__setattr__(self, "start", start)
        object.__setattr__(self, "end", end)

    @property
    def forward(self) -> Point:
        """The unit vector along which a crossing counts as forward."""
        length = math.dist(self.start, self.end)
        return (self.end[1] - self.start[1]) / length, (self.start[0] - self.end[0]) / length

    def spans(self, point: Point) -> bool:
        """Whether the point lies beside the segment, and not beyond either end."""
        (x1, y1), (x2, y2) = self.start, self.end
        along = (point[0] - x1) * (x2 - x1) + (point[1] - y1) * (y2 - y1)
        return 0 <= along <= (x2 - x1) ** 2 + (y2 - y1) ** 2

    def check_within(self, size: tuple[int, int]) -> None:
        """Raise a `SettingsError` if no part of the line is in a frame of this size."""
        if not _segment_meets(self.start, self.end, (0, 0, *size)):
            raise _outside(f"line {self.name!r}", size)


@dataclass(frozen=True)
class Zone:
    """A named area to watch: a polygon, two opposite corners of a rectangle, or a `circle`."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}

    name: str
    points: Polygon

    def __post_init__(self) -> None:
        _check_name(self.name, "zone")
        object.__setattr__(self, "points", polygon(self.points, f"zone {self.name!r}"))

    @classmethod
    def circle(cls, name: str, centre: Point, radius: float) -> Self:
        """A round zone, held as a polygon of the same area."""
        return cls(name, polygon(f"{CIRCLE}{centre[0]},{centre[1]},{radius}", f"zone {name!r}"))

    def contains(self, point: Point) -> bool:
        """Whether the point is inside."""
        return bool(contains(self.points, *point))

    def check_within(self, size: tuple[int, int]) -> None:
        """Raise a `SettingsError` if no part of the zone is in a frame of this size."""
        check_polygon_within(self.points, size, f"zone {self.name!r}")


def polygon(points: Iterable[Any], what: str = "the area") -> Polygon:
    """Checked corners from (x, y) pairs or a flat x, y, x, y list.

    Two corners are a rectangle. The text `circle:X,Y,RADIUS` is a circle.
    """
    if isinstance(points, str) and is_circle(points):
        points = _circle(points.partition(":")[2], what)
    corners = _pairs(points, what, flat_too=True)
    if len(corners) == 2:
        (x1, y1), (x2, y2) = corners
        corners = ((x1, y1), (x2, y1), (x2, y2), (x1, y2))
    if not any(turn(corners[0], a, b) for a, b in edges(corners)):
        raise SettingsError(f"{what} has no area: give two opposite corners, or three or more")
    return corners


def is_circle(text: str) -> bool:
    return text.strip().lower().startswith(CIRCLE)


def check_polygon_within(points: Polygon, size: tuple[int, int], what: str) -> None:
    """Raise a `SettingsError` if the polygon and a frame of this size share no area."""
    inner = (0.25, 0.25, size[0] - 0.25, size[1] - 0.25)
    crosses = any(_segment_meets(a, b, inner) for a, b in edges(points))
    if not crosses and not contains(points, *inner[:2]):
        raise _outside(what, size)


def bounds(points: Iterable[Point]) -> Bounds:
    """The smallest upright box around the points."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def edges(points: Sequence[Point]) -> list[tuple[Point, Point]]:
    """A polygon's sides."""
    return [(points[i - 1], point) for i, point in enumerate(points)]


def turn(a: Point, b: Point, c: Point) -> float:
    """Twice the triangle's signed area: zero when the three points are in line."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def contains(points: Polygon, x: Any, y: Any) -> Any:
    """Whether a point is inside, by the even-odd rule. Takes numbers, or arrays of them."""
    inside, (x1, y1) = False, points[-1]
    for x2, y2 in points:
        if y1 != y2 and (is_level := (y1 > y) != (y2 > y)) is not False:
            edge = x1 if x1 == x2 else x1 + (y - y1) * ((x2 - x1) / (y2 - y1))
            inside ^= is_level & (x < edge)
        x1, y1 = x2, y2
    return inside


def outline_meets(points: Polygon, x: Any, y: Any, across: Any, down: Any) -> Any:
    """Whether the outline passes through the box that reaches this far from a point.

    It tests for a separating axis, and takes numbers or arrays of them.
    """
    meets, (x1, y1) = False, points[-1]
    for x2, y2 in points:
        dx, dy, aside, below = (x2 - x1) / 2, (y2 - y1) / 2, x - (x1 + x2) / 2, y - (y1 + y2) / 2
        near = (abs(aside) < across + abs(dx)) & (abs(below) < down + abs(dy))
        if dx and dy and near is not False:
            near &= abs(aside * dy - below * dx) < across * abs(dy) + down * abs(dx)
        meets |= near
        x1, y1 = x2, y2
    return meets


def _segment_meets(a: Point, b: Point, box: Bounds) -> bool:
    x1, y1, x2, y2 = box
    left, top, right, bottom = bounds((a, b))
    if right < x1 or left > x2 or bottom < y1 or top > y2:
        return False
    sides = [turn(a, b, (x, y)) for x in (x1, x2) for y in (y1, y2)]
    return min(sides) <= 0 <= max(sides)


def _pairs(values: Iterable[Any], what: str, *, flat_too: bool = False) -> Polygon:
    try:
        items = list(values)
        if flat_too and not any(hasattr(item, "__len__") for item in items):
            items = list(zip(items[::2], items[1::2], strict=True))
        points = tuple((float(x), float(y)) for x, y in items)
    except TypeError, ValueError:
        raise SettingsError(f"{what} needs pairs of numbers: x and y for each point") from None
    if not all(abs(value) <= MAX_COORDINATE for point in points for value in point):
        raise SettingsError(f"{what} needs coordinates within ±{MAX_COORDINATE:,.0f} pixels")
    return points


def _circle(numbers: str, what: str) -> list[Point]:
    """The regular polygon of the same area, which strays from the circle by 0.3% at most."""
    try:
        x, y, radius = map(float, numbers.replace(",", " ").split())
    except ValueError:
        radius = math.nan
    if not radius > 0:
        raise SettingsError(f"{what} needs a centre and a radius above 0: {CIRCLE}X,Y,RADIUS")
    angle = 2 * math.pi / CIRCLE_CORNERS
    reach = radius * math.sqrt(angle / math.sin(angle))
    return [
        (round(x + reach * math.cos(i * angle), 2), round(y + reach * math.sin(i * angle), 2))
        for i in range(CIRCLE_CORNERS)
    ]


def _check_name(name: object, kind: str) -> None:
    if not isinstance(name, str) or not name.strip():
        raise SettingsError(f"a {kind} needs a name")


def _outside(what: str, size: tuple[int, int]) -> SettingsError:
    return SettingsError(f"{what} lies outside the {size[0]}×{size[1]} picture")
