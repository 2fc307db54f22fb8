"""Totalling crossings over intervals of time."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import pairwise

from whatmoved.records.activity import Crossing, IntervalCount
from whatmoved.records.clock import WallClock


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
    if clock is None:
        steps = math.ceil((end - start) / interval - 1e-9)
        splits = [start + step * interval for step in range(1, steps)]
    else:
        splits = list(_clock_splits(clock, timedelta(seconds=min(interval, 1e9)), start, end))
    spans = list(pairwise([start, *splits, end]))
    totals = {name: [IntervalCount(name, *span) for span in spans] for name in names}
    for crossing in crossings:
        total = totals[crossing.line][bisect_right(splits, crossing.time)]
        setattr(total, crossing.direction, getattr(total, crossing.direction) + 1)
    return [total for line in totals.values() for total in line]


def _clock_splits(
    clock: WallClock, interval: timedelta, start: float, end: float
) -> Iterator[float]:
    """The times at which the clock's reading enters another interval."""
    midnight = datetime.combine(clock.at(start).date(), time())

    def reading(seconds: float) -> timedelta:
        return clock.at(seconds).replace(tzinfo=None) - midnight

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
