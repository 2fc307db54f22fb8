"""Analysing only some frames while objects move steadily, and interpolating those between."""

import math

import numpy as np

from whatmoved.detector import Detector
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.moment import Moment, MovingObject
from whatmoved.records.picture import Frame

_NO_OUTLINE = np.empty((0, 2), np.int32)
_MOST_HELD = 8


class Pacer:
    """Gives a moment for every frame, a few frames late.

    Every frame is analysed while nothing is in view, so that the briefest dash is seen, and after
    anything new or fast, so that it is followed.

    Args:
        interval: The most seconds between two analysed frames; 0 to analyse them all.
    """

    def __init__(self, detector: Detector, interval: float) -> None:
        self._detector, self._interval = detector, interval
        self._held: list[Frame] = []
        self._last: Moment | None = None
        self._time, self._due, self._newest = -math.inf, -math.inf, 0

    def add(self, frame: Frame) -> list[Moment]:
        self._held.append(frame)
        following, self._time = 2 * frame.time - self._time, frame.time
        return [] if following < self._due and len(self._held) < _MOST_HELD else self.flush()

    def flush(self) -> list[Moment]:
        """Analyse the latest frame, and give the moments up to it."""
        if not self._held:
            return []
        *skipped, frame = self._held
        before, now = (
            self._last,
            self._detector.update(frame.picture, frame.time, index=frame.index),
        )
        self._held, self._last, self._due = [], now, -math.inf
        if before is None or not self._interval:
            return [now]
        later = {found.id: found for found in now.objects}
        pairs = [(found, later[found.id]) for found in before.objects if found.id in later]
        newest, self._newest = self._newest, max(self._newest, max(later, default=0))
        least = p.flutter_area * math.prod(frame.picture.size)  # Specks come and go all the time.
        has_newcomer = any(found.id > newest and found.area > least for found in now.objects)
        if not has_newcomer and any(found.doubt is None for found in now.objects):
            moves = (
                _sizes_moved(*pair) for pair in pairs if pair[1].area > least or not pair[1].doubt
            )
            pace = max(moves, default=math.inf)
            steady_for = p.steady_step * (now.time - before.time) / (pace + 1e-9)
            self._due = now.time + min(self._interval, steady_for)
        return [*(_between(before, now, each, pairs) for each in skipped), now]


def _sizes_moved(first: MovingObject, last: MovingObject) -> float:
    x1, y1, x2, y2 = last.box
    return math.dist(first.centroid, last.centroid) / max(x2 - x1, y2 - y1, 1)


def _between(
    before: Moment, after: Moment, frame: Frame, pairs: list[tuple[MovingObject, MovingObject]]
) -> Moment:
    share = (frame.time - before.time) / (after.time - before.time)
    objects = []
    for first, last in pairs:
        x1, y1, x2, y2, area, x, y = (
            a + share * (b - a)
            for a, b in zip(
                (*first.box, first.area, *first.centroid),
                (*last.box, last.area, *last.centroid),
                strict=True,
            )
        )
        box = int(x1 + 0.5), int(y1 + 0.5), int(x2 + 0.5), int(y2 + 0.5)
        state = first.doubt, first.moving or last.moving
        objects.append(MovingObject(first.id, box, round(area), (x, y), _NO_OUTLINE, *state))
    mask = after.analysis_mask
    return Moment(frame.time, frame.index, objects, frame.picture, mask, interpolated=True)
