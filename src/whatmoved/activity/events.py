"""Spans of time with objects in them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from whatmoved.records.activity import Event, EventStarted, Happening
from whatmoved.records.moment import Box, Moment, MovingObject
from whatmoved.settings.activity import ActivitySettings

BLIP = 0.2
"""Seconds. Movement shorter than this, or in a single frame, neither starts nor prolongs events."""

MAX_LISTED = 10_000
"""Ids listed in one event, so that an endless one takes bounded memory."""

_ROUNDING = 1e-6


@dataclass(slots=True)
class _Span:
    start: float
    end: float
    frames: int = 0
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
    """Finds the events of one zone, or of the whole picture.

    Attributes:
        is_best: The last frame given is the best so far of the event under way.
    """

    def __init__(self, settings: ActivitySettings, zone: str | None, ids: Iterator[int]) -> None:
        self.zone = zone
        self.is_best = False
        self._min_length = settings.min_event - _ROUNDING
        self._blip = min(BLIP, settings.min_event) - _ROUNDING
        self._gap = settings.merge_gap + _ROUNDING
        self._ids = ids
        self._span: _Span | None = None
        self._announced = 0
        self._burst: _Span | None = None  # Unbroken movement that may yet prove a blip.
        self._moving = False

    @property
    def open_event(self) -> Event | None:
        """The announced event as it stands, if one is under way."""
        span = self._span
        if span is None or not self._announced:
            return None
        return Event(
            self._announced, span.start, span.end, self.zone, (*span.ids,), span.count, *span.best
        )

    def update(self, moment: Moment, objects: list[MovingObject], step: float) -> list[Happening]:
        """Take the objects of a frame that shows for `step` seconds."""
        self.is_best = False
        time, happenings = moment.time, []
        if self._burst and not objects and not self._may_resume(self._burst, moment, step):
            self._burst = None
        if self._span and not self._burst:
            allowed = self._gap + (step if objects and self._moving else 0)
            if time - self._span.end > allowed or (moment.scene_changed and not self._announced):
                happenings = self.finish()
        if not objects:
            self._moving = False
        elif self._moving and self._span:
            self._add(self._span, moment, objects, step)
        else:
            self._grow_burst(moment, objects, step)
        span = self._span
        if span and not self._announced and span.end - span.start >= self._min_length:
            self._announced = next(self._ids)
            happenings.append(EventStarted(self._announced, span.start, self.zone))
        return happenings

    def finish(self) -> list[Happening]:
        """End the event under way."""
        event = self.open_event
        self._span = self._burst = None
        self._announced, self._moving = 0, False
        return [event] if event else []

    @staticmethod
    def _may_resume(burst: _Span, moment: Moment, step: float) -> bool:
        """One missed frame does not break a burst that has more than one frame behind it."""
        return burst.frames > 1 and moment.time - burst.end < step / 2 and not moment.scene_changed

    def _grow_burst(self, moment: Moment, objects: list[MovingObject], step: float) -> None:
        burst = self._burst = self._burst or _Span(moment.time, moment.time)
        self._add(burst, moment, objects, step)
        self.is_best &= self._span is None  # A blip must not replace the event's best frame.
        if burst.frames < 2 or burst.end - burst.start < self._blip:
            return
        self._burst, self._moving = None, True
        if self._span is None:
            self._span = burst
        else:
            for identity in burst.ids:
                self._span.note(identity)
            self._add(self._span, moment, objects, step)

    def _add(self, span: _Span, moment: Moment, objects: list[MovingObject], step: float) -> None:
        width, height = moment.picture.size
        score = 0.0
        for found in objects:
            if found.id not in span.ids:
                span.note(found.id)
            x1, y1, x2, y2 = found.box
            whole = x1 > 0 and y1 > 0 and x2 < width and y2 < height
            score += found.area if whole else found.area / 3
        span.end = moment.time + step
        span.frames += 1
        # Each new best costs a thumbnail, so it has to be clearly better.
        self.is_best = score > span.score * 1.1
        if self.is_best:
            span.score = score
            span.best = moment.time, moment.index, tuple(found.box for found in objects)
