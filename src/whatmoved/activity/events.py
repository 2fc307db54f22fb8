"""Spans of time in which objects move."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from whatmoved.records.activity import Event, EventStarted, Happening
from whatmoved.records.moment import Box, Moment, MovingObject
from whatmoved.settings.activity import ActivitySettings

MAX_LISTED = 10_000
"""Ids listed in one event, so that an endless one takes bounded memory."""

_ROUNDING = 1e-6  # Seconds.


@dataclass(slots=True)
class _Span:
    start: float
    end: float
    ids: dict[int, None] = field(default_factory=dict)
    count: int = 0
    newest: int = 0
    score: float = -1.0
    best: tuple[float, int, tuple[Box, ...]] = (0.0, 0, ())

    def note(self, identity: int) -> None:
        if identity in self.ids:
            return
        if len(self.ids) < MAX_LISTED:
            self.ids[identity] = None
        elif identity <= self.newest:  # Ids rise, so past the limit only a higher one is new.
            return
        self.count += 1
        self.newest = max(self.newest, identity)


class EventFinder:
    """Finds the events of one zone, or of the whole picture."""

    def __init__(self, settings: ActivitySettings, zone: str | None, ids: Iterator[int]) -> None:
        self.zone = zone
        self._min_length = settings.min_event - _ROUNDING
        self._gap = settings.merge_gap + _ROUNDING
        self._ids = ids
        self._span: _Span | None = None
        self._announced = 0
        self._last_end = -math.inf

    @property
    def best_time(self) -> float | None:
        """That of the best frame so far of the event under way."""
        return self._span.best[0] if self._span else None

    @property
    def open_event(self) -> Event | None:
        """The announced event as it stands, if one is under way."""
        span = self._span
        if span is None or not self._announced:
            return None
        return Event(
            self._announced, span.start, span.end, self.zone, (*span.ids,), span.count, *span.best
        )

    def update(
        self, moment: Moment, objects: list[MovingObject], step: float, doubtful_since: float
    ) -> list[Happening]:
        """Take the moving objects of a frame that shows for `step` seconds.

        Args:
            doubtful_since: When a candidate began to move that may soon be confirmed. An event
                that it would prolong waits for that.
        """
        happenings = []
        if span := self._span:
            # Uneven frames are no pause.
            late = span.end + (max(self._gap, step) if objects else self._gap)
            if moment.time > late and (objects or doubtful_since > late):
                happenings = self.finish()
        if objects:
            self._add(moment, objects, moment.time, moment.time + step)
        return happenings + self._announce()

    def fill_in(
        self, moment: Moment, found: MovingObject, start: float, end: float
    ) -> list[Happening]:
        """Take a span in which an object moved before this frame confirmed it."""
        happenings = self.finish() if self._span and start > self._span.end + self._gap else []
        if end > self._last_end and (not self._span or end + self._gap >= self._span.start):
            self._add(moment, [found], max(start, self._last_end), end)
        return happenings

    def finish(self) -> list[Happening]:
        """End the event under way."""
        happenings = self._announce()
        if event := self.open_event:
            happenings.append(event)
            self._last_end = event.end
        self._span, self._announced = None, 0
        return happenings

    def _announce(self) -> list[Happening]:
        span = self._span
        if not span or self._announced or span.end - span.start < self._min_length:
            return []
        self._announced = next(self._ids)
        return [EventStarted(self._announced, span.start, self.zone)]

    def _add(self, moment: Moment, objects: list[MovingObject], start: float, end: float) -> None:
        span = self._span = self._span or _Span(start, end)
        span.start, span.end = min(span.start, start), max(span.end, end)
        width, height = moment.picture.size
        score = 0.0
        for found in objects:
            if found.id not in span.ids:
                span.note(found.id)
            x1, y1, x2, y2 = found.box
            whole = x1 > 0 and y1 > 0 and x2 < width and y2 < height
            score += found.area if whole else found.area / 3
        # Each new best costs a thumbnail, so it has to be clearly better.
        if score > span.score * 1.1:
            span.score = score
            span.best = moment.time, moment.index, tuple(found.box for found in objects)
