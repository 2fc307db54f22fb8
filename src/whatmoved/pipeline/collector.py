"""Gathering the loop's findings into a result."""

import math
from collections.abc import Sequence
from dataclasses import replace

from whatmoved.records.activity import Change, Crossing, Event, Happening, Track, ZoneVisit
from whatmoved.records.moment import Moment
from whatmoved.records.result import ScanResult
from whatmoved.settings.times import timecode

MAX_SCENE_CHANGES = 50
"""Changes of the whole scene that get a warning each."""


class Collector:
    """Fills in a result. Without `keep` it holds only events and changes, which are few."""

    def __init__(self, result: ScanResult, *, keep: bool) -> None:
        self._result, self._keep = result, keep
        self._time, self._index, self._step = 0.0, 0, math.inf
        self._changing = self._camera_moved = False
        self._changes = 0

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self.add_frame(moment.time, moment.index, moment.scene_changed, moment.camera_moving)
        self._take(happenings)

    def add_frame(self, time: float, index: int, scene_changed: bool, camera_moving: bool) -> None:
        result = self._result
        if not result.frames:
            result.start = time
        step = time - self._time if result.frames else 1 / result.fps
        # Frames that a fast scan skims over count as scanned; those lost to damage do not.
        result.frames += index - self._index if result.frames and result.settings.fast else 1
        # The last frame shows for as long as those before it; one long step is a gap.
        result.end = time + min(step, self._step)
        self._time, self._index, self._step = time, index, step
        if camera_moving:
            start = result.unscanned.pop()[0] if self._camera_moved else time
            result.unscanned.append((start, result.end))
        elif scene_changed and not (self._changing or self._camera_moved):
            self._note(f"the whole scene changed at {timecode(time)} and was learned anew")
        self._changing, self._camera_moved = scene_changed, camera_moving

    def finish(self, happenings: Sequence[Happening]) -> None:
        self._take(happenings)
        for start, end in self._result.unscanned:
            self._note(f"the camera moved, so {timecode(start)} to {timecode(end)} was not scanned")
        if (unlisted := self._changes - MAX_SCENE_CHANGES) > 0:
            self._result.warnings.append(f"the whole scene changed {unlisted} more times")
        self._result.sort()

    def _take(self, happenings: Sequence[Happening]) -> None:
        result = self._result
        for happening in happenings:
            result.track_count += isinstance(happening, Track)
            match happening:
                case Event():
                    result.events.append(happening)
                case Change():
                    bare = replace(happening, before=None, after=None)
                    result.changes.append(happening if self._keep else bare)
                case Track() if self._keep:
                    result.tracks.append(happening)
                case Crossing() if self._keep:
                    result.crossings.append(happening)
                case ZoneVisit() if self._keep:
                    result.visits.append(happening)

    def _note(self, warning: str) -> None:
        self._changes += 1
        if self._changes <= MAX_SCENE_CHANGES:
            self._result.warnings.append(warning)
