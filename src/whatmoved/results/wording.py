"""Matches and gaps in words, as the command prints them and the gallery shows them."""

from whatmoved.records.matches import Gap, Match
from whatmoved.settings import Settings
from whatmoved.settings.times import show_clock, show_length, timecode


def describe(match: Match, settings: Settings) -> str:
    """What it is and what it did, as in "car, red, crossed gate northbound, 48 km/h"."""
    unit, factor = settings.shown_speed
    facts = [match.label, "/".join(match.colours)]
    if match.change:
        facts.append(f"{match.change} something")
    if match.line:
        facts.append(f"crossed {match.line} {match.direction}")
    if match.zone:
        stay = f"{show_length(match.dwell)} in {match.zone}" if match.dwell else ""
        facts.append(stay or f"at the edge of {match.zone}")
    if match.speed is not None and settings.is_calibrated and not settings.animals:
        facts.append(f"{match.speed * factor:.{int(match.speed * factor < 10)}f} {unit}")
    return ", ".join(filter(None, facts))


def describe_gap(gap: Gap) -> str:
    if gap.start_clock:
        start, end = show_clock(gap.start_clock), gap.end_clock and show_clock(gap.end_clock)
    else:
        start, end = timecode(gap.start or 0), None if gap.end is None else timecode(gap.end)
    if end and end[19:] == start[19:]:  # The zone is named once.
        start = start[:19]
    place = "in" if gap.start is not None else "next to"
    return f"{start} to {end or 'the end'}, {place} {gap.source}: {gap.cause}"
