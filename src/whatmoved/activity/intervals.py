"""Totalling crossings over intervals of time."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import pairwise

from whatmoved.records.activity import Crossing, IntervalCount
from whatmoved.records.clock import WallClock

MAX_INTERVALS = 500_000
"""Past this many, as over years of photographs, the empty ones are left out."""


def totals_per_interval(
    crossings: Iterable[Crossing],
    lines: Iterable[str],
    *,
    interval: float,
    end: float,
    start: float = 0.0,
    clock: WallClock | None = None,
) -> list[IntervalCount]:
    """Each named line's totals for every `interval` seconds from `start` to `end`, zeros too.

    Args:
        clock: Split at whole intervals from midnight, so that 900 splits at the quarter hours.
    """
    if not (names := list(lines)):
        return []
    if end - start > MAX_INTERVALS * interval:
        return _busy_intervals(crossings, names, interval, (start, end), clock)
    if clock is None:
        steps = math.ceil((end - start) / interval - 1e-9)
        splits = [start + step * interval for step in range(1, steps)]
    else:
        splits = list(_clock_splits(clock, timedelta(seconds=min(interval, 1e9)), start, end))
    spans = list(pairwise([start, *splits, end]))
    totals = {name: [IntervalCount(name, *span) for span in spans] for name in names}
    for crossing in crossings:
        _count(totals[crossing.line][bisect_right(splits, crossing.time)], crossing)
    return [total for line in totals.values() for total in line]


def _busy_intervals(
    crossings: Iterable[Crossing],
    lines: list[str],
    interval: float,
    span: tuple[float, float],
    clock: WallClock | None,
) -> list[IntervalCount]:
    totals: dict[str, dict[float, IntervalCount]] = {line: {} for line in lines}
    for crossing in crossings:
        if clock is None:
            elapsed = crossing.time - span[0]
        else:
            elapsed = _readings(clock, span[0])(crossing.time).total_seconds()
        at = round(crossing.time - elapsed % interval, 3)
        empty = IntervalCount(crossing.line, max(at, span[0]), min(at + interval, span[1]))
        _count(totals[crossing.line].setdefault(at, empty), crossing)
    return [line[at] for line in totals.values() for at in sorted(line)]


def _count(total: IntervalCount, crossing: Crossing) -> None:
    setattr(total, crossing.direction, getattr(total, crossing.direction) + 1)


def _readings(clock: WallClock, start: float) -> Callable[[float], timedelta]:
    """What the clock shows, counted from the midnight before `start`."""
    midnight = datetime.combine(clock.at(start).date(), time())
    return lambda seconds: clock.at(seconds).replace(tzinfo=None) - midnight


def _clock_splits(
    clock: WallClock, interval: timedelta, start: float, end: float
) -> Iterator[float]:
    """The times at which the clock's reading enters another interval."""
    reading = _readings(clock, start)
    changes = [change.time for change in clock.changes if start < change.time < end]
    at, number = start, reading(start) // interval
    for stop in [*changes, end]:
        while True:
            target = (number + 1) * interval
            following = round(at + (target - reading(at)).total_seconds(), 6)
            # Daylight saving in the clock's zone can move the split by an hour.
            moved = following + (target - reading(following)).total_seconds()
            if at < moved and following < stop and reading(moved) == target:
                following = moved
            if following >= stop - 0.001:
                break
            at, number = following, reading(following) // interval
            yield at
        if stop < end and reading(stop) // interval != number:
            yield stop
        at, number = stop, reading(stop) // interval
