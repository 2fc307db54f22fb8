"""What every input offers to the pipeline."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Protocol, Self
from weakref import WeakSet

from whatmoved.errors import InputError
from whatmoved.records.clock import ClockChange
from whatmoved.records.picture import Frame, Picture, Size
from whatmoved.video.audio import Audio
from whatmoved.video.pictures import PictureMaker
from whatmoved.video.read.start import Start
from whatmoved.video.threads import queue_depth, read_ahead

DEFAULT_FPS = 25.0
LOOK_AHEAD = 60.0
"""Seconds at the start of a span from which `sample` draws."""

MAX_WARNINGS = 200


class Source(Protocol):
    """A file, a folder of images or a live stream.

    Attributes:
        size: The upright size of every picture.
        fps: The nominal rate. Times come from timestamps, never from this.
        duration: Seconds, as far as is known before reading.
        frame_count: As the header claims it, or an estimate.
        started_at: The wall-clock time of the first frame; naive if its time zone is unknown.
        warnings: Gaps and other troubles met so far, one line each.
    """

    name: str
    size: Size
    fps: float
    duration: float | None
    frame_count: int | None
    started_at: datetime | None
    warnings: list[str]

    def frames(self, start: float = 0.0, end: float | None = None) -> Iterator[Frame]:
        """Every frame from `start` up to but not including `end`, decoded on another thread."""

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        """Up to `count` pictures from about the first minute of the span, cheaply."""

    def close(self) -> None: ...

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...


class Recording(ABC):
    """A `Source` on disk. It can be read again, from any time, by several threads at once.

    Attributes:
        clock_source: What gave `started_at`, as `Start.source` names it.
        clock_doubt: A warning about `started_at`, for whoever does not replace it.
        clock_changes: Where the camera's clock was set, as far as the recording has been read.
    """

    size: Size
    fps: float
    pictures: PictureMaker
    duration: float | None = None
    frame_count: int | None = None
    started_at: datetime | None = None
    clock_source: str | None = None
    clock_doubt: str | None = None
    has_audio = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self.paths = [path]
        self.name = str(path)
        self.warnings: list[str] = []
        self.clock_changes: list[ClockChange] = []
        self.left_out: dict[Path, str] = {}  # Joined files that cannot be read, and why.
        self._readers: WeakSet[Generator[Frame]] = WeakSet()

    @abstractmethod
    def decode(self, start: float = 0.0, end: float | None = None) -> Generator[Frame]:
        """What `frames` yields, decoded on the caller's thread."""

    @abstractmethod
    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        """See `Source.sample`."""

    def audio(self, start: float, end: float) -> Generator[Audio]:
        """The audio of a span, and perhaps a little around it."""
        yield from ()

    def set_start(self, start: Start) -> None:
        self.started_at, self.clock_source, self.clock_doubt = start

    def follow_clock(self, until: float) -> None:  # noqa: B027 - most clocks never change
        """Read enough to know `clock_changes` up to this many seconds."""

    def measure(self) -> tuple[float, int]:
        """The true length in seconds and in frames, where a header may only guess."""
        return self.duration or 0.0, self.frame_count or 0

    def locate(self, start: float, end: float) -> tuple[Recording | None, float]:
        """The one file that holds a whole span, if any, and the time at which that file starts."""
        return self, 0.0

    def frames(self, start: float = 0.0, end: float | None = None) -> Generator[Frame]:
        """See `Source.frames`."""
        return self.in_background(self.decode(start, end))

    def in_background(self, frames: Generator[Frame]) -> Generator[Frame]:
        """Run `frames` on a thread that ends when this recording is closed."""
        reader = read_ahead(frames, depth=queue_depth(self.size))
        self._readers.add(reader)
        return reader

    def frame_at(self, time: float) -> Frame:
        """The first frame at or after `time`, or the last frame if there is none."""
        with closing(self.decode(time)) as frames:
            for frame in frames:
                return frame
        for start in (min(time, self.duration or time) - 2, 0.0):
            for frame in deque(self.decode(max(start, 0.0)), maxlen=1):
                return frame
        raise InputError(f"{self.name}: no frame can be decoded")

    def warn(self, message: str) -> None:
        """Note a trouble once, however often that part is read."""
        if len(self.warnings) >= MAX_WARNINGS:
            message = "there were more troubles than are listed here"
        if message not in self.warnings:
            self.warnings.append(message)

    def change_of_size(self, size: Size, where: str, form: str = "") -> str:
        """The warning for a picture that differs from the first."""
        return (
            f"the picture changes to {size[0]}×{size[1]}{form and ' ' + form} at {where}; "
            f"coordinates stay those of {self.size[0]}×{self.size[1]}"
        )

    def close(self) -> None:
        for reader in list(self._readers):
            if not reader.gi_running:  # type: ignore[attr-defined]
                reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
