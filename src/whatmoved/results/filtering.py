"""Which tracks, crossings and visits pass a query."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from whatmoved.activity.sightings import Rows
from whatmoved.activity.survey import Survey, is_within
from whatmoved.errors import InputError
from whatmoved.records.activity import Change, ZoneVisit
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import Span, common_spans
from whatmoved.results.catalogue import Catalogue
from whatmoved.settings.query import Query


class Filter:
    """A query as it applies to one input.

    Speed is that at the line if there are lines, and dwell that of a visit if there are zones.
    Otherwise they are the track's mean speed and its duration.

    Args:
        at_shapes: An object must also have crossed a line or touched a zone.

    Attributes:
        is_selective: It asks something of the objects, and not only of the time.
    """

    def __init__(
        self, query: Query, catalogue: Catalogue, result: ScanResult, *, at_shapes: bool
    ) -> None:
        self._query, self._catalogue, self._spans = query, catalogue, result.searched
        self._at_shapes = at_shapes
        self._settings = settings = result.settings
        self.is_selective = query.is_selective
        self._speeds, self._dwells = query.speeds(settings), query.dwells
        self._directions = query.directions_at(settings)
        for asked, stored, cause in (
            (query.colour, catalogue.colours, "colours: scan it again with this version"),
            (query.label, catalogue.labels, "labels: add them with whatmoved label"),
        ):
            if asked and stored and not any(stored):
                raise InputError(f"{result.source}: its results hold no {cause}")

    def tracks(self, changes: Sequence[Change]) -> set[int]:
        """Those that may pass, going by what is known of them without reading their sightings."""
        query, catalogue, settings = self._query, self._catalogue, self._settings
        pixels, metres = query.sizes(settings)
        passes = _between(catalogue.pixels, pixels) & _between(catalogue.sizes.max(axis=1), metres)
        if query.has_speed and not settings.lines:
            passes &= _between(catalogue.speeds, self._speeds)
        if not settings.zones:
            passes &= _between(catalogue.ends - catalogue.starts, self._dwells)
        if self._spans is not None:
            edges = np.ravel(self._spans)
            first, last = (
                np.searchsorted(edges, at, "right") for at in (catalogue.starts, catalogue.ends)
            )
            passes &= (first % 2 == 1) | (last > first)
        if colours := set(query.colour):
            passes &= np.array([not colours.isdisjoint(c.split()) for c in catalogue.colours], bool)
        if query.label:
            passes &= np.array([label in query.label for label in catalogue.labels], bool)
        if query.track:
            passes &= np.isin(catalogue.ids, query.track)
        if query.change:
            passes &= np.isin(catalogue.ids, [c.track for c in changes if self._is_asked(c)])
        return set(catalogue.ids[passes].tolist())

    def narrow(self, found: Survey, tracks: set[int]) -> tuple[Survey, set[int]]:
        """The findings that pass, and those of `tracks` that do."""
        query, settings = self._query, self._settings
        crossings, visits, movements = found
        if self._spans is not None:
            times = np.array([each.time for each in crossings])
            crossings = list(compress(crossings, is_within(times, self._spans)))
        if query.has_dwell:
            visits = [each for each in visits if self._dwells[0] <= each.dwell <= self._dwells[1]]
        if self._spans is not None:
            visits = [part for each in visits for part in _parts(each, self._spans)]
        if not self.is_selective:
            return Survey(crossings, visits, movements), tracks
        if query.direction:
            crossings = [
                each for each in crossings if (each.line, each.direction) in self._directions
            ]
        if query.has_speed:
            low, high = self._speeds
            crossings = [c for c in crossings if c.speed is not None and low <= c.speed <= high]
        crossed, visited = ({each.track for each in group} for group in (crossings, visits))
        if settings.lines and (query.direction or query.has_speed):
            tracks = tracks & crossed
        if settings.zones and query.has_dwell:
            tracks = tracks & visited
        if self._at_shapes and not (query.change and settings.zones):
            touched = [own["track"].tolist() for zone, own in movements.items() if zone is not None]
            tracks = tracks & crossed.union(visited, *touched)
        return Survey(
            [each for each in crossings if each.track in tracks],
            [each for each in visits if each.track in tracks],
            {zone: own[np.isin(own["track"], list(tracks))] for zone, own in movements.items()},
        ), tracks

    def passes_change(self, change: Change, tracks: set[int]) -> bool:
        return self._is_asked(change) and (change.track in tracks or not self.is_selective)

    def _is_asked(self, change: Change) -> bool:
        is_in_time = self._spans is None or is_within(np.array(change.time), self._spans)
        return bool(is_in_time) and self._query.change in (None, "any", change.kind)


def _between(values: Rows, limits: Span) -> Rows:
    return (limits[0] <= values) & (values <= limits[1])


def _parts(visit: ZoneVisit, spans: Sequence[Span]) -> list[ZoneVisit]:
    """What of a visit lies in the spans. Where it is cut, there is no entry or exit."""
    parts = common_spans([(visit.start, visit.end)], spans)
    if parts == [(visit.start, visit.end)]:
        return [visit]
    return [
        replace(
            visit,
            start=start,
            end=end,
            entered=visit.entered and start == visit.start,
            exited=visit.exited and end == visit.end,
        )
        for start, end in parts
    ]
