"""What a scan of one input found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from whatmoved.records.activity import (
    Change,
    Counts,
    Crossing,
    Event,
    IntervalCount,
    LabelCount,
    Track,
    Turn,
    ZoneTotals,
    ZoneVisit,
)
from whatmoved.records.animals import Animal, Bout, IntervalMeasure, Measure
from whatmoved.records.clock import ClockChange, WallClock
from whatmoved.records.matches import Match
from whatmoved.records.picture import Size
from whatmoved.records.spans import Span, merge_spans

if TYPE_CHECKING:
    from pandas import DataFrame

    from whatmoved.settings import Settings

TableName = Literal[
    "summary", "events", "tracks", "crossings", "visits", "changes", "counts", "traffic", "turns",
    "animals", "positions", "bouts", "measures", "interval_measures", "matches", "label_counts",
]  # fmt: skip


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


@dataclass(repr=False)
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
        traffic: Each line's counts and speeds over all that was scanned.
        label_counts: The same for each label, if the tracks have labels.
        turn_counts: Turning movements, such as `{"north": {"east": 3}}`.
        animals, bouts, measures, interval_measures: Those of an animal study.
        matches: The objects that a search found.
        searched: The spans that a search was kept to, or None if it covered all.
        zones: Each zone's visits, entries, exits and dwell time.
        track_count: How many tracks there were, even if `tracks` was not kept.
        changes: Things that were left or removed.
        set_aside: How many candidates were never confirmed, by reason.
        unscanned: The spans in which the camera moved or frames are missing.
        sure_of: The shortest movement, in seconds, that a `fast` scan cannot have skimmed over.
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
    settings: Settings
    frames: int = 0
    start: float = 0.0
    end: float = 0.0
    started_at: datetime | None = None
    clock_source: str | None = None
    clock_changes: Sequence[ClockChange] = ()
    events: list[Event] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    crossings: list[Crossing] = field(default_factory=list)
    visits: list[ZoneVisit] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    counts: Counts = field(default_factory=dict)
    zones: dict[str, ZoneTotals] = field(default_factory=dict)
    track_count: int = 0
    set_aside: dict[str, int] = field(default_factory=dict)
    unscanned: list[Span] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: list[Failure] = field(default_factory=list)
    complete: bool = True
    folder: Path | None = None
    origin: Origin | None = None
    fingerprint: str = ""
    traffic: list[IntervalCount] = field(default_factory=list)
    label_counts: list[LabelCount] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    turn_counts: dict[str, dict[str, int]] = field(default_factory=dict)
    animals: list[Animal] = field(default_factory=list)
    bouts: list[Bout] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    interval_measures: list[IntervalMeasure] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    searched: list[Span] | None = None
    sure_of: float | None = None

    def __repr__(self) -> str:
        facts = f"{self.duration:.1f} s, events={len(self.events)}, tracks={self.track_count}"
        for name in "matches", "changes", "warnings":
            facts += f", {name}={count}" if (count := len(getattr(self, name))) else ""
        return f"<ScanResult {self.source!r}: {facts}{f', {self.counts}' * bool(self.counts)}>"

    def _repr_html_(self) -> str:
        from whatmoved.render.notebook import result_html

        return result_html(self)

    def to_pandas(self, table: TableName = "events") -> DataFrame:
        """One of the tables, with the columns of its CSV file."""
        from whatmoved.results.dataframes import dataframe

        return dataframe(self, table)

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

    def drop_long_lists(self) -> None:
        """Keep only what the summary holds, so that many results fit in memory."""
        self.tracks, self.crossings, self.visits, self.turns = [], [], [], []
        self.animals, self.bouts, self.interval_measures = [], [], []

    def sort(self) -> None:
        """Put each list in the order in which its items began; a scan finds them as they end."""
        self.events.sort(key=lambda event: (event.start, event.id))
        self.tracks.sort(key=lambda track: (track.start, track.id))
        self.crossings.sort(key=lambda crossing: crossing.time)
        self.changes.sort(key=lambda change: change.time)
        self.visits.sort(key=lambda visit: (visit.start, visit.track))


def count_turns(turns: Iterable[Turn]) -> dict[str, dict[str, int]]:
    """By origin, and then by destination."""
    counts: dict[str, dict[str, int]] = {}
    for origin, destination in sorted((turn.origin, turn.destination) for turn in turns):
        onward = counts.setdefault(origin, {})
        onward[destination] = onward.get(destination, 0) + 1
    return counts
