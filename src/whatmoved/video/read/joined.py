"""A camera's consecutive files as one recording."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from datetime import datetime, timedelta
from math import inf
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from whatmoved.errors import InputError
from whatmoved.records.clock import ClockChange, WallClock, seconds_between
from whatmoved.records.picture import Frame, Picture
from whatmoved.video.audio import Audio
from whatmoved.video.pictures import DecodedPicture
from whatmoved.video.read.gaps import clock
from whatmoved.video.read.ordering import in_time_order
from whatmoved.video.read.overlap import repeated_seconds
from whatmoved.video.source import LOOK_AHEAD, Recording

MIN_PAUSE = 2.5
"""Seconds. Start times are whole seconds, so a shorter pause between two files is not believed."""

MIN_OVERLAP = 0.25
"""Seconds by which start times must overlap before the pictures are compared."""


class Part(NamedTuple):
    """A file, and where it lies in the whole.

    Attributes:
        origin: Where its time 0 lies: before `start`, if it repeats the file before.
        ends_at: The wall-clock time of `end`, by the latest file that had a clock.
    """

    recording: Recording
    origin: float
    start: float
    end: float
    first_index: int
    frames: int
    after_gap: bool
    ends_at: datetime | None

    def own_span(self, start: float, end: float | None) -> tuple[float, float | None]:
        """This file's share of a span, in its own times."""
        first = max(start, self.start - 0.5 / self.recording.fps) - self.origin
        return max(first, 0.0), None if end is None else end - self.origin


