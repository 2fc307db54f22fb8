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

_MISS, _OUTAGE, _ROUNDING = 0.1, 1.0, 1e-6  # Seconds.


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
        self._moving = False  # The span's last burst has proved itself, and goes on.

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
        happenings = []
        run = self._burst or (self._span if self._moving else None)
        if run and self._is_broken(run, moment, bool(objects), step):
            run, self._burst, self._moving = None, None, False
        if self._span and not run:
            over = moment.time - self._span.end > self._gap
            if over or (moment.scene_changed and not self._announced):
                happenings = self.finish()
        if objects and run and self._moving:
            self._add(run, moment, objects, step)
        elif objects:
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

    def _is_broken(self, run: _Span, moment: Moment, has_objects: bool, step: float) -> bool:
        """Movement outlasts uneven frames and a brief miss, but not an outage of the source."""
        pause = moment.time - run.end
        if has_objects:
            return pause > max(self._gap, _OUTAGE) + step
        return (
            run.frames < 2
            or pause + step > max(_MISS, min(step, BLIP)) + _ROUNDING
            or moment.scene_changed
        )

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
