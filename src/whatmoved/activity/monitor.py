"""Turning a stream of moments into events, tracks, crossings and zone visits."""

from itertools import count

from whatmoved.activity.events import EventFinder
from whatmoved.activity.lines import LineCounter
from whatmoved.activity.paths import PathRecorder, Ruler
from whatmoved.activity.zones import ZoneWatcher
from whatmoved.records.activity import Counts, Event, Happening, ZoneTotals
from whatmoved.records.moment import Moment, MovingObject
from whatmoved.records.picture import Size
from whatmoved.settings.activity import ActivitySettings
from whatmoved.tracking.updates import MAX_HIDDEN


class Activity:
    """Says what happened, given each moment in turn. It keeps only what is still under way.

    Args:
        size: The source's width and height.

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
        return [finder.zone for finder in self._finders if finder.is_best]

    def update(self, moment: Moment) -> list[Happening]:
        """Take the next moment, and return what became certain with it."""
        time = moment.time
        elapsed = 0.0 if self._time is None else time - self._time
        # A frame shows for about as long as those before it; one long pause is a gap.
        step = min(elapsed, self._elapsed or elapsed)
        self._time, self._elapsed = time, elapsed
        objects = [] if moment.scene_changed else moment.objects
        happenings: list[Happening] = []
        for found in objects:
            self._follow(found, time, happenings)
        if len(self._paths) > len(objects):
            limit = -1.0 if moment.scene_changed else MAX_HIDDEN
            for track in [i for i, path in self._paths.items() if time - path.time > limit]:
                happenings += self._end(track)
        if not self._zones:
            return happenings + self._finders[0].update(moment, objects, step)
        for finder, zone in zip(self._finders, self._zones, strict=True):
            happenings += finder.update(moment, list(filter(zone.touches, objects)), step)
        return happenings

    def finish(self) -> list[Happening]:
        """End all that is under way. More moments may follow, as after a break in a stream."""
        happenings = [each for track in list(self._paths) for each in self._end(track)]
        return happenings + [each for finder in self._finders for each in finder.finish()]

    def _follow(self, found: MovingObject, time: float, happenings: list[Happening]) -> None:
        track, box = found.id, found.box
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
        if path.frames > 1:
            last.append(path.finish(track))
        return [each for each in last if each]
