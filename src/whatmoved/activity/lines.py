"""Counting the objects that cross a line."""

from dataclasses import dataclass
from typing import Any

from whatmoved.geometry import Line, Point
from whatmoved.records.activity import Crossing, Direction

CLEARANCE = 0.15
"""How far past the line an object must get, as a share of its own size, to have crossed."""


@dataclass(slots=True)
class _Approach:
    """One object's dealings with the line. Offsets are in pixels, positive on the forward side."""

    time: float
    x: float
    y: float
    offset: float
    ahead: bool  # The side that it was last clearly on.
    was_clear: bool  # It has been well on that side, and not only on the line.
    passed: tuple[float, Point, float | None] | None = None


class LineCounter:
    """Counts one line's crossings. An object that wavers on the line counts once.

    Args:
        names: What the user calls forward and backward.
    """

    def __init__(self, line: Line, names: tuple[str, str] = ("forward", "backward")) -> None:
        self.line = line
        self.counts: dict[Direction, int] = {"forward": 0, "backward": 0}
        self._normal, self._names = line.forward, names
        self._approaches: dict[int, _Approach] = {}

    def locate(self, x: Any, y: Any, box: Any) -> tuple[Any, Any]:
        """An anchor's offset, and whether it is clear of the line. Takes numbers or arrays."""
        (nx, ny), (x0, y0) = self._normal, self.line.start
        offset = (x - x0) * nx + (y - y0) * ny
        margin = CLEARANCE * abs(nx) * (box[2] - box[0]) + CLEARANCE * abs(ny) * (box[3] - box[1])
        return offset, abs(offset) > margin

    def update(
        self,
        track: int,
        time: float,
        x: float,
        y: float,
        offset: float,
        is_clear: bool,
        speed: float | None = None,
    ) -> Crossing | None:
        """Take an object's newest position, and return its crossing once that is certain.

        A position may be left out if those before and after it are located alike.
        """
        last = self._approaches.get(track)
        if last is None:
            self._approaches[track] = _Approach(time, x, y, offset, offset > 0, is_clear)
            return None
        if (offset > 0) == last.ahead:
            last.passed = None
            last.was_clear = last.was_clear or is_clear
        elif last.passed is None:
            share = last.offset / (last.offset - offset)
            point = last.x + (x - last.x) * share, last.y + (y - last.y) * share
            last.passed = last.time + (time - last.time) * share, point, speed
        last.time, last.x, last.y, last.offset = time, x, y, offset
        return self._cross(track, last) if is_clear and last.passed else None

    def end(self, track: int) -> Crossing | None:
        """Forget an object. If it came from afar and ended just past the line, it has crossed."""
        last = self._approaches.pop(track, None)
        return self._cross(track, last) if last and last.was_clear else None

    def _cross(self, track: int, last: _Approach) -> Crossing | None:
        if last.passed is None:
            return None
        time, point, speed = last.passed
        last.ahead, last.was_clear, last.passed = not last.ahead, True, None
        if not self.line.spans(point):
            return None
        direction: Direction = "forward" if last.ahead else "backward"
        self.counts[direction] += 1
        heading = self._names[not last.ahead]
        return Crossing(time, self.line.name, direction, track, point, speed, heading)
