"""Objects, their paths, lines and zones, drawn on frames."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from whatmoved.geometry import Line
from whatmoved.intake import Intake
from whatmoved.records.activity import Counts
from whatmoved.records.clock import WallClock
from whatmoved.records.moment import Box, Moment
from whatmoved.records.picture import Image, Picture
from whatmoved.render.drawing import INK, WHITE, Pen, PlanePen, colour_of, drawable
from whatmoved.settings import Settings
from whatmoved.settings.times import show_clock, timecode
from whatmoved.video.write.i420 import I420

TRAIL = 1.5
"""Seconds of each object's path that stay drawn behind it."""

_ZONE, _IGNORED = (255, 220, 120), (150, 150, 150)


class Overlay:
    """Draws one source's frames, which it must be given in order.

    Args:
        clock: Show its time in place of a timecode.
        as_planes: Draw on the pictures' 4:2:0 planes, and give those.

    Attributes:
        labels: Shown beside the ids. `draw` takes them from its moment.
    """

    def __init__(
        self, settings: Settings, *, clock: WallClock | None = None, as_planes: bool = False
    ) -> None:
        self._settings, self._clock, self._as_planes = settings, clock, as_planes
        self.labels: Mapping[int, str | None] = {}
        self._intake = Intake()
        self._trails: dict[int, deque[tuple[float, float, float]]] = {}

    def draw(self, moment: Moment, counts: Counts | None = None) -> Image | I420:
        """A new picture of the moment, with `counts` beside their lines."""
        boxes = {found.id: found.box for found in moment.confirmed}
        self.labels = {found.id: found.label for found in moment.objects}
        return self.draw_boxes(moment.picture, moment.time, boxes, counts)

    def draw_boxes(
        self, picture: Picture, time: float, boxes: Mapping[int, Box], counts: Counts | None = None
    ) -> Image | I420:
        """The same, from boxes by id."""
        if not self._as_planes:
            return self.draw_image(picture, time, boxes, counts)
        planes = I420(picture)
        self._mark(PlanePen(planes), picture, time, boxes, counts)
        return planes

    def draw_image(
        self, picture: Picture, time: float, boxes: Mapping[int, Box], counts: Counts | None = None
    ) -> Image:
        """The same, always in BGR."""
        pen = Pen(drawable(picture, self._intake), picture.size)
        self._mark(pen, picture, time, boxes, counts)
        return pen.image

    def _mark(
        self,
        pen: Pen,
        picture: Picture,
        time: float,
        boxes: Mapping[int, Box],
        counts: Counts | None,
    ) -> None:
        self._extend_trails(time, boxes)
        for identity in boxes:
            pen.stroke([point[1:] for point in self._trails[identity]], colour_of(identity), 1.5)
        draw_shapes(pen, self._settings, counts)
        for identity, box in boxes.items():
            pen.box(
                box, colour_of(identity), f"{identity} {self.labels.get(identity) or ''}".strip()
            )
        clock = self._clock and show_clock(self._clock.at(time), decimals=1)
        pen.label(clock or timecode(time), (0, picture.size[1]))

    def _extend_trails(self, time: float, boxes: Mapping[int, Box]) -> None:
        for identity, (x1, y1, x2, y2) in boxes.items():
            self._trails.setdefault(identity, deque()).append((time, (x1 + x2) / 2, (y1 + y2) / 2))
        for identity, trail in list(self._trails.items()):
            while trail and not 0 <= time - trail[0][0] <= TRAIL:
                trail.popleft()
            if not trail:
                del self._trails[identity]


def draw_shapes(pen: Pen, settings: Settings, counts: Counts | None = None) -> None:
    """The ignored areas, the zones, and the lines with an arrow that points forward."""
    for area in settings.ignore:
        pen.stroke(area, _IGNORED, 1, closed=True)
    for zone in settings.zones:
        pen.stroke(zone.points, _ZONE, closed=True)
        pen.label(zone.name, min(zone.points, key=lambda point: point[::-1]), _ZONE, INK)
    for line in settings.lines:
        _draw_line(pen, line)
        text = line.name
        if counts:
            (ahead, back), own = settings.direction_names(line.name), counts[line.name]
            text += f": {own['forward']} {ahead}, {own['backward']} {back}"
        x, y = min(line.start, line.end, key=lambda point: point[::-1])
        if abs(line.forward[1]) > 0.7:  # A level line's label stands clear of its arrow.
            x, y = (line.start[0] + line.end[0]) / 2, y - 22 * pen.unit
        pen.label(text, (x, y), centred=True)


def _draw_line(pen: Pen, line: Line) -> None:
    middle, ahead = np.add(line.start, line.end) / 2, np.multiply(line.forward, pen.unit)
    tip, side = middle + 18 * ahead, 6 * ahead[::-1] * (1, -1)
    head = [tip - 7 * ahead + side, tip, tip - 7 * ahead - side]
    for colour, width in (INK, 4), (WHITE, 2):
        for points in ([line.start, line.end], [middle, tip], head):
            pen.stroke(np.array(points), colour, width)
