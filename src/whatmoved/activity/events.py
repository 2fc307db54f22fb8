"""Spans of time in which objects move."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from whatmoved.records.activity import Event, EventStarted, Happening, distinct_labels
from whatmoved.records.moment import Box, Moment, MovingObject
from whatmoved.records.picture import Size
from whatmoved.settings.activity import ActivitySettings

MAX_LISTED = 10_000
"""Ids listed in one event, so that an endless one takes bounded memory."""

_ROUNDING = 1e-6  # Seconds.


def prominence(box: Any, area: Any, size: Size) -> Any:
    """How well a frame shows an object, from numbers or arrays. One cut by the edge counts less."""
    whole = (box[0] > 0) & (box[1] > 0) & (box[2] < size[0]) & (box[3] < size[1])
    return area * (1 + 2 * whole)


@dataclass(slots=True)
class EventSpan:
    """An event in the making. `ids` holds each object's label."""

    start: float
    end: float
    ids: dict[int, str | None] = field(default_factory=dict)
    count: int = 0
    newest: int = 0
    score: float = -math.inf
    best: tuple[float, int, tuple[Box, ...]] = (0.0, 0, ())

    def add(self, identity: int, start: float, end: float, label: str | None = None) -> None:
        """Take a span in which an object moved."""
        if start < self.start:
            self.start = start
        if end > self.end:
            self.end = end
        if identity in self.ids:
            self.ids[identity] = label
            return
        if len(self.ids) < MAX_LISTED:
            self.ids[identity] = label
        elif identity <= self.newest:  # Ids rise, so past the limit only a higher one is new.
            return
        self.count += 1
        if identity > self.newest:
            self.newest = identity

    def event(self, identity: int, zone: str | None) -> Event:
        facts = identity, self.start, self.end, zone, (*self.ids,), self.count, *self.best
        return Event(*facts, labels=distinct_labels(self.ids.values()))


class EventRules:
    """When movements are one event, and when that is long enough."""

    def __init__(self, settings: ActivitySettings) -> None:
        self.gap = settings.merge_gap + _ROUNDING
        self._min_length = settings.min_event - _ROUNDING

    def is_apart(self, end: Any, start: Any, step: Any) -> Any:
        """Whether a movement that starts in a frame `step` long is a new event after `end`.

        Takes numbers or arrays. Uneven frames are no pause.
        """
        return (start > end + self.gap) & (start > end + step + _ROUNDING)

    def is_event(self, span: EventSpan) -> bool:
        return span.end - span.start >= self._min_length


class EventFinder:
    """Announces the events of one zone, or of the whole picture, as they happen."""

    def __init__(self, settings: ActivitySettings, zone: str | None, ids: Iterator[int]) -> None:
        self.zone = zone
        self._rules, self._ids = EventRules(settings), ids
        self._span: EventSpan | None = None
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
        return span.event(self._announced, self.zone) if span and self._announced else None

    def update(
        self, moment: Moment, objects: list[MovingObject], step: float, doubtful_since: float
    ) -> list[Happening]:
        """Take the moving objects of a frame that shows for `step` seconds.

        Args:
            doubtful_since: When a candidate began to move that may soon be confirmed. An event
                that it would prolong waits for that.
        """
        happenings, time = [], moment.time
        if span := self._span:
            following = (time, step) if objects else (min(time, doubtful_since), 0)
            if self._rules.is_apart(span.end, *following):
                happenings = self.finish()
        if objects:
            span = self._span = self._span or EventSpan(time, time)
            score, size = 0, moment.picture.size
            for found in objects:
                span.add(found.id, time, time + step, found.label)
                score = max(score, prominence(found.box, found.area, size))
            if score > span.score:
                span.score = score
                span.best = time, moment.index, tuple(found.box for found in objects)
        return happenings + self._announce()

    def fill_in(
        self, moment: Moment, found: MovingObject, start: float, end: float
    ) -> list[Happening]:
        """Take a span in which an object moved before this frame confirmed it."""
        rules = self._rules
        happenings = (
            self.finish() if self._span and rules.is_apart(self._span.end, start, 0) else []
        )
        if end > self._last_end and not (self._span and rules.is_apart(end, self._span.start, 0)):
            start, best = max(start, self._last_end), (moment.time, moment.index, (found.box,))
            self._span = self._span or EventSpan(start, end, best=best)
            self._span.add(found.id, start, end, found.label)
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
        if not span or self._announced or not self._rules.is_event(span):
            return []
        self._announced = next(self._ids)
        labels = distinct_labels(span.ids.values())
        return [EventStarted(self._announced, span.start, self.zone, labels)]
