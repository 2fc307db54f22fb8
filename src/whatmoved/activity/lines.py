"""Counting the objects that cross a line."""

from dataclasses import dataclass

from whatmoved.geometry import Line, Point
from whatmoved.records.activity import Crossing, Direction
from whatmoved.records.moment import Box

CLEARANCE = 0.15
"""How far past the line an object must get, as a share of its own size, to have crossed."""


@dataclass(slots=True)
class _Approach:
    """One object's dealings with the line. Offsets are in pixels, positive on the forward side."""

    time: float
    point: Point
    offset: float
    ahead: bool  # The side that it was last clearly on.
    depth: float  # The farthest that it has been on that side.
    margin: float = 0.0
    passed: tuple[float, Point] | None = None


class LineCounter:
    """Counts one line's crossings. An object that wavers on the line counts once."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.counts: dict[Direction, int] = {"forward": 0, "backward": 0}
        self._normal = line.forward
        self._approaches: dict[int, _Approach] = {}

    def update(self, track: int, time: float, point: Point, box: Box) -> Crossing | None:
        """Take an object's newest position, and return its crossing once that is certain."""
        (nx, ny), (x, y) = self._normal, self.line.start
        offset = (point[0] - x) * nx + (point[1] - y) * ny
        last = self._approaches.get(track)
        if last is None:
            self._approaches[track] = _Approach(time, point, offset, offset > 0, abs(offset))
            return None
        if (offset > 0) == last.ahead:
            last.passed = None
            last.depth = max(last.depth, abs(offset))
        elif last.passed is None:
            share = last.offset / (last.offset - offset)
            x, y = (a + (b - a) * share for a, b in zip(last.point, point, strict=True))
            last.passed = last.time + (time - last.time) * share, (x, y)
        last.time, last.point, last.offset = time, point, offset
        if last.passed is None:
            return None
        last.margin = CLEARANCE * (abs(nx) * (box[2] - box[0]) + abs(ny) * (box[3] - box[1]))
        return self._cross(track, last) if abs(offset) > last.margin else None

    def end(self, track: int) -> Crossing | None:
        """Forget an object. If it came from afar and ended just past the line, it has crossed."""
        last = self._approaches.pop(track, None)
        return self._cross(track, last) if last and last.depth > last.margin else None

    def _cross(self, track: int, last: _Approach) -> Crossing | None:
        if last.passed is None:
            return None
        time, point = last.passed
        last.ahead, last.depth, last.passed = not last.ahead, abs(last.offset), None
        if not self.line.spans(point):
            return None
        direction: Direction = "forward" if last.ahead else "backward"
        self.counts[direction] += 1
        return Crossing(time, self.line.name, direction, track, point)
