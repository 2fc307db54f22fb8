"""Clips of events and their digest, cut once the scan knows where the events are."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path

from whatmoved.records.activity import Event
from whatmoved.records.picture import Frame, Image
from whatmoved.records.result import Clip, ScanResult
from whatmoved.records.spans import Span
from whatmoved.render.overlay import Overlay
from whatmoved.results.layout import STORE
from whatmoved.results.loading import read_rows
from whatmoved.results.rows import Row
from whatmoved.results.store import open_store
from whatmoved.video.clips import Draw, cut_clip, encode_clip, is_browser_h264
from whatmoved.video.read.file import VideoFile
from whatmoved.video.source import Recording
from whatmoved.video.write.i420 import I420

_ROUNDING = 0.0006
"""Seconds by which a time in a table may differ from its frame's."""


def write_clips(source: Recording, result: ScanResult, folder: Path) -> Iterator[Clip]:
    """Write each event's clip in `folder`, which already holds the tables."""
    replay = _Replay(source, folder, result)
    for event in result.events:
        start, end = padded(event, result)
        minutes, seconds = divmod(int(event.start), 60)
        at = f"{minutes // 60}h{minutes % 60:02}m{seconds:02}s"
        path = folder / "clips" / f"{event.id:04}-{at}.mp4"
        with replay.since(start) as draw:
            if draw:
                clip = encode_clip(source, [(start, end)], path, draw)
            else:
                clip = cut_clip(source, start, end, path)
        if result.settings.report:
            _make_playable(source, clip.path, (start, end), folder / playable_copy(event.id))
        yield Clip(event.id, clip.path.relative_to(folder).as_posix(), clip.start, clip.end)


def write_digest(source: Recording, result: ScanResult, folder: Path) -> None:
    """Write all events, one after another, as one video."""
    spans = [padded(event, result) for event in result.events]
    with _Replay(source, folder, result).since(0) as draw:
        encode_clip(source, spans, folder / "digest.mp4", draw)


def padded(event: Event, result: ScanResult) -> Span:
    """The span of an event's clip."""
    return max(event.start - result.settings.before, 0.0), event.end + result.settings.after


def playable_copy(event: int) -> str:
    """Where the report looks for an event in H.264, if browsers lack its clip's codec."""
    return f"thumbnails/{event}.mp4"


def _make_playable(source: Recording, clip: Path, span: Span, copy: Path) -> None:
    with VideoFile(clip) as written:
        if not is_browser_h264(written):
            encode_clip(source, [span], copy)


class _Replay:
    """Draws the objects that the scan found, read from their table as frames come by."""

    def __init__(self, source: Recording, folder: Path, result: ScanResult) -> None:
        self._as_planes = source.pictures.matrix is not None
        self._path, self._result, self._offset = folder / "objects.jsonl", result, 0
        self._labels: dict[int, str | None] = {}
        if result.settings.overlay and (folder / STORE).exists():
            with open_store(folder / STORE) as store:
                self._labels = store.labels()

    @contextmanager
    def since(self, start: float) -> Iterator[Draw | None]:
        """With `overlay`, a drawer for frames from `start`, which never goes back between calls."""
        overlay = Overlay(
            self._result.settings, clock=self._result.clock, as_planes=self._as_planes
        )
        overlay.labels = self._labels
        rows = read_rows(self._path, self._offset)
        row: Row = {"time": -inf}

        def draw(frame: Frame) -> Image | I420:
            nonlocal row
            boxes = {}
            while row["time"] <= frame.time + _ROUNDING:
                if row["time"] > frame.time - _ROUNDING:
                    boxes[row["id"]] = row["x1"], row["y1"], row["x2"], row["y2"]
                offset, row = next(rows, (0, {"time": inf}))
                if row["time"] < start - 1:
                    self._offset = offset
            return overlay.draw_boxes(frame.picture, frame.time, boxes)

        with closing(rows):
            yield draw if self._result.settings.overlay else None
