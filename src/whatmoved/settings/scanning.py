"""Settings of a scan: what is read, what is written, and how many inputs share the work."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from whatmoved.settings.base import Section
from whatmoved.settings.times import Clock, Seconds

DEFAULT_OUTPUT = Path("whatmoved-results")


class ReadingSettings(Section):
    """What is read.

    Attributes:
        start: Seconds into the input at which to begin. Times still count from its first frame.
        end: Seconds into the input at which to stop.
        started_at: The wall-clock time of the first frame, if the file does not hold it.
        fps: The frame rate of inputs that have no timestamps, such as image folders.
        look_ahead: Build the first background from frames sampled ahead, so that objects in view
            from the start are found.
        background: An image of the empty scene, used in place of looking ahead.
        fast: Skim still stretches and look closely only around activity.
    """

    start: Seconds = 0.0
    end: Seconds | None = None
    started_at: Clock | None = None
    fps: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    look_ahead: bool = True
    background: Path | None = None
    fast: bool = False

    @model_validator(mode="after")
    def _end_follows_start(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError(f"end ({self.end:g} s) must come after start ({self.start:g} s)")
        return self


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
        jobs: Inputs scanned at once. The default is what is fastest on this machine.
        join: Treat the inputs as consecutive parts of one recording.
        scheduler: The address of a Dask scheduler that runs the scans.
        resume: Skip inputs whose results in `output` are finished and up to date.
    """

    jobs: int | None = Field(default=None, ge=1)
    join: bool = False
    scheduler: str | None = None
    resume: bool = True
