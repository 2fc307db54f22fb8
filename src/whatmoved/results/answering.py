"""From stored tracks to a result. A scan ends with this, and a search is nothing more."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from whatmoved.activity.animals import Trial
from whatmoved.activity.events import EventRules
from whatmoved.activity.intervals import intervals, total_of, totals_by_label
from whatmoved.activity.movements import find_events
from whatmoved.activity.sightings import Rows
from whatmoved.activity.survey import Survey, survey
from whatmoved.activity.turns import find_turns
from whatmoved.activity.zones import is_watched
from whatmoved.geometry import Zone, bounds
from whatmoved.records.activity import Change, Crossing, IntervalCount, ZoneTotals, distinct_labels
from whatmoved.records.animals import IntervalMeasure, Measure
from whatmoved.records.result import ScanResult, count_turns
from whatmoved.records.spans import Span, common_spans
from whatmoved.results.catalogue import Catalogue, whole_track
from whatmoved.results.filtering import Filter
from whatmoved.settings.query import Query

_WELL_SEEN = 0.9
"""The share of a trial. An animal that was in sight for less gets a warning."""


class Answer(NamedTuple):
    """What `answer` found besides that which it put in the result.

    Attributes:
        tracks: The ids of the result's tracks, in the order of their starts.
        movements: Those behind its events.
        changes: The store's id for each of its changes, by the id in the result.
    """

    tracks: list[int]
    movements: dict[str | None, Rows]
    changes: dict[int, int]


def answer(
    catalogue: Catalogue,
    result: ScanResult,
    query: Query | None = None,
    *,
    at_shapes: bool = False,
    events: bool = True,
) -> Answer:
    """Fill in all that the result's settings decide, but for its list of tracks.

    Args:
        query: Count only the objects that pass it, in the spans of `result.searched`.
        at_shapes: Those must also have crossed a line or touched a zone.
        events: False leaves them out, which is quicker.
    """
    settings, spans, query = result.settings, result.searched, query or Query()
    # The summary rounds these.
    result.start, result.end = catalogue.scanned.fact("span") or (result.start, result.end)
    test = Filter(query, catalogue, result, at_shapes=at_shapes)
    changes = _changes(catalogue, () if query.change and not at_shapes else settings.zones)
    wanted = test.tracks([change for _, change in changes])
    # Whole-picture events need every track. Otherwise only those near a shape can matter.
    areas = [bounds((line.start, line.end)) for line in settings.lines]
    areas += [bounds(zone.points) for zone in settings.zones]
    read = wanted
    if areas and (settings.zones or (test.is_selective and at_shapes) or not events):
        read = wanted & set().union(*map(catalogue.store.tracks_meeting, areas))
    selection = catalogue.store.select(read)
    found = survey(selection, settings, result.size, spans, whole_picture=events)
    found, wanted = test.narrow(found, wanted)
    if settings.only and not query.label:
        named = zip(catalogue.ids.tolist(), catalogue.labels, strict=True)
        unwanted = [track for track, label in named if not settings.is_wanted(label)]
        for zone, own in found.movements.items():
            found.movements[zone] = own[~np.isin(own["track"], unwanted)]
    result.events = find_events(found.movements, EventRules(settings), selection) if events else []
    changes = [each for each in changes if test.passes_change(each[1], wanted)]
    result.changes = sorted((change for _, change in changes), key=lambda change: change.time)
    if any(catalogue.labels):
        _label(result, found, dict(zip(catalogue.ids.tolist(), catalogue.labels, strict=True)))
    _total(result, found)
    rows = catalogue.rows(sorted(wanted))
    tracks = catalogue.ids[rows[np.argsort(catalogue.starts[rows], kind="stable")]].tolist()
    result.track_count = len(tracks)
    if (warnings := catalogue.scanned.fact("warnings")) is not None:
        result.warnings = warnings  # Those of reading the video, without any like the next.
    if settings.animals and len(catalogue.ids) < settings.animals:
        result.warnings.append(f"found {len(catalogue.ids)} of the {settings.animals} animals")
    _study(catalogue, result, sorted(wanted) if settings.animals else [], spans)
    return Answer(tracks, found.movements, {change.id: stored for stored, change in changes})


def _changes(catalogue: Catalogue, zones: Sequence[Zone]) -> list[tuple[int, Change]]:
    changes, animals = catalogue.scanned.changes(), catalogue.animals
    if animals is not None:
        changes = [replace(c, track=animals[c.track]) for c in changes if c.track in animals]
    watched = [change for change in changes if is_watched(change.box, zones)]
    return [(each.id, replace(each, id=number)) for number, each in enumerate(watched, 1)]


def _label(result: ScanResult, found: Survey, labels: dict[int, str | None]) -> None:
    lists: list[list[Any]] = [found.crossings, found.visits, result.changes]
    for records in lists:
        records[:] = (replace(each, label=labels.get(each.track)) for each in records)
    result.events = [
        replace(each, labels=distinct_labels(map(labels.get, each.objects)))
        for each in result.events
    ]


def _total(result: ScanResult, found: Survey) -> None:
    settings, span = result.settings, (result.start, result.end)
    result.crossings, result.visits = found.crossings, found.visits

    def by_line(crossings: list[Crossing]) -> list[IntervalCount]:
        groups: dict[str, list[Crossing]] = {line.name: [] for line in settings.lines}
        for crossing in crossings:
            groups[crossing.line].append(crossing)
        return [total_of(own, line, span, settings) for line, own in groups.items()]

    result.traffic = by_line(found.crossings)
    result.label_counts = totals_by_label(found.crossings, by_line)
    result.counts = {t.line: {"forward": t.forward, "backward": t.backward} for t in result.traffic}
    result.turns = find_turns(found.crossings) if len(settings.lines) > 1 else []
    result.turn_counts = count_turns(result.turns)
    result.zones = {zone.name: ZoneTotals() for zone in settings.zones}
    for visit in found.visits:
        result.zones[visit.zone].add(visit)


def _study(
    catalogue: Catalogue, result: ScanResult, animals: list[int], spans: Sequence[Span] | None
) -> None:
    settings, spans = result.settings, [(result.start, result.end)] if spans is None else spans
    result.animals, result.bouts, result.measures, result.interval_measures = [], [], [], []
    for identity in animals:
        visits = [visit for visit in result.visits if visit.track == identity]
        sightings = whole_track(catalogue.store, identity)
        trial = Trial(identity, sightings, visits, settings, catalogue.ruler)
        result.animals.append(trial.animal)
        if trial.seen < _WELL_SEEN * result.duration:
            result.warnings.append(
                f"animal {identity} was seen for only {trial.seen:.0f} of {result.duration:.0f} s;"
                " if it rested for long, scan with --hold inf and a --background"
            )
        result.bouts += trial.bouts(spans)
        result.measures += trial.measures(Measure, spans)
        for interval in intervals(result.start, result.end, settings.interval, None):
            if part := common_spans([interval], spans):
                result.interval_measures += trial.measures(IntervalMeasure, part)
