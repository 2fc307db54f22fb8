"""Opening part of a recording in another process, without reading all that comes before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from whatmoved.errors import InputError
from whatmoved.video import Recording
from whatmoved.video.read.file import VideoFile
from whatmoved.video.read.joined import JoinedRecording, Part
from whatmoved.video.read.packets import SeekPoint


class _File(NamedTuple):
    path: Path
    seek_points: Sequence[SeekPoint] = ()

    def open(self, fps: float | None) -> VideoFile:
        file = VideoFile(self.path, fps=fps)
        if len(self.seek_points) > len(file.seek_points):
            file.seek_points[:] = self.seek_points
        return file


class _Placed(NamedTuple):
    """A joined file, and the other fields of its `Part`."""

    file: _File
    place: tuple[Any, ...]


@dataclass(frozen=True)
class Excerpt:
    """A recording from some time on.

    Attributes:
        first: The recording's first file, which gives the size of all its pictures.
        parts: If it is joined, the files from that time on.
        entered_until: The end of the file that is entered halfway, whose frame numbers may be
            estimates.
    """

    path: Path
    first: _File
    parts: tuple[_Placed, ...] = ()
    entered_until: float = inf

    @classmethod
    def of(cls, source: Recording, start: float, end: float | None) -> Excerpt:
        if not isinstance(source, JoinedRecording):
            return cls(source.path, _entered(source, start))
        parts = list(source.parts(start, end))
        placed = (
            _Placed(_entered(each.recording, start - each.origin), each[1:]) for each in parts
        )
        first = _File(next(source.parts()).recording.path)
        return cls(source.path, first, tuple(placed), parts[0].end)

    def open(self, fps: float | None) -> Recording:
        return _PlacedRecording(self, fps) if self.parts else self.first.open(fps)


def _entered(file: Recording, time: float) -> _File:
    assert isinstance(file, VideoFile)
    if (pts := file.pts_of(time)) is None:
        return _File(file.path)
    return _File(file.path, [point for point in file.seek_points if point.pts <= pts][-4:])


class _PlacedRecording(JoinedRecording):
    """Joined files whose places are known, so that only those which are read are opened."""

    def __init__(self, excerpt: Excerpt, fps: float | None) -> None:
        Recording.__init__(self, excerpt.path)
        first = excerpt.first.open(fps)
        self.size, self.fps, self.pictures = first.size, first.fps, first.pictures
        self._placed, self._given_fps = excerpt.parts, fps

    def parts(self, start: float = 0.0, end: float | None = None) -> Iterator[Part]:
        for file, place in self._placed:
            part = Part(self, *place)
            if part.end > start and (end is None or part.start < end):
                try:
                    yield part._replace(recording=file.open(self._given_fps))
                except InputError as error:
                    self._leave_out(file.path, error)
