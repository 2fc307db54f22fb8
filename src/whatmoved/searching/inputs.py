"""The search of one input's results."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from functools import partial
from math import inf
from pathlib import Path
from typing import cast

from whatmoved.errors import InputError, SettingsError, WhatmovedError
from whatmoved.geometry import bounds
from whatmoved.records.activity import Track
from whatmoved.records.clock import WallClock, span_in_seconds
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import Span, common_spans
from whatmoved.results.answering import answer
from whatmoved.results.catalogue import catalogue_of
from whatmoved.results.folder import input_of
from whatmoved.results.importing import store_of
from whatmoved.results.loading import load_outline
from whatmoved.results.lookup import Later, Lookup
from whatmoved.results.matching import find_matches
from whatmoved.searching.request import Request
from whatmoved.settings.query import Query

Outcome = ScanResult | WhatmovedError


def in_turn(folders: Sequence[Path], request: Request) -> list[Outcome]:
    """Each input's answer, or why it has none."""
    outcomes: list[Outcome] = []
    with without_collection():
        for folder in folders:
            try:
                outcomes.append(search_folder(folder, request))
            except (InputError, SettingsError) as error:
                outcomes.append(error)
    return outcomes


@contextmanager
def without_collection() -> Iterator[None]:
    """An answer is many small objects without cycles. Looking for cycles would add a fifth."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def search_folder(folder: Path, request: Request) -> ScanResult:
    """What a scan would give under the request's settings, and the `matches` among its tracks.

    Raises:
        InputError: The results are damaged, or lack what was asked, such as a clock.
        SettingsError: The request does not fit them, as when a line lies outside the picture.
    """
    result = load_outline(folder)
    result.settings = request.laid_over(result.settings, input_of(folder) or Path(result.source))
    if request.settings.started_at:
        result.started_at, result.clock_changes = request.settings.started_at, ()
        result.clock_source = "setting"
    if clock := result.clock:
        result.started_at = clock.at(0)
    if (asked := asked_spans(request, result)) is not None:
        result.searched = common_spans(asked, [(result.start, result.end)])
    query, at_shapes = request.query, request.has_shapes
    if at_shapes and not (result.settings.lines or result.settings.zones):
        query = Query()  # The shapes belong to other inputs, so this one has no matches.
    try:
        result.settings.check_within(result.size)
        with store_of(result) as store, catalogue_of(store, result) as catalogue:
            found = answer(catalogue, result, query, at_shapes=at_shapes, events=request.events)
            result.matches = find_matches(catalogue, result, found, query, at_shapes=at_shapes)
    except SettingsError as error:
        raise SettingsError(f"{result.source}: {error}") from None
    result.tracks = cast(list[Track], Later(partial(Lookup(result).tracks, found.tracks)))
    result.warnings += _blind_spots(result)
    if result.searched == []:  # It lies wholly outside the times that were asked about.
        result.warnings = []
    return result


def asked_spans(request: Request, result: ScanResult) -> list[Span] | None:
    """The seconds into an input that a request asks about, or None for all of them."""
    given, daily, clock = request.settings, request.query.daily, result.clock
    if not (given.start or given.end or daily):
        return None
    if clock is not None:
        start, end = span_in_seconds(given.start, given.end, clock)
    elif daily or given.spans_clock_times:
        raise InputError(
            f"{result.source}: it cannot be searched by the clock, as it does not say when it"
            " began; --started-at sets the start"
        )
    else:
        start, end = given.span
    spans = [(start, inf if end is None else end)]
    if daily and clock:
        return common_spans(spans, daily_spans(daily, clock, result.end))
    return common_spans(spans, [(0, inf)])


def daily_spans(daily: tuple[time, time], clock: WallClock, end: float) -> list[Span]:
    """A time of day as seconds on the clock, on every day up to `end`."""
    first, overnight = clock.at(0).date(), timedelta(days=daily[1] <= daily[0])
    days = (first + timedelta(n) for n in range(-1, (clock.at(end).date() - first).days + 1))
    return [
        (
            clock.seconds(datetime.combine(day, daily[0])),
            clock.seconds(datetime.combine(day + overnight, daily[1])),
        )
        for day in days
    ]


def _blind_spots(result: ScanResult) -> list[str]:
    """A warning for each shape that reaches into an area that the scan ignored."""
    settings = result.settings
    shapes = [(f"line {each.name!r}", (each.start, each.end)) for each in settings.lines]
    areas = [(f"zone {each.name!r}", each.points) for each in settings.zones]
    ignored = list(map(bounds, settings.ignore))
    return [
        f"{name} may reach into an area that the scan ignored, where nothing can be found"
        for name, (x1, y1, x2, y2) in ((name, bounds(points)) for name, points in [*shapes, *areas])
        if any(a1 < x2 and x1 < a2 and b1 < y2 and y1 < b2 for a1, b1, a2, b2 in ignored)
    ]
