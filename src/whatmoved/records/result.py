"""What a scan of one input found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from whatmoved.records.activity import Change, Counts, Crossing, Event, Track, ZoneTotals, ZoneVisit
from whatmoved.records.clock import ClockChange, WallClock
from whatmoved.records.picture import Size
from whatmoved.records.spans import Span, merge_spans

if TYPE_CHECKING:
    from whatmoved.settings import Settings


class Failure(NamedTuple):
    """An input that could not be scanned. The message names it and the cause."""

    source: str
    message: str


class Origin(NamedTuple):
    """The recording that was scanned.

    Attributes:
        path: Where it lay, in full.
        signature: A hash by which it is recognised anywhere, and told from others of its name.
        parts: Its files as seen from its folder, if it was joined or is a choice of images.
    """

    path: str
    signature: str
    parts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Clip:
    """An event's clip: its path inside the results folder, and the times that it really spans."""

    event: int
    file: str
    start: float
    end: float


@dataclass
class ScanResult:
    """What a scan of one input found. Times are seconds from the input's first frame.

    Attributes:
        frames: How many frames were scanned.
        start: The time of the first of them.
        end: When the last of them stops showing.
        started_at: The wall-clock time of the input's first frame, if it is known.
        clock_source: What gave it: "stream", "EXIF", "file name", "container" or "setting".
        clock_changes: Where the camera's clock was set during the recording.
        counts: Crossings, such as `{"gate": {"forward": 14, "backward": 18}}`.
        zones: Each zone's visits, entries, exits and dwell time.
        track_count: How many tracks there were, even if `tracks` was not kept.
        changes: Things that were left or removed.
        set_aside: How many candidates were never confirmed, by reason.
        unscanned: The spans in which the camera moved, so that nothing was looked for.
        warnings: Gaps in the input, and changes of the whole scene.
        left_out: The files of a joined recording that could not be read.
        complete: False if the scan was cancelled; the result then covers up to `end`.
        folder: Where the results were written, if anywhere.
        origin: Tells the recording from any other, if the results were written.
        fingerprint: Tells a later run whether these results are still current.
    """

    source: str
    size: Size
    fps: float
    settings: "Settings" = field(repr=False)
    frames: int = 0
    start: float = 0.0
    end: float = 0.0
    started_at: datetime | None = None
    clock_source: str | None = None
    clock_changes: Sequence[ClockChange] = field(default=(), repr=False)
    events: list[Event] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list, repr=False)
    crossings: list[Crossing] = field(default_factory=list, repr=False)
    visits: list[ZoneVisit] = field(default_factory=list, repr=False)
    changes: list[Change] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list, repr=False)
    counts: Counts = field(default_factory=dict)
    zones: dict[str, ZoneTotals] = field(default_factory=dict)
    track_count: int = 0
    set_aside: dict[str, int] = field(default_factory=dict)
    unscanned: list[Span] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: list[Failure] = field(default_factory=list, repr=False)
    complete: bool = True
    folder: Path | None = None
    origin: Origin | None = field(default=None, repr=False)
    fingerprint: str = field(default="", repr=False)

    @property
    def clock(self) -> WallClock | None:
        """Converts between seconds and wall-clock times, if the start is known."""
        if self.started_at is None:
            return None
        return WallClock(self.started_at, self.clock_changes, self.settings.tzinfo)

    @property
    def duration(self) -> float:
        """The seconds that were scanned."""
        return self.end - self.start

    @property
    def active_time(self) -> float:
        """The seconds inside at least one event."""
        spans = merge_spans((event.start, event.end) for event in self.events)
        return sum(end - start for start, end in spans)

    def sort(self) -> None:
        """Put each list in the order in which its items began; a scan finds them as they end."""
        self.events.sort(key=lambda event: (event.start, event.id))
        self.tracks.sort(key=lambda track: (track.start, track.id))
        self.crossings.sort(key=lambda crossing: crossing.time)
        self.changes.sort(key=lambda change: change.time)
        self.visits.sort(key=lambda visit: visit.start)
