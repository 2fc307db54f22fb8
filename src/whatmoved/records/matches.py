"""What a search finds, and where it could not look."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from whatmoved.records.clock import WallClock


class Whence(NamedTuple):
    """What the matches of one input share."""

    source: str
    folder: Path | None
    clock: WallClock | None
    unit: Literal["px", "m"]
    read_crop: Callable[[int], bytes | None]


@dataclass(slots=True, repr=False)
class Match:
    """One object, and when it did what was asked.

    Attributes:
        track: Its track's id in its input.
        start, end: From the first to the last of its crossings and its time in the zones, or when
            it left or removed something. If none of that was asked, the whole track.
        size: As `Track.size`.
        speed: In `unit` a second: at the line if it crossed one, and otherwise its mean.
        line, direction: Of its first crossing. The direction has the user's name for it.
        zone: The first that it was in.
        dwell: The seconds of its visits, in all.
        change: "left" or "removed", if it did that.
        clip: Its clip's path in the folder that the search wrote.
    """

    whence: Whence = field(compare=False)
    track: int
    start: float
    end: float
    size: tuple[float, float]
    speed: float | None
    colours: tuple[str, ...]
    label: str | None
    line: str | None = None
    direction: str | None = None
    zone: str | None = None
    dwell: float | None = None
    change: str | None = None
    clip: str | None = None

    def __repr__(self) -> str:
        facts = self.label, self.line, self.direction, self.zone, self.change, *self.colours
        when = f"{self.start:.1f} to {self.end:.1f} s"
        return (
            ", ".join([f"<Match {self.source!r}: track {self.track}", when, *filter(None, facts)])
            + ">"
        )

    @property
    def source(self) -> str:
        """The input that it is in."""
        return self.whence.source

    @property
    def folder(self) -> Path | None:
        """That of its input's results."""
        return self.whence.folder

    @property
    def unit(self) -> Literal["px", "m"]:
        return self.whence.unit

    @property
    def clock(self) -> WallClock | None:
        return self.whence.clock

    @property
    def start_clock(self) -> datetime | None:
        return self.clock.at(self.start) if self.clock else None

    @property
    def end_clock(self) -> datetime | None:
        return self.clock.at(self.end) if self.clock else None

    @property
    def crop(self) -> bytes | None:
        """Its best picture as a JPEG file, which is read now. Results of 0.1.0 hold none."""
        return self.whence.read_crop(self.track)


class Gap(NamedTuple):
    """A span that a search asked about, and that no scan covers.

    Attributes:
        source: The input that it lies in or next to.
        start, end: Seconds into that input. None outside it, or where its length is unknown.
    """

    source: str
    start: float | None
    end: float | None
    start_clock: datetime | None
    end_clock: datetime | None
    cause: str
