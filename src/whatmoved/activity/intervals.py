"""Totalling crossings over intervals of time."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, time, timedelta
from itertools import pairwise

from whatmoved.records.activity import Crossing, IntervalCount, LabelCount
from whatmoved.records.clock import WallClock
from whatmoved.records.spans import Span
from whatmoved.settings.activity import ActivitySettings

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
    settings: ActivitySettings | None = None,
) -> list[IntervalCount]:
    """Each named line's totals for every `interval` seconds from `start` to `end`, zeros too.

    Args:
        clock: Split at whole intervals from midnight, so that 900 splits at the quarter hours.
        settings: Give the directions' names and the unit of speed.
    """
    if not (names := list(lines)):
        return []
    found: defaultdict[tuple[str, Span], list[Crossing]] = defaultdict(list)
    if end - start > MAX_INTERVALS * interval:
        for crossing in crossings:
            found[crossing.line, _around(crossing.time, interval, start, end, clock)] += [crossing]
        keys = sorted(found, key=lambda key: (names.index(key[0]), key[1]))
    else:
        spans = intervals(start, end, interval, clock)
        splits = [span[0] for span in spans[1:]]
        for crossing in crossings:
            found[crossing.line, spans[bisect_right(splits, crossing.time)]].append(crossing)
        keys = [(name, span) for name in names for span in spans]
    settings = settings or ActivitySettings()
    return [total_of(found.get(key, ()), *key, settings) for key in keys]


def total_of(
    crossings: Sequence[Crossing], line: str, span: Span, settings: ActivitySettings
) -> IntervalCount:
    """The count, and the mean and 85th percentile of the speeds, in each direction."""
    unit, factor = settings.shown_speed
    total = IntervalCount(line, *span, speed_unit=unit)
    total.forward_name, total.backward_name = settings.direction_names(line)
    for direction in ("forward", "backward") if crossings else ():
        own = [each.speed for each in crossings if each.direction == direction]
        setattr(total, direction, len(own))
        if speeds := sorted(speed * factor for speed in own if speed is not None):
            below, share = divmod(0.85 * (len(speeds) - 1), 1)
            low, high = speeds[int(below)], speeds[min(int(below) + 1, len(speeds) - 1)]
            setattr(total, f"{direction}_mean", sum(speeds) / len(speeds))
            setattr(total, f"{direction}_p85", low + (high - low) * share)
    return total


def totals_by_label(
    crossings: Iterable[Crossing], total: Callable[[list[Crossing]], Iterable[IntervalCount]]
) -> list[LabelCount]:
    """What `total` makes of each label's crossings."""
    groups: dict[str, list[Crossing]] = {}
    for crossing in crossings:
        if crossing.label:
            groups.setdefault(crossing.label, []).append(crossing)
    return [
        LabelCount(**asdict(each), label=label)
        for label in sorted(groups)
        for each in total(groups[label])
    ]


def intervals(start: float, end: float, interval: float, clock: WallClock | None) -> list[Span]:
    """The span cut every `interval` seconds; with a clock, at whole intervals from midnight."""
    if clock is None:
        steps = math.ceil((end - start) / interval - 1e-9)
        splits = [start + step * interval for step in range(1, steps)]
    else:
        splits = list(_clock_splits(clock, timedelta(seconds=min(interval, 1e9)), start, end))
    return list(pairwise([start, *splits, end]))


def _around(at: float, interval: float, start: float, end: float, clock: WallClock | None) -> Span:
    elapsed = at - start if clock is None else _readings(clock, start)(at).total_seconds()
    at = round(at - elapsed % interval, 3)
    return max(at, start), min(at + interval, end)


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
