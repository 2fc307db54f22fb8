"""Settings of a scan: what is read, what is written, and how many inputs share the work."""

from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from whatmoved.errors import SettingsError
from whatmoved.settings.base import Section
from whatmoved.settings.times import (
    Clock,
    Position,
    Seconds,
    SecondsOrForever,
    TimeZone,
    parse_timezone,
)

DEFAULT_OUTPUT = Path("whatmoved-results")


class ReadingSettings(Section):
    """What is read.

    Attributes:
        start: Where to begin: seconds into the input, or a date and time on its clock. Times
            still count from its first frame.
        end: Where to stop, likewise.
        started_at: The wall-clock time of the first frame, if the file does not hold it.
        timezone: The zone in which clock times are shown, and in which those without one lie.
        fps: The frame rate of inputs that have no timestamps, such as image folders.
        look_ahead: Build the first background from frames sampled ahead, so that objects in view
            from the start are found.
        background: An image of the empty scene, used in place of looking ahead.
        fast: Skim still stretches and look closely only around activity.
    """

    start: Position = 0.0
    end: Position | None = None
    started_at: Clock | None = None
    timezone: TimeZone | None = None
    fps: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    look_ahead: bool = True
    background: Path | None = None
    fast: bool = False

    @model_validator(mode="after")
    def _end_follows_start(self) -> Self:
        match self.start, self.end:
            case float(start), float(end) if end <= start:
                raise ValueError(f"end ({end:g} s) must come after start ({start:g} s)")
            case datetime() as first, datetime() as last:
                if bool(first.tzinfo) == bool(last.tzinfo) and last <= first:
                    raise ValueError(f"end ({last}) must come after start ({first})")
        return self

    @property
    def spans_clock_times(self) -> bool:
        return isinstance(self.start, datetime) or isinstance(self.end, datetime)

    @property
    def span(self) -> tuple[float, float | None]:
        """`start` and `end`, which must be seconds by now."""
        if isinstance(self.start, datetime) or isinstance(self.end, datetime):
            raise SettingsError("start and end can be clock times only for recordings")
        return self.start, self.end

    @property
    def tzinfo(self) -> tzinfo | None:
        return None if self.timezone is None else parse_timezone(self.timezone)


class OutputSettings(Section):
    """What is written.

    Attributes:
        output: The folder for results; each input gets a folder inside it.
        video: Write the video with objects, paths, lines and zones drawn on it.
        masks: Write each frame's mask as a PNG.
        clips: Write a clip of each event, cut without re-encoding.
        overlay: Re-encode the clips and the digest with objects drawn on them.
        digest: Write all events joined into one video.
        before: Seconds kept before each event in clips and the digest.
        after: Seconds kept after it.
        report: Write an HTML report that opens offline.
        interval: Seconds over which crossings are totalled in the counts table.
    """

    output: Path | None = None
    video: bool = False
    masks: bool = False
    clips: bool = False
    overlay: bool = False
    digest: bool = False
    before: Seconds = 2.0
    after: Seconds = 2.0
    report: bool = False
    interval: Annotated[Seconds, Field(ge=0.1)] = 60.0

    @property
    def wants_clips(self) -> bool:
        """`overlay` alone asks for clips too, having nothing else to draw on."""
        return self.clips or (self.overlay and not self.digest)

    @property
    def output_folder(self) -> Path | None:
        """Where results go, or None if nothing is to be written."""
        if self.output is not None:
            return self.output.expanduser()
        wanted = self.video or self.masks or self.wants_clips or self.digest or self.report
        return DEFAULT_OUTPUT if wanted else None


class BatchSettings(Section):
    """How many inputs are handled.

    Attributes:
        jobs: Inputs, or pieces of a long one, scanned at once. The default is what is fastest
            on this machine.
        piece_length: About how many seconds of a long recording make a piece; `inf` cuts none.
        join: Treat the inputs as consecutive parts of one recording.
        scheduler: The address of a Dask scheduler that runs the scans.
        resume: Skip inputs and pieces that are finished in `output`, and up to date.
    """

    jobs: int | None = Field(default=None, ge=1)
    piece_length: Annotated[SecondsOrForever, Field(ge=1)] | None = None
    join: bool = False
    scheduler: str | None = None
    resume: bool = True
