"""One input's results, read only as far as the page asks."""

from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from whatmoved.errors import InputError
from whatmoved.records.activity import Crossing, Event, Track
from whatmoved.records.result import Clip, ScanResult
from whatmoved.results.layout import STORE
from whatmoved.results.loading import TrackIndex, load_scan, read_activity, read_table
from whatmoved.results.store import open_store
from whatmoved.video import Recording, open_source
from whatmoved.web.previews import Json

LEAD = 1.0
"""Seconds before an event from which the page may ask to play it."""


class Findings:
    """The results in a folder or, with no folder, those that a running scan is gathering."""

    def __init__(self, folder: Path | None, result: ScanResult | None = None) -> None:
        self.folder = folder
        self._open = lru_cache(maxsize=4)(open_source)
        if result is not None:
            self.result = result

    @cached_property
    def result(self) -> ScanResult:
        assert self.folder is not None
        return load_scan(self.folder, tables=False, partial=True)

    def file(self, name: str | Path) -> Path | None:
        """A file of the results, if it is there and is no link to somewhere else."""
        if self.folder is None:
            return None
        folder = self.folder.resolve()
        path = (folder / name).resolve()
        return path if path.is_relative_to(folder) and path.is_file() else None

    def has_table(self, name: str) -> bool:
        return self.file(f"{name}.csv") is not None

    @cached_property
    def labels(self) -> set[str]:
        """Those that its objects have."""
        if path := self.file(STORE):
            with suppress(InputError), open_store(path) as store:
                return set(filter(None, store.labels().values()))
        return set()

    def event(self, number: int) -> Event:
        for event in self.result.events:
            if event.id == number:
                return event
        raise InputError(f"there is no event {number}")

    def clip_at(self, time: float) -> tuple[Recording, Clip] | None:
        """Of the clips that show this time, the longest from there; or one that begins soon."""
        near = [c for c in self.result.clips if c.start - LEAD <= time < c.end - 0.001]
        for clip in sorted(near, key=lambda clip: (max(clip.start, time), -clip.end)):
            if path := self.file(clip.file):
                return self._open(path), clip
        return None

    @property
    def crossing_times(self) -> list[float]:
        if self.folder is None or not self.result.counts:
            return [crossing.time for crossing in self.result.crossings]
        return [crossing.time for crossing in read_table(self.folder, Crossing)]

    @property
    def busy(self) -> Json:
        """The objects in view every `step` seconds, if the scan made a report."""
        if self.folder is None or self.file("activity.json") is None:
            return {"step": 1, "levels": []}
        stored = read_activity(self.folder)
        return {"step": stored["step"], "levels": stored["objects"]}

    def tracks(self, start: float, end: float) -> list[Json]:
        """The parts of tracks within a span, each with one more sample at either end."""
        if self.folder is None:
            found = [t for t in self.result.tracks if t.start <= end and t.end >= start]
        else:
            found = self._track_index.between(start, end)
        return [_clipped(track, start, end) for track in found]

    @cached_property
    def _track_index(self) -> TrackIndex:
        if self.folder is None or self.file("tracks.jsonl") is None:
            raise InputError(f"the tracks in {self.folder} are missing")
        return TrackIndex(self.folder)


def _clipped(track: Track, start: float, end: float) -> Json:
    first, last = np.searchsorted(track.times, (start, end))
    part = slice(max(first - 1, 0), last + 1)
    return {
        "id": track.id,
        "label": track.label,
        "times": track.times[part].tolist(),
        "boxes": track.boxes[part].tolist(),
    }
