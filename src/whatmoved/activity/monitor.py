"""Turning a stream of moments into events, tracks, crossings and zone visits."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from whatmoved.activity.candidates import Candidates, Sighting
from whatmoved.activity.changes import ChangeFinder
from whatmoved.activity.events import EventFinder
from whatmoved.activity.lines import LineCounter
from whatmoved.activity.paths import PathRecorder
from whatmoved.activity.ruler import Ruler
from whatmoved.activity.sightings import Rows, anchor_of
from whatmoved.activity.zones import ZoneWatcher, is_watched
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.activity import Change, Counts, Crossing, Event, Happening, ZoneTotals
from whatmoved.records.moment import Moment, MovingObject
from whatmoved.records.picture import Size
from whatmoved.records.spans import merge_spans
from whatmoved.settings.activity import ActivitySettings


class Activity:
    """Says what happened, given each moment in turn. It keeps only what is still under way.

    Args:
        size: The source's width and height.
        is_wanted: Says of an object's label whether it raises events.

    Attributes:
        candidates: Those not yet confirmed, and the count of those that never were.
        on_piece: Is given each confirmed track piece by piece: its id, sightings and waypoints.
        on_change: Is told of everything left or removed, also outside the zones.

    Raises:
        SettingsError: A line or zone lies outside the picture.
    """

    def __init__(
        self,
        settings: ActivitySettings,
        size: Size,
        is_wanted: Callable[[str | None], bool] = lambda label: True,
    ) -> None:
        settings.check_within(size)
        self._lines = [
            LineCounter(each, settings.direction_names(each.name)) for each in settings.lines
        ]
        self._zones = [ZoneWatcher(zone, settings.anchor) for zone in settings.zones]
        names: list[str | None] = [zone.name for zone in settings.zones]
        ids = count(1)
        self._finders = [EventFinder(settings, name, ids) for name in names or [None]]
        self.candidates = Candidates()
        self.on_piece: Callable[[int, Rows, Rows], object] = lambda track, piece, waypoints: None
        self.on_change: Callable[[Change], object] = lambda change: None
        self._changes, self._change_ids = ChangeFinder(size, ()), count(1)
        self._merge_gap = settings.merge_gap
        self._tests = [_toucher(zone) for zone in self._zones] or [lambda found: True]
        self._ruler = Ruler(settings, size)
        self._anchor, self._watched = settings.anchor, settings.zones
        self._is_wanted = is_wanted
        self._paths: dict[int, PathRecorder] = {}
        self._time: float | None = None
        self._elapsed = 0.0

    @property
    def counts(self) -> Counts:
        """The crossings so far, such as `{"gate": {"forward": 14, "backward": 18}}`."""
        return {counter.line.name: dict(counter.counts) for counter in self._lines}

    @property
    def zone_totals(self) -> dict[str, ZoneTotals]:
        """Each zone's entries, exits and dwell time, over the visits that have ended."""
        return {watcher.zone.name: watcher.totals for watcher in self._zones}

    @property
    def open_events(self) -> list[Event]:
        """The events that have been announced and have not ended, as they stand."""
        return [event for finder in self._finders if (event := finder.open_event)]

    @property
    def best_for(self) -> list[str | None]:
        """The zones (None for the whole picture) whose event has the last moment as its best.

        Keep a thumbnail under each. When an `Event` arrives, the one under its zone is its own,
        provided that happenings are handled before this is read.
        """
        return [finder.zone for finder in self._finders if finder.best_time == self._time]

    def update(self, moment: Moment) -> list[Happening]:
        """Take the next moment, and return what became certain with it."""
        time = moment.time
        elapsed = 0.0 if self._time is None else time - self._time
        # A frame shows for about as long as those before it; one long pause is a gap.
        step = min(elapsed, self._elapsed or elapsed)
        self._time, self._elapsed = time, elapsed
        is_broken = moment.scene_changed or moment.camera_moving
        happenings = self._end_tracks(math.inf) if is_broken else []
        moving, candidates = [], self.candidates
        for found in () if is_broken else moment.objects:
            if found.doubt:
                candidates.add(Sighting(time, time + step, moment.index, found))
                continue
            if found.id not in self._paths:
                self._fill_in(moment, found, candidates.confirm(found.id), happenings)
            self._follow(found, time, moment.index, step, happenings, moment.interpolated)
            if found.moving and (found.label is None or self._is_wanted(found.label)):
                moving.append(found)
        happenings += self._end_tracks(time - p.hidden_seconds)
        doubtful_since = candidates.moving_since(time)
        for finder, touches in zip(self._finders, self._tests, strict=True):
            inside = list(filter(touches, moving))
            happenings += finder.update(moment, inside, step, doubtful_since)
        for change in self._changes.update(moment):
            self.on_change(change)
            if is_watched(change.box, self._watched):
                label = path.label if (path := self._paths.get(change.track)) else None
                happenings.append(replace(change, id=next(self._change_ids), label=label))
        return happenings

    def finish(self) -> list[Happening]:
        """End all that is under way. More moments may follow, as after a break in a stream."""
        self._changes.reset()
        happenings = self._end_tracks(math.inf)
        return happenings + [each for finder in self._finders for each in finder.finish()]

    def _fill_in(
        self, moment: Moment, found: MovingObject, past: list[Sighting], happenings: list[Happening]
    ) -> None:
        """Replay what an object did before it was confirmed."""
        for start, end, frame, earlier in past:
            earlier.label = found.label
            self._follow(earlier, start, frame, end - start, happenings)
        if not self._is_wanted(found.label):
            return
        for finder, touches in zip(self._finders, self._tests, strict=True):
            moves = [each for each in past if each.found.moving and touches(each.found)]
            spans = merge_spans([(each.start, each.end + self._merge_gap) for each in moves])
            for start, end in spans[-1:]:
                happenings += finder.fill_in(moment, found, start, end - self._merge_gap)

    def _end_tracks(self, unseen_since: float) -> list[Happening]:
        self.candidates.set_aside(unseen_since)
        ended = [track for track, path in self._paths.items() if path.time < unseen_since]
        return [each for track in ended for each in self._end(track)]

    def _follow(
        self,
        found: MovingObject,
        time: float,
        frame: int,
        step: float,
        happenings: list[Happening],
        interpolated: bool = False,
    ) -> None:
        track, box = found.id, found.box
        self._changes.see(found, time)
        path = self._paths.get(track)
        before = path.time if path else None
        if path is None:
            path = self._paths[track] = PathRecorder(track, self._ruler, self.on_piece)
        path.add(time, frame, step, found, interpolated)
        if not (self._lines or self._zones):
            return
        x, y = anchor_of(self._anchor, box, found.centroid)
        for line in self._lines:
            if crossing := line.update(track, time, x, y, *line.locate(x, y, box)):
                happenings.append(_with_speed(crossing, path))
        for zone in self._zones:
            located = zone.locate(x, y, box) if zone.is_near(box) else (False, False)
            if visit := zone.update(track, time, before, *located):
                happenings.append(replace(visit, label=found.label))

    def _end(self, track: int) -> list[Happening]:
        path = self._paths.pop(track)
        crossings = [_with_speed(each, path) for line in self._lines if (each := line.end(track))]
        visits = [replace(v, label=path.label) for zone in self._zones if (v := zone.end(track))]
        return [*crossings, *visits, path.finish()]


def _with_speed(crossing: Crossing, path: PathRecorder) -> Crossing:
    return replace(crossing, speed=path.speed_at(crossing.time), label=path.label)


def _toucher(zone: ZoneWatcher) -> Callable[[MovingObject], bool]:
    return lambda found: zone.is_near(found.box) and zone.touches(found.box)
