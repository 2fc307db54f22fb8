"""Totals over any number of results, as small tables for people to read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whatmoved.activity.intervals import total_of
from whatmoved.records.activity import IntervalCount
from whatmoved.records.archive import Results
from whatmoved.records.result import ScanResult
from whatmoved.settings.times import show_length


class Table(NamedTuple):
    """`names` is how many columns, from the left, hold text."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    names: int = 1


def total_tables(results: Sequence[ScanResult]) -> list[Table]:
    """Those of counts, speeds, turns, zones and animals that have rows."""
    return [table for table in _tables(Results(results)) if table.rows]


def _tables(results: Results) -> Iterator[Table]:
    counts = [(line, n["forward"], n["backward"]) for line, n in results.counts.items()]
    yield Table(("Line", "Forward", "Backward"), counts)
    yield _traffic(results)
    turns: Counter[tuple[str, str]] = Counter()
    for result in results:
        for origin, onward in result.turn_counts.items():
            turns.update({(origin, destination): n for destination, n in onward.items()})
    yield Table(("From", "To", "Objects"), [(*ends, n) for ends, n in sorted(turns.items())], 2)
    zones = [
        (name, zone.visits, zone.entries, zone.exits, show_length(zone.dwell))
        for name, zone in results.zones.items()
    ]
    if not any(result.measures for result in results):
        yield Table(("Zone", "Visits", "Entries", "Exits", "Dwell"), zones)
    yield _animals(results)


def _traffic(results: Results) -> Table:
    """By the directions' names and by label, with speeds, if there is any of that to say."""
    settings = [result.settings for result in results]
    has_speeds = all(each.is_calibrated for each in settings)
    has_labels = any(result.label_counts for result in results)
    if not (has_speeds or has_labels or any(each.directions for each in settings)):
        return Table((), [])
    header = ["Line", "Direction", *["Label"] * has_labels, "Count"]
    rows = []
    for (line, label), total in sorted(_totals(results).items()):
        for way in "forward", "backward":
            count, name = getattr(total, way), getattr(total, f"{way}_name")
            speeds = (getattr(total, f"{way}_{figure}") for figure in ("mean", "p85"))
            cells = ["" if each is None else f"{each:.1f} {total.speed_unit}" for each in speeds]
            if count or not label:
                rows.append(
                    [line, name, *[label or "all"] * has_labels, count, *cells * has_speeds]
                )
    return Table([*header, *["Mean", "85th percentile"] * has_speeds], rows, len(header) - 1)


def _totals(results: Results) -> dict[tuple[str, str], IntervalCount]:
    """By line and label. Those over several inputs have speeds only if these have crossings."""
    groups: dict[tuple[str, str], list[tuple[IntervalCount, ScanResult]]] = {}
    for result in results:
        for total in *result.traffic, *result.label_counts:
            groups.setdefault((total.line, getattr(total, "label", "")), []).append((total, result))
    totals = {}
    for (line, label), group in groups.items():
        total, first = group[0]
        if len(group) > 1:
            crossings = [each for _, result in group for each in result.crossings]
            own = [each for each in crossings if each.line == line and label in ("", each.label)]
            total = total_of(own, line, (0, 0), first.settings)
            total.forward = sum(each.forward for each, _ in group)
            total.backward = sum(each.backward for each, _ in group)
        totals[line, label] = total
    return totals


def _animals(results: Results) -> Table:
    several = len(results) > 1
    header = ("Animal", "Zone", "Time", "Distance", "Immobile", "Bouts", "Entries", "Latency")
    rows = [
        [
            *[result.source] * several,
            *(each.animal, each.zone or "anywhere", show_length(each.seconds)),
            *(f"{each.distance:,.1f} {each.unit}", show_length(each.immobile), each.bouts),
            each.entries if each.zone else "",
            show_length(each.latency) if each.zone and each.latency is not None else "",
        ]
        for result in results
        for each in result.measures
    ]
    return Table([*["Input"] * several, *header], rows, 2 + several)