class JoinedRecording(Recording):
    """Files in the order of their start times, with pauses kept and repeated frames dropped.

    Files are opened for decoding as they are reached, and until then `duration` is an estimate.
    """

    def __init__(
        self, name: Path, paths: Sequence[Path], opener: Callable[[Path], Recording]
    ) -> None:
        super().__init__(name)
        self._starts = in_time_order(paths)
        self.paths = list(self._starts)
        self._opener = opener
        self._parts: list[Part] = []
        self._unopened = deque(self.paths)
        self._has_hole = False
        self._opening = Lock()
        part = self._part(0)
        if part is None:
            raise InputError(f"{name}: no file can be read; {self.left_out[paths[0]]}")
        first = part.recording
        self.size, self.fps, self.pictures = first.size, first.fps, first.pictures
        self.has_audio = first.has_audio
        self._note_doubts()

    def _note_doubts(self) -> None:
        """They bear on the order of the files, so they stand even if the start is replaced."""
        starts = {path: each for path, each in self._starts.items() if path not in self.left_out}
        doubts = [f"{path.name}: {each.doubt}" for path, each in starts.items() if each.doubt]
        if doubts:
            self.warn(doubts[0] + f" (and so for {len(doubts) - 1} more)" * (len(doubts) > 1))
        untimed = [path for path, start in starts.items() if start.at is None]
        if 0 < len(untimed) < len(starts):
            self.warn(
                f"{len(untimed)} file(s) have no start time, and follow the one before them "
                f"by name: {untimed[0].name}"
            )

    def parts(self, start: float = 0.0, end: float | None = None) -> Iterator[Part]:
        """The files that a span touches."""
        number = 0
        while (part := self._part(number)) and (end is None or part.start < end):
            if part.end > start:
                yield part
            number += 1

    def follow_clock(self, until: float) -> None:
        deque(self.parts(until, until), maxlen=0)

    def decode(self, start: float = 0.0, end: float | None = None) -> Generator[Frame]:
        return self.join(lambda file, first, last: file.decode(first, last), start, end)

    def join(
        self,
        read: Callable[[Recording, float, float | None], Iterator[Frame]],
        start: float,
        end: float | None,
    ) -> Generator[Frame]:
        """The frames that `read` gives for each file's share of a span, on the common clock."""
        previous = -inf
        for part in self.parts(start, end):
            file, jumped = part.recording, part.after_gap and part.start > start
            try:
                for frame in read(file, *part.own_span(start, end)):
                    time = previous = max(round(part.origin + frame.time, 9), previous + 1e-6)
                    index = part.first_index + frame.index
                    yield Frame(self._fitted(frame.picture), time, index, frame.after_gap or jumped)
                    jumped = False
            except InputError as error:
                self._leave_out(file.path, error)
            finally:
                for warning in file.warnings:
                    self.warn(f"{file.path.name}, which starts at {clock(part.origin)}: {warning}")

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        end = min(inf if end is None else end, start + LOOK_AHEAD)
        parts = list(self.parts(start, end))[:count]
        spans = [(max(start, p.start) - p.origin, min(end, p.end) - p.origin) for p in parts]
        total = sum(last - first for first, last in spans)
        return [
            self._fitted(picture)
            for part, (first, last) in zip(parts, spans, strict=True)
            for picture in part.recording.sample(round(count * (last - first) / total), first, last)
        ][:count]

    def audio(self, start: float, end: float) -> Generator[Audio]:
        for part in self.parts(start, end):
            for audio in part.recording.audio(start - part.origin, end - part.origin):
                yield audio.later(part.origin).between(part.start, part.end)

    def locate(self, start: float, end: float) -> tuple[Recording | None, float]:
        parts = list(self.parts(start, end))
        return (parts[0].recording, parts[0].origin) if len(parts) == 1 else (None, 0.0)

    def _fitted(self, picture: Picture) -> Picture:
        assert isinstance(picture, DecodedPicture)
        return self.pictures(picture.frame, picture.orientation)

    def _part(self, number: int) -> Part | None:
        with self._opening:
            while number >= len(self._parts) and self._unopened:
                path = self._unopened.popleft()
                try:
                    self._append(self._opener(path))
                    self._has_hole = False
                except InputError as error:
                    self._leave_out(path, error)
                    self._has_hole = True
        return self._parts[number] if number < len(self._parts) else None

    def _leave_out(self, path: Path, error: InputError) -> None:
        self.left_out[path] = str(error)
        self.warnings.append(f"left out {error}")

    def _append(self, file: Recording) -> None:
        seconds, frames = file.measure()
        file.set_start(self._starts[file.path])
        origin = start = 0.0
        index, jumped, began = 0, False, file.started_at
        if self._parts:
            before = self._parts[-1]
            origin, began = self._place(before, file)
            start = max(origin, before.end)
            if origin + seconds < start + 0.5 / file.fps:
                self.warn(f"{file.path.name} only repeats {before.recording.path.name}; skipped")
                return
            index = before.first_index + before.frames - round((start - origin) * file.fps)
            jumped = start > before.end or self._has_hole or file.size != before.recording.size
            if start > before.end:
                self.warn(f"no frames from {clock(before.end)} to {clock(start)}, between files")
            if file.size != before.recording.size:
                self.warn(self.change_of_size(file.size, file.path.name))
        ends_at = None
        if began is not None:
            own = WallClock(began, file.clock_changes)
            self._set_clock(file, start, own.at(start - origin))
            for time, reading in own.changes:
                if origin + time > start:
                    self._set_clock(file, origin + time, reading)
            ends_at = own.at(seconds)
        end = origin + seconds
        self._parts.append(Part(file, origin, start, end, index, frames, jumped, ends_at))
        growth = 1 + len(self._unopened) / len(self._parts)
        self.duration, self.frame_count = end * growth, round((index + frames) * growth)

    def _place(self, before: Part, file: Recording) -> tuple[float, datetime | None]:
        """Where a file's time 0 lies in the whole, and the wall-clock time there."""
        began = file.started_at
        if began is None or before.ends_at is None:
            return before.end, began or before.ends_at
        pause = seconds_between(before.ends_at, began)
        if pause > MIN_PAUSE:
            assert self.started_at is not None
            reached = WallClock(self.started_at, self.clock_changes).at(before.end)
            return before.end + max(seconds_between(reached, began), 0.0), began
        earlier = before.recording
        if pause < -MIN_OVERLAP and (
            repeated := repeated_seconds(earlier, before.end - before.origin, file, -pause)
        ):
            return before.end - repeated, began
        if began == earlier.started_at:  # Some cameras give all chapters the first one's time.
            return before.end, before.ends_at
        if pause < -MIN_PAUSE:
            self.warn(
                f"{file.path.name} starts {-pause:.0f} s before {earlier.path.name} ends, "
                "but no movement in them repeats; both are scanned whole"
            )
        return before.end, began

    def _set_clock(self, file: Recording, time: float, reading: datetime) -> None:
        """Follow each file's clock, so that rounding and drift do not add up."""
        if self.started_at is None:
            self.started_at = reading - timedelta(seconds=time)
            self.clock_source = file.clock_source
            return
        reached = WallClock(self.started_at, self.clock_changes).at(time)
        if reading.tzinfo is None or reached.tzinfo is None:  # Naive and zoned times do not mix.
            reading = reading.replace(tzinfo=reached.tzinfo)
        is_rezoned = reading.utcoffset() != reached.utcoffset()
        if is_rezoned or abs(seconds_between(reached, reading)) > MIN_PAUSE:
            self.clock_changes.append(ClockChange(round(time, 6), reading))
