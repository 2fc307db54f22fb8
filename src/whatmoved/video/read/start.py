"""Choosing a recording's start among what its stream, name and container say."""

from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from whatmoved.records.clock import seconds_between
from whatmoved.settings.times import show_clock
from whatmoved.video.read.name_times import Order, hints_at_time, name_times

AGREEMENT = 60.0
"""Seconds by which two sources may differ and still mean the same time."""

_OFFSETS = [timedelta(minutes=m) for m in (*range(-720, 841, 30), 345, 525, 765)]
"""Every offset from UTC that a time zone has."""

_ADVICE = "--started-at sets the start"


class Start(NamedTuple):
    """When a recording began, if that is known.

    Attributes:
        source: What said so: "stream", "EXIF", "file name" or "container".
        doubt: A warning, if the name is ambiguous or the sources disagree.
    """

    at: datetime | None = None
    source: str | None = None
    doubt: str | None = None


def choose_start(
    path: Path, stated: Start, duration: float | None, order: Order | None = None
) -> Start:
    """Prefer the stream and EXIF to the name, and the name to the container.

    Containers come last because many hold the time of closing or copying the file.

    Args:
        stated: What the file itself holds.
        order: Whether the day or the month comes first, if neighbouring files show that.
    """
    readings = name_times(path, order)
    named = sorted({each.at for each in readings if each.has_time})
    if stated.at is None:
        if len(named) == 1:
            return Start(named[0], "file name")
        if named:
            either = " or ".join(f"{each:%Y-%m-%d}" for each in named)
            return Start(doubt=f"the date in the name could be {either}; {_ADVICE}")
        if hints_at_time(path):
            return Start(doubt=f"the time in the name is ambiguous, and was not used; {_ADVICE}")
        return stated
    agreeing = [each for at in named if (each := _reconciled(at, stated.at, duration or 0.0))]
    if not named or (agreeing and stated.source != "container"):
        return stated
    if agreeing:
        return Start(agreeing[0], "file name")
    uses_name = stated.source == "container" and len(named) == 1
    start = Start(named[0], "file name") if uses_name else stated
    return start._replace(
        doubt=f"the name says {' or '.join(map(show_clock, named))} and the {stated.source} says "
        f"{show_clock(stated.at)}; the {start.source} was used, and {_ADVICE}"
    )


def _reconciled(named: datetime, stated: datetime, duration: float) -> datetime | None:
    """The name's time if `stated` is its start or its end, in the zone that makes them agree."""

    def agrees(at: datetime) -> bool:
        apart = seconds_between(at, stated)
        return min(abs(apart), abs(apart - duration)) <= AGREEMENT

    if named.tzinfo or not stated.tzinfo:
        return named if agrees(named) else None
    zoned = [at for offset in _OFFSETS if agrees(at := named.replace(tzinfo=timezone(offset)))]
    # No offset at all proves nothing: many cameras store local time and mark it as UTC.
    if len(zoned) == 1 and zoned[0].utcoffset():
        return zoned[0]
    return named if zoned else None
