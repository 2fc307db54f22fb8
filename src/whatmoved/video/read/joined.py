"""A camera's consecutive files as one recording."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from datetime import timedelta
from math import inf
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from whatmoved.errors import InputError
from whatmoved.records.picture import Frame, Picture
from whatmoved.video.audio import Audio
from whatmoved.video.pictures import DecodedPicture
from whatmoved.video.read.gaps import clock
from whatmoved.video.source import LOOK_AHEAD, Recording

MIN_PAUSE = 2.5
"""Seconds. Start times are whole seconds, so a shorter pause between two files is not believed."""


class Part(NamedTuple):
    """A file, and where it lies in the whole."""

    recording: Recording
    start: float
    end: float
    first_index: int
    frames: int
    after_gap: bool


class JoinedRecording(Recording):
    """Each file starts where the one before ends, or later if their start times show a pause.

    Files are opened as they are reached, and until then `duration` is an estimate.
    """

    def __init__(
        self, name: Path, paths: Sequence[Path], opener: Callable[[Path], Recording]
    ) -> None:
        super().__init__(name)
        self.paths = list(paths)
        self._opener = opener
        self._parts: list[Part] = []
        self._unopened = deque(paths)
        self._has_hole = False
        self._opening = Lock()
        part = self._part(0)
        if part is None:
            raise InputError(f"{name}: no file can be read; {self.left_out[paths[0]]}")
        first = part.recording
        self.size, self.fps, self.pictures = first.size, first.fps, first.pictures
        self.started_at, self.has_audio = first.started_at, first.has_audio

    def parts(self, start: float = 0.0, end: float | None = None) -> Iterator[Part]:
        """The files that a span touches."""
        number = 0
        while (part := self._part(number)) and (end is None or part.start < end):
            if part.end > start:
                yield part
            number += 1

    def decode(self, start: float = 0.0, end: float | None = None) -> Generator[Frame, None, None]:
        return self.join(lambda file, first, last: file.decode(first, last), start, end)

    def join(
        self,
        read: Callable[[Recording, float, float | None], Iterator[Frame]],
        start: float,
        end: float | None,
    ) -> Generator[Frame, None, None]:
        """The frames that `read` gives for each file's share of a span, on the common clock."""
        previous = -inf
        for part in self.parts(start, end):
            file, jumped = part.recording, part.after_gap and part.start > start
            last = None if end is None else end - part.start
            try:
                for frame in read(file, max(start - part.start, 0.0), last):
                    time = previous = max(round(part.start + frame.time, 9), previous + 1e-6)
                    index = part.first_index + frame.index
                    yield Frame(self._fitted(frame.picture), time, index, frame.after_gap or jumped)
                    jumped = False
            except InputError as error:
                self._leave_out(file.path, error)
            finally:
                for warning in file.warnings:
                    self.warn(f"{file.path.name}, which starts at {clock(part.start)}: {warning}")

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        end = min(inf if end is None else end, start + LOOK_AHEAD)
        parts = list(self.parts(start, end))[:count]
        spans = [(max(start - p.start, 0.0), min(end, p.end) - p.start) for p in parts]
        total = sum(last - first for first, last in spans)
        return [
            self._fitted(picture)
            for part, (first, last) in zip(parts, spans, strict=True)
            for picture in part.recording.sample(round(count * (last - first) / total), first, last)
        ][:count]

    def audio(self, start: float, end: float) -> Generator[Audio, None, None]:
        for part in self.parts(start, end):
            for audio in part.recording.audio(start - part.start, end - part.start):
                yield audio.later(part.start).between(part.start, part.end)

    def locate(self, start: float, end: float) -> tuple[Recording | None, float]:
        parts = list(self.parts(start, end))
        return (parts[0].recording, parts[0].start) if len(parts) == 1 else (None, 0.0)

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
        start, index, jumped = 0.0, 0, False
        if self._parts:
            before = self._parts[-1]
            pause = _pause(before, file)
            start, index = before.end + pause, before.first_index + before.frames
            jumped = pause > 0 or self._has_hole or file.size != before.recording.size
            if pause:
                self.warn(f"no frames from {clock(before.end)} to {clock(start)}, between files")
            if file.size != before.recording.size:
                self.warn(self.change_of_size(file.size, file.path.name))
        self._parts.append(Part(file, start, start + seconds, index, frames, jumped))
        growth = 1 + len(self._unopened) / len(self._parts)
        self.duration, self.frame_count = (
            (start + seconds) * growth,
            round((index + frames) * growth),
        )


def _pause(before: Part, file: Recording) -> float:
    earlier, later = before.recording.started_at, file.started_at
    if earlier is None or later is None or (earlier.tzinfo is None) != (later.tzinfo is None):
        return 0.0
    pause = (later - earlier - timedelta(seconds=before.end - before.start)).total_seconds()
    return pause if pause > MIN_PAUSE else 0.0
