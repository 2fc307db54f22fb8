"""Putting a camera's files in the order in which they were recorded."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.clock import seconds_between
from whatmoved.video.read import header
from whatmoved.video.read.container import open_video
from whatmoved.video.read.name_times import Order, name_times
from whatmoved.video.read.start import Start, choose_start


def in_time_order(paths: Sequence[Path]) -> dict[Path, Start]:
    """Each file's start, earliest first. A file with none keeps its place after the one before.

    Where no file has a start, dates in the names give the order.
    """
    order = _date_order(paths)
    starts = {path: _start(path, order) for path in paths}
    times = [start.at for start in starts.values()]
    if not any(times):
        times = [_date(path, order) for path in paths]
    known = list(filter(None, times))
    if any(at.tzinfo is None for at in known):  # Then only the readings can be compared.
        known = [at.replace(tzinfo=None) for at in known]
    offsets = (seconds_between(known[0], at) for at in known)
    keys, key = {}, 0.0
    for path, at in zip(starts, times, strict=True):
        key = keys[path] = key if at is None else next(offsets)
    return {path: starts[path] for path in sorted(starts, key=keys.__getitem__)}


def _date_order(paths: Sequence[Path]) -> Order | None:
    """One name such as `31-03-2025` shows that the day comes first in all of them."""
    possible: set[Order] = {"day", "month"}
    for path in paths:
        if orders := {each.order for each in name_times(path)} - {"year"}:
            possible &= orders
    return possible.pop() if len(possible) == 1 else None


def _start(path: Path, order: Order | None) -> Start:
    stated, duration = Start(), None
    with suppress(InputError), open_video(path) as (container, stream):
        stated = header.stated_start(container, (stream.start_time or 0) * float(stream.time_base))
        duration = header.duration(container, stream)
    return choose_start(path, stated, duration, order)


def _date(path: Path, order: Order | None) -> datetime | None:
    dates = {each.at for each in name_times(path, order)}
    return dates.pop() if len(dates) == 1 else None
