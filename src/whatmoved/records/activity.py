"""What happened over time. Times are seconds from the first frame; places are source pixels."""

import operator
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from whatmoved.records.moment import Box, Doubt
from whatmoved.records.picture import Image

Direction = Literal["forward", "backward"]

Counts = dict[str, dict[Direction, int]]
"""Crossings by line name and direction."""


@dataclass(frozen=True, slots=True)
class EventStarted:
    """An event has just reached its minimum length. The `Event` with this id follows at its end."""

    kind: ClassVar = "event_started"

    id: int
    start: float
    zone: str | None = None
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Event:
    """A span of time in which confirmed objects travel or stir.

    Attributes:
        id: Counts from 1, over all zones.
        end: When its last frame stops showing.
        zone: The zone's name, or None when the whole picture is watched.
        objects: The ids of the objects behind it, as in `Track.id`; the first 10,000.
        object_count: How many there were in all.
        best_time: When the most was in view, clear of the picture's edge: the frame to show.
        best_index: That frame's number.
        best_boxes: The objects' boxes in that frame.
        labels: Those of its objects, each once.
    """

    kind: ClassVar = "event"

    id: int
    start: float
    end: float
    zone: str | None = None
    objects: tuple[int, ...] = ()
    object_count: int = 0
    best_time: float = 0.0
    best_index: int = 0
    best_boxes: tuple[Box, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def size(self) -> int:
        """The longest side of a box in the best frame, in pixels."""
        return max((max(x2 - x1, y2 - y1) for x1, y1, x2, y2 in self.best_boxes), default=0)


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """One object from its first sighting to its last.

    A track has one sample a frame, up to 4,096. A longer one is thinned evenly to stay below that.

    Attributes:
        id: As in `MovingObject.id`.
        times: N times.
        boxes: N × 4: x1, y1, x2, y2.
        size: The median width and height of its box, in `unit`.
        distance: How far it travelled, in `unit`, with the jitter of its box left out.
        unit: "px", or "m" when the settings give a scale or ground points.
        colours: Up to three names, the largest share first. Live tracks have none.
        label: What it is, if the scan labelled its tracks.
    """

    kind: ClassVar = "track"

    id: int
    times: NDArray[np.float64] = field(repr=False)
    boxes: NDArray[np.int32] = field(repr=False)
    size: tuple[float, float]
    distance: float
    unit: Literal["px", "m"] = "px"
    colours: tuple[str, ...] = ()
    label: str | None = None

    @property
    def start(self) -> float:
        return float(self.times[0])

    @property
    def end(self) -> float:
        return float(self.times[-1])

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def path(self) -> NDArray[np.float64]:
        """N × 2: the centre of each box, in pixels."""
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def speed(self) -> float:
        """Its mean speed, in `unit` a second."""
        return self.distance / self.duration if self.duration else 0.0


@dataclass(frozen=True, slots=True)
class Crossing:
    """An object crossed a line, at a time and point interpolated between two frames.

    Attributes:
        speed: Around the line, in the track's unit a second. None if it could not be measured.
        heading: The name that the user gave to `direction`, or else the same word.
        label: That of its track.
    """

    kind: ClassVar = "crossing"

    time: float
    line: str
    direction: Direction
    track: int
    point: tuple[float, float]
    speed: float | None = None
    heading: str = ""
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """An object crossed the line `origin` at `start`, and next the line `destination` at `end`."""

    track: int
    origin: str
    destination: str
    start: float
    end: float
    label: str | None = None


@dataclass(frozen=True, slots=True)
class ZoneVisit:
    """One stay of one object in a zone.

    Attributes:
        entered: It came in from outside; False if it was first seen inside.
        exited: It went out again; False if it was last seen inside.
    """

    kind: ClassVar = "visit"

    zone: str
    track: int
    start: float
    end: float
    entered: bool
    exited: bool
    label: str | None = None

    @property
    def dwell(self) -> float:
        """Seconds spent inside."""
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Change:
    """Something was left or removed.

    Attributes:
        id: Counts from 1.
        time: When it came to rest, or when its place was bare.
        track, label: The id and the label of the object that did it.
        before, after: BGR pictures of the scene, about 400 pixels wide.
    """

    id: int
    kind: Literal["left", "removed"]
    time: float
    box: Box
    track: int
    before: Image | None = field(default=None, repr=False, compare=False)
    after: Image | None = field(default=None, repr=False, compare=False)
    label: str | None = None


@dataclass(frozen=True, slots=True)
class SetAside:
    """A candidate that was never confirmed, with its last box and the reason."""

    id: int
    start: float
    end: float
    reason: Doubt
    box: Box


@dataclass(slots=True)
class ZoneTotals:
    """One zone's finished visits, summed. `dwell` is in seconds."""

    visits: int = 0
    entries: int = 0
    exits: int = 0
    dwell: float = 0.0

    def __add__(self, other: ZoneTotals) -> ZoneTotals:
        return ZoneTotals(*map(operator.add, astuple(self), astuple(other), strict=True))

    def add(self, visit: ZoneVisit) -> None:
        self.visits += 1
        self.entries += visit.entered
        self.exits += visit.exited
        self.dwell += visit.dwell


@dataclass(slots=True)
class IntervalCount:
    """One line's crossings from `start` up to `end`, with their mean speed and its 85th
    percentile in each direction."""

    line: str
    start: float
    end: float
    forward: int = 0
    backward: int = 0
    forward_mean: float | None = None
    forward_p85: float | None = None
    backward_mean: float | None = None
    backward_p85: float | None = None
    speed_unit: str = "px/s"
    forward_name: str = "forward"
    backward_name: str = "backward"


@dataclass(slots=True)
class LabelCount(IntervalCount):
    """An `IntervalCount` of the objects that have one label."""

    label: str = ""


def distinct_labels(labels: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted({label for label in labels if label}))


Happening = EventStarted | Event | Track | Crossing | ZoneVisit | Change
"""What `Activity` reports as soon as it is sure. Tell them apart by class, or by `kind`."""
