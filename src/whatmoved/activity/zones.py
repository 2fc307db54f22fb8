"""Which objects are in a zone, and for how long."""

from dataclasses import dataclass

import cv2
import numpy as np

from whatmoved.activity.lines import CLEARANCE
from whatmoved.geometry import Point, Zone, bounds
from whatmoved.records.activity import ZoneTotals, ZoneVisit
from whatmoved.records.moment import Box, MovingObject

_GRAZE = 0.2
"""Seconds. A shorter stay counts only if it came well inside."""

_RASTER = 128
"""The longest side of the sketch on which an outline is tested against a zone."""


@dataclass(slots=True)
class _Stay:
    start: float
    end: float
    entered: bool
    deep: bool = False  # It has been well inside, and not only on the edge.
    outside: bool = False


class ZoneWatcher:
    """Follows the visits to one zone. An object that wavers on the edge makes one visit."""

    def __init__(self, zone: Zone) -> None:
        self.zone = zone
        self.totals = ZoneTotals()
        self._bounds = bounds(zone.points)
        self._corners = np.array(zone.points, np.float32)
        self._stays: dict[int, _Stay] = {}

    def touches(self, found: MovingObject) -> bool:
        """Whether any part of the object is in the zone."""
        box, (left, top, right, bottom) = found.box, self._bounds
        x1, y1 = max(box[0], left), max(box[1], top)
        width, height = min(box[2], right) - x1, min(box[3], bottom) - y1
        if width <= 0 or height <= 0:
            return False
        if self.zone.contains(found.centroid):
            return True
        scale = min(1.0, _RASTER / max(width, height))
        sketches = np.zeros((2, max(1, int(height * scale)), max(1, int(width * scale))), np.uint8)
        for sketch, points in zip(sketches, (self._corners, found.contour), strict=True):
            cv2.fillPoly(sketch, [((points - (x1, y1)) * scale).astype(np.int32)], (1,))
        return bool((sketches[0] & sketches[1]).any())

    def update(
        self, track: int, time: float, point: Point, box: Box, before: float | None
    ) -> ZoneVisit | None:
        """Take an object's newest position, and return its visit once it has clearly left.

        `before` is when the object was last seen, or None if it is new.
        """
        stay, inside = self._stays.get(track), self.zone.contains(point)
        # The edge was passed somewhere between the two sightings.
        passed = time if before is None else (before + time) / 2
        if stay is None:
            if not inside:
                return None
            stay = self._stays[track] = _Stay(passed, time, entered=before is not None)
        if inside:
            stay.end, stay.outside = time, False
            stay.deep = stay.deep or self._is_clear_of_edge(point, box)
            return None
        if not stay.outside:
            stay.end, stay.outside = passed, True
        return self.end(track) if self._is_clear_of_edge(point, box) else None

    def end(self, track: int) -> ZoneVisit | None:
        """Close an object's visit, unless it only flickered or grazed the edge."""
        stay = self._stays.pop(track, None)
        if stay is None or (stay.end - stay.start < _GRAZE and not (stay.deep and stay.entered)):
            return None
        visit = ZoneVisit(self.zone.name, track, stay.start, stay.end, stay.entered, stay.outside)
        self.totals.visits += 1
        self.totals.entries += visit.entered
        self.totals.exits += visit.exited
        self.totals.dwell += visit.dwell
        return visit

    def _is_clear_of_edge(self, point: Point, box: Box) -> bool:
        margin = CLEARANCE * min(box[2] - box[0], box[3] - box[1])
        return abs(cv2.pointPolygonTest(self._corners, point, True)) > margin
