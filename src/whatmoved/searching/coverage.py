"""The spans that a search asked about, and that no scan covers."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import inf
from pathlib import PurePath

from whatmoved.records.clock import WallClock, seconds_between
from whatmoved.records.matches import Gap
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import Span, common_spans, spans_without
from whatmoved.results.folder import input_of
from whatmoved.searching.inputs import asked_spans, daily_spans
from whatmoved.searching.request import Request
from whatmoved.settings.times import timecode

_JOINT = 2.0
"""Seconds. Names give starts to the second, so a shorter gap between two files is none."""

_DAY = 86_400

_NUMBERING = re.compile(r"\d{4}[-\d_.:T /\\]*")


def find_gaps(results: Sequence[ScanResult], request: Request) -> list[Gap]:
    """Those inside each input and those between one camera's recordings, in the order of time."""
    gaps = [gap for result in results for gap in _inside(result, request)]
    cameras: dict[object, list[ScanResult]] = {}
    for result in results:
        if result.clock:
            cameras.setdefault(_camera(result), []).append(result)
    gaps += [gap for own in cameras.values() for gap in _between(own, request)]
    zero = next((gap.start_clock for gap in gaps if gap.start_clock), datetime.min)
    return sorted(
        gaps, key=lambda g: seconds_between(zero, g.start_clock) if g.start_clock else inf
    )


def _inside(result: ScanResult, request: Request) -> Iterator[Gap]:
    clock, asked = result.clock, asked_spans(request, result)
    start, end = result.settings.span
    causes: list[tuple[Span, str]] = [((0.0, result.start), "the scan began later")] * bool(start)
    causes += [(span, "the camera moved or frames are missing") for span in result.unscanned]
    if end is not None and result.end >= end - 1 / result.fps:
        causes.append(((result.end, inf), "the scan ended there"))
    elif asked and asked[0][0] >= result.end and not _is_by_the_clock(request):
        hint = "; a time of day needs its date, or --daily" * bool(clock)
        cause = f"it is only {timecode(result.end)} long{hint}"
        yield Gap(result.source, *request.settings.span, None, None, cause)
    for span, cause in causes:
        for first, last in common_spans([span], [span] if asked is None else asked):
            until = None if last == inf else last
            clocks = (clock.at(at) if clock and at is not None else None for at in (first, until))
            yield Gap(result.source, first, until, next(clocks), next(clocks), cause)


def _is_by_the_clock(request: Request) -> bool:
    return bool(request.query.daily or request.settings.spans_clock_times)


def _camera(result: ScanResult) -> object:
    """One camera's files differ only in their date or number. Others go by their folder."""
    path = (result.folder and input_of(result.folder)) or PurePath(result.source)
    is_numbered = _NUMBERING.search(path.stem) or path.stem[:1].isdigit()
    return result.size, _NUMBERING.sub("", str(path if is_numbered else path.parent))


def _between(results: Sequence[ScanResult], request: Request) -> Iterator[Gap]:
    """Times here are seconds on a steady clock that starts before all of them."""
    given, own = request.settings, [(each, clock) for each in results if (clock := each.clock)]
    began = own[0][1].at(0)
    asked = [at for at in (given.start, given.end) if isinstance(at, datetime)]
    ahead = min(seconds_between(began, at) for at in [*asked, *(c.at(0) for _, c in own)])
    clock = WallClock(began + timedelta(seconds=ahead, days=-1), (), own[0][1].zone)
    covered = sorted(
        (clock.seconds(its.at(0)), clock.seconds(its.at(each.end)), each.source)
        for each, its in own
    )
    first = clock.seconds(given.start) if isinstance(given.start, datetime) else covered[0][0]
    last = max(end for _, end, _ in covered)
    last = clock.seconds(given.end) if isinstance(given.end, datetime) else last

    def asked_between(first: float, last: float) -> list[Span]:
        daily, spans = request.query.daily, [(first, last)] * (first < last)
        return common_spans(spans, daily_spans(daily, clock, last)) if daily else spans

    # A question that misses every recording is taken a day further on its open sides.
    spans = asked_between(first, last) or asked_between(
        first if isinstance(given.start, datetime) else min(first, last) - _DAY,
        last if isinstance(given.end, datetime) else max(first, last) + _DAY,
    )
    for start, end in spans_without(spans, [each[:2] for each in covered]):
        if end - start > _JOINT:
            source = covered[max(bisect_left(covered, (start,)) - 1, 0)][2]
            yield Gap(source, None, None, clock.at(start), clock.at(end), "no recording covers it")
