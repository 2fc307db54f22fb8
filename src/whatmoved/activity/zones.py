"""Which objects are in a zone, and for how long."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from whatmoved.activity.lines import CLEARANCE
from whatmoved.geometry import Zone, bounds, contains, outline_meets
from whatmoved.records.activity import ZoneTotals, ZoneVisit

_GRAZE = 0.2
"""Seconds. A shorter stay counts only if it came well inside."""

_STEADY_CLEARANCE = 0.03
"""A centroid jitters far less than a box, and time spent within the margin counts as inside."""


@dataclass(slots=True)
class _Stay:
    start: float
    end: float
    entered: bool
    deep: bool = False  # It has been well inside, and not only on the edge.
    outside: bool = False


class ZoneWatcher:
    """Follows the visits to one zone. An object that wavers on the edge makes one visit.

    `is_near`, `touches` and `locate` take numbers, or arrays of them.
    """

    def __init__(self, zone: Zone, anchor: str) -> None:
        self.zone = zone
        self.totals = ZoneTotals()
        self._clearance = CLEARANCE if anchor in ("centre", "bottom") else _STEADY_CLEARANCE
        self._bounds = bounds(zone.points)
        self._stays: dict[int, _Stay] = {}

    def is_near(self, box: Any) -> Any:
        """A quick test. Where it fails, the box is outside and its anchor clear of the edge."""
        left, top, right, bottom = self._bounds
        margin = CLEARANCE * (box[2] - box[0])
        across = (box[0] - margin < right) & (box[2] + margin > left)
        return across & (box[1] - margin < bottom) & (box[3] + margin > top)

    def touches(self, box: Any) -> Any:
        """Whether any part of the box is in the zone."""
        x, y, points = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, self.zone.points
        return contains(points, x, y) | outline_meets(points, x, y, box[2] - x, box[3] - y)

    def locate(self, x: Any, y: Any, box: Any) -> tuple[Any, Any]:
        """Whether an anchor is inside, and whether it is on the edge."""
        width, height, points = box[2] - box[0], box[3] - box[1], self.zone.points
        margin = self._clearance * (width + height - abs(width - height)) / 2  # The shorter side.
        return contains(points, x, y), outline_meets(points, x, y, margin, margin)

    def update(
        self, track: int, time: float, before: float | None, inside: bool, on_edge: bool
    ) -> ZoneVisit | None:
        """Take an object's newest position, and return its visit once it has clearly left.

        `before` is when the object was last seen, or None if it is new. A position may be left
        out if it is located like the one before it, and is not the last.
        """
        stay = self._stays.get(track)
        # The edge was passed somewhere between the two sightings.
        passed = time if before is None else (before + time) / 2
        if stay is None:
            if not inside:
                return None
            stay = self._stays[track] = _Stay(passed, time, entered=before is not None)
        if inside:
            stay.end, stay.outside = time, False
            stay.deep = stay.deep or not on_edge
            return None
        if not stay.outside:
            stay.end, stay.outside = passed, True
        return None if on_edge else self.end(track)

    def end(self, track: int) -> ZoneVisit | None:
        """Close an object's visit, unless it only flickered or grazed the edge."""
        stay = self._stays.pop(track, None)
        if stay is None or (stay.end - stay.start < _GRAZE and not (stay.deep and stay.entered)):
            return None
        visit = ZoneVisit(self.zone.name, track, stay.start, stay.end, stay.entered, stay.outside)
        self.totals.add(visit)
        return visit


def is_watched(box: Any, zones: Iterable[Zone]) -> bool:
    """Whether a thing that was left or removed there is reported: with zones, only inside one."""
    centre = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return not zones or any(zone.contains(centre) for zone in zones)
