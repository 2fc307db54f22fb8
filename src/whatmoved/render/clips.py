"""Clips of events and their digest, cut once the scan knows where the events are."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from whatmoved.records.moment import Box
from whatmoved.records.picture import Frame, Image
from whatmoved.records.result import Clip, ScanResult
from whatmoved.render.overlay import Overlay
from whatmoved.video.clips import Draw, cut_clip, encode_clip
from whatmoved.video.source import Recording

_ROUNDING = 0.0006
"""Seconds by which a time in a table may differ from its frame's."""


def write_clips(source: Recording, result: ScanResult, folder: Path) -> Iterator[Clip]:
    """Write each event's clip in `folder`, which already holds the tables."""
    settings = result.settings
    with (folder / "objects.csv").open("rb") as table:
        replay = _Replay(table, result)
        for event in result.events:
            start, end = _padded(event.start, event.end, result)
            minutes, seconds = divmod(int(event.start), 60)
            at = f"{minutes // 60}h{minutes % 60:02}m{seconds:02}s"
            path = folder / "clips" / f"{event.id:04}-{at}.mp4"
            if settings.overlay:
                clip = encode_clip(source, [(start, end)], path, replay.since(start))
            else:
                clip = cut_clip(source, start, end, path)
            yield Clip(event.id, clip.path.relative_to(folder).as_posix(), clip.start, clip.end)


def write_digest(source: Recording, result: ScanResult, folder: Path) -> None:
    """Write all events, one after another, as one video."""
    spans = [_padded(event.start, event.end, result) for event in result.events]
    with (folder / "objects.csv").open("rb") as table:
        draw = _Replay(table, result).since(0) if result.settings.overlay else None
        encode_clip(source, spans, folder / "digest.mp4", draw)


def _padded(start: float, end: float, result: ScanResult) -> tuple[float, float]:
    return max(start - result.settings.before, 0.0), end + result.settings.after


class _Replay:
    """Draws the objects that the scan found, read from their table as frames come by."""

    def __init__(self, table: BinaryIO, result: ScanResult) -> None:
        self._table, self._result = table, result
        table.readline()
        self._mark = table.tell()

    def since(self, start: float) -> Draw:
        """A drawer for frames from `start`, which is no earlier than that of the last call."""
        self._table.seek(self._mark)
        for _ in self._rows_until(start - 1):
            pass
        self._mark = self._table.tell()
        overlay = Overlay(self._result.settings, started_at=self._result.started_at)

        def draw(frame: Frame) -> Image:
            rows = self._rows_until(frame.time + _ROUNDING)
            boxes = {found: box for time, found, box in rows if time > frame.time - _ROUNDING}
            return overlay.draw_boxes(frame.picture, frame.time, boxes)

        return draw

    def _rows_until(self, end: float) -> Iterator[tuple[float, int, Box]]:
        while line := self._table.readline():
            _, time, *numbers = line.split(b",")
            if float(time) > end:
                self._table.seek(-len(line), 1)
                return
            identity, x1, y1, x2, y2 = map(int, numbers[:5])
            yield float(time), identity, (x1, y1, x2, y2)
