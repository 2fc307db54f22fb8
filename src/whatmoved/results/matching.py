"""An answer as a list of objects."""

from collections.abc import Iterator
from operator import attrgetter

from whatmoved.records.matches import Match, Whence
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import common_spans
from whatmoved.results.answering import Answer
from whatmoved.results.catalogue import Catalogue
from whatmoved.results.lookup import Lookup
from whatmoved.settings.query import Query


def find_matches(
    catalogue: Catalogue, result: ScanResult, found: Answer, query: Query, *, at_shapes: bool
) -> list[Match]:
    """The objects of a result that `answer` has filled in, in the order of their starts."""
    times: dict[int, list[float]] = {}
    for track, *span in _asked_spans(result, found, query, at_shapes):
        times.setdefault(track, []).extend(span)
    ids = [track for track in found.tracks if track in times] if at_shapes else found.tracks
    rows, lookup = catalogue.rows(ids), Lookup(result, catalogue.animals)
    whence = Whence(result.source, result.folder, result.clock, catalogue.ruler.unit, lookup.crop)
    colours = {text: tuple(text.split()) for text in set(catalogue.colours)}
    columns = catalogue.starts, catalogue.ends, *catalogue.sizes.T
    matches = {}
    for track, row, start, end, width, height in zip(
        ids, rows.tolist(), *(column[rows].tolist() for column in columns), strict=True
    ):
        if own := times.get(track):
            start, end = min(own), max(own)
        elif result.searched and (parts := common_spans([(start, end)], result.searched)):
            start, end = parts[0][0], parts[-1][1]
        looks = colours[catalogue.colours[row]], catalogue.labels[row]
        matches[track] = Match(whence, track, start, end, (width, height), None, *looks)
    _describe(matches, result, found)
    if others := [match for match in matches.values() if match.line is None]:
        speeds = catalogue.speeds[catalogue.rows([match.track for match in others])]
        for match, speed in zip(others, speeds.tolist(), strict=True):
            match.speed = speed
    return sorted(matches.values(), key=attrgetter("start"))


def _asked_spans(
    result: ScanResult, found: Answer, query: Query, at_shapes: bool
) -> Iterator[tuple[int, float, float]]:
    """Each time that a track did what was asked."""
    if query.change:
        yield from ((each.track, each.time, each.time) for each in result.changes)
        return
    if at_shapes or query.direction or query.has_speed:
        yield from ((each.track, each.time, each.time) for each in result.crossings)
    if at_shapes or query.has_dwell:
        yield from ((each.track, each.start, each.end) for each in result.visits)
    if at_shapes and result.settings.zones and not query.has_dwell:
        for own in found.movements.values():
            yield from own[["track", "start", "end"]].tolist()


def _describe(matches: dict[int, Match], result: ScanResult, found: Answer) -> None:
    """Going backward, so that each match ends up with the first thing of each kind."""
    for crossing in reversed(result.crossings):
        if match := matches.get(crossing.track):
            match.line, match.direction, match.speed = (
                crossing.line,
                crossing.heading,
                crossing.speed,
            )
    for zone, own in reversed(found.movements.items()):
        for track in matches.keys() & set(own["track"].tolist()) if zone else ():
            matches[track].zone, matches[track].dwell = zone, 0.0
    for visit in reversed(result.visits):
        if match := matches.get(visit.track):
            match.zone, match.dwell = visit.zone, (match.dwell or 0.0) + visit.dwell
    for change in reversed(result.changes):
        if match := matches.get(change.track):
            match.change = change.kind
