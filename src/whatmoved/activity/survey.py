"""Crossings, visits and movements from stored tracks.

Arrays locate every sighting at once. Only those at which something changes then go through the
counters that `Activity` feeds frame by frame.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from whatmoved.activity.events import EventRules
from whatmoved.activity.lines import LineCounter
from whatmoved.activity.movements import MOVEMENT, find_movements
from whatmoved.activity.ruler import Ruler
from whatmoved.activity.sightings import MOVING, Batch, Rows, Tracks
from whatmoved.activity.zones import ZoneWatcher
from whatmoved.records.activity import Crossing, ZoneVisit
from whatmoved.records.picture import Size
from whatmoved.records.spans import Span
from whatmoved.settings.activity import ActivitySettings


class Survey(NamedTuple):
    """`movements` are by zone, or under None for the whole picture."""

    crossings: list[Crossing]
    visits: list[ZoneVisit]
    movements: dict[str | None, Rows]


def survey(
    tracks: Tracks,
    settings: ActivitySettings,
    size: Size,
    spans: Sequence[Span] | None = None,
    *,
    whole_picture: bool = True,
) -> Survey:
    """What the tracks did at the lines and in the zones. Movements are kept to `spans`.

    Args:
        whole_picture: Without zones, find its movements, which only events need.
    """
    lines = [LineCounter(line, settings.direction_names(line.name)) for line in settings.lines]
    zones = [ZoneWatcher(zone, settings.anchor) for zone in settings.zones]
    ruler, rules = Ruler(settings, size), EventRules(settings)
    crossings: list[Crossing] = []
    visits: list[ZoneVisit] = []
    names: list[str | None] = [zone.name for zone in settings.zones]
    movements = {name: [np.empty(0, MOVEMENT)] for name in names or [None]}
    under_way: list[int] = []

    def end(ended: list[int]) -> None:
        for line in lines:
            crossings.extend(filter(None, map(line.end, ended)))
        for zone in zones:
            visits.extend(filter(None, map(zone.end, ended)))

    for batch in tracks.batches():
        x, y = batch.anchors(settings.anchor) if lines or zones else (batch.times, batch.times)
        moving = batch.rows["flags"] & MOVING > 0
        if spans is not None:
            moving &= is_within(batch.times, spans)
        for line in lines:
            crossings += _crossings(line, batch, x, y, ruler)
        for zone in zones:
            near = np.flatnonzero(zone.is_near(batch.box))
            box, located = batch.box.take(near, axis=1), np.zeros((3, len(x)), bool)
            located[0, near], located[1, near] = zone.locate(x[near], y[near], box)
            located[2, near] = zone.touches(box)
            visits += _visits(zone, batch, located[0], located[1])
            found = find_movements(batch, moving & located[2], rules, size)
            movements[zone.zone.name].append(found)
        if whole_picture and not zones:
            movements[None].append(find_movements(batch, moving, rules, size))
        *ended, last = dict.fromkeys(under_way + batch.tracks.tolist())
        end(ended)
        under_way = [last]
    end(under_way)
    crossings.sort(key=attrgetter("time", "track", "line"))
    visits.sort(key=attrgetter("start", "track", "zone"))
    return Survey(crossings, visits, {k: np.concatenate(v) for k, v in movements.items()})


def is_within(times: Rows, spans: Sequence[Span]) -> Rows:
    """Whether each time lies in one of these spans, which are in order and apart."""
    return np.asarray(np.searchsorted(np.ravel(spans), times, side="right") % 2 == 1)


def _crossings(line: LineCounter, batch: Batch, x: Rows, y: Rows, ruler: Ruler) -> list[Crossing]:
    offsets, is_clear = line.locate(x, y, batch.box)
    passes = batch.changes(offsets > 0)
    wanted = passes | batch.changes(is_clear)
    wanted[:-1] |= passes[1:]
    wanted[batch.firsts] = True
    rows, passed = np.flatnonzero(wanted), np.flatnonzero(passes)
    pieces, speeds = batch.piece_of(passed), np.full(len(rows), None)
    found = ruler.speeds(batch.rows, passed, batch.firsts[pieces], batch.lasts[pieces])
    speeds[np.searchsorted(rows, passed[np.isfinite(found)])] = found[np.isfinite(found)]
    columns = (each[rows].tolist() for each in (batch.times, x, y, offsets, is_clear))
    tracks = batch.tracks[batch.piece_of(rows)].tolist()
    return list(filter(None, map(line.update, tracks, *columns, speeds.tolist(), strict=True)))


def _visits(zone: ZoneWatcher, batch: Batch, inside: Rows, on_edge: Rows) -> list[ZoneVisit]:
    wanted = batch.changes(inside) | batch.changes(on_edge)
    for ends in batch.firsts, batch.lasts:
        wanted[ends] |= inside[ends]
    rows = np.flatnonzero(wanted)
    pieces = batch.piece_of(rows)
    before = batch.times[rows - 1].astype(object)
    before[rows == batch.firsts[pieces]] = None
    columns = batch.tracks[pieces], batch.times[rows], before, inside[rows], on_edge[rows]
    return list(filter(None, map(zone.update, *(each.tolist() for each in columns), strict=True)))
