"""Turning a stream of moments into events, tracks, crossings and zone visits."""

import math
from itertools import count

from whatmoved.activity.candidates import Candidates, Sighting
from whatmoved.activity.changes import ChangeFinder
from whatmoved.activity.events import EventFinder
from whatmoved.activity.lines import LineCounter
from whatmoved.activity.paths import PathRecorder, Ruler
from whatmoved.activity.zones import ZoneWatcher
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.activity import Counts, Event, Happening, ZoneTotals
from whatmoved.records.moment import Moment, MovingObject
from whatmoved.records.picture import Size
from whatmoved.records.spans import merge_spans
from whatmoved.settings.activity import ActivitySettings


class Activity:
    """Says what happened, given each moment in turn. It keeps only what is still under way.

    Args:
        size: The source's width and height.

    Attributes:
        candidates: Those not yet confirmed, and the count of those that never were.

    Raises:
        SettingsError: A line or zone lies outside the picture.
    """

    def __init__(self, settings: ActivitySettings, size: Size) -> None:
        settings.check_within(size)
        self._lines = [LineCounter(line) for line in settings.lines]
        self._zones = [ZoneWatcher(zone) for zone in settings.zones]
        names: list[str | None] = [zone.name for zone in settings.zones]
        ids = count(1)
        self._finders = [EventFinder(settings, name, ids) for name in names or [None]]
        self.candidates = Candidates()
        self._changes = ChangeFinder(size, settings.zones)
        self._merge_gap = settings.merge_gap
        self._tests = [zone.touches for zone in self._zones] or [lambda found: True]
        self._ruler = Ruler(settings)
        self._by_foot = settings.anchor == "bottom"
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
                candidates.add(Sighting(time, time + step, found))
                continue
            if found.id not in self._paths:
                self._fill_in(moment, found, candidates.confirm(found.id), happenings)
            self._follow(found, time, happenings)
            if found.moving:
                moving.append(found)
        happenings += self._end_tracks(time - p.hidden_seconds)
        doubtful_since = candidates.moving_since(time)
        for finder, touches in zip(self._finders, self._tests, strict=True):
            inside = list(filter(touches, moving))
            happenings += finder.update(moment, inside, step, doubtful_since)
        return [*happenings, *self._changes.update(moment)]

    def finish(self) -> list[Happening]:
        """End all that is under way. More moments may follow, as after a break in a stream."""
        self._changes.reset()
        happenings = self._end_tracks(math.inf)
        return happenings + [each for finder in self._finders for each in finder.finish()]

    def _fill_in(
        self, moment: Moment, found: MovingObject, past: list[Sighting], happenings: list[Happening]
    ) -> None:
        """Replay what an object did before it was confirmed."""
        for sighting in past:
            self._follow(sighting.found, sighting.start, happenings)
        for finder, touches in zip(self._finders, self._tests, strict=True):
            moves = [each for each in past if each.found.moving and touches(each.found)]
            spans = merge_spans([(each.start, each.end + self._merge_gap) for each in moves])
            for start, end in spans[-1:]:
                happenings += finder.fill_in(moment, found, start, end - self._merge_gap)

    def _end_tracks(self, unseen_since: float) -> list[Happening]:
        self.candidates.set_aside(unseen_since)
        ended = [track for track, path in self._paths.items() if path.time < unseen_since]
        return [each for track in ended for each in self._end(track)]

    def _follow(self, found: MovingObject, time: float, happenings: list[Happening]) -> None:
        track, box = found.id, found.box
        self._changes.see(found, time)
        path = self._paths.get(track)
        before = path.time if path else None
        if path:
            path.add(time, box)
        else:
            self._paths[track] = PathRecorder(self._ruler, time, box)
        point = (box[0] + box[2]) / 2, box[3] - 0.5 if self._by_foot else (box[1] + box[3]) / 2
        for line in self._lines:
            if crossing := line.update(track, time, point, box):
                happenings.append(crossing)
        for zone in self._zones:
            if visit := zone.update(track, time, point, box, before):
                happenings.append(visit)

    def _end(self, track: int) -> list[Happening]:
        path = self._paths.pop(track)
        last: list[Happening | None] = [line.end(track) for line in self._lines]
        last += [zone.end(track) for zone in self._zones]
        return [*(each for each in last if each), path.finish(track)]
