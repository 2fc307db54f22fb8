"""A recording's wall clock under the settings, and `start` and `end` in seconds."""

from datetime import datetime

from whatmoved.errors import InputError
from whatmoved.records.clock import WallClock, span_in_seconds
from whatmoved.records.result import ScanResult
from whatmoved.settings import Settings
from whatmoved.settings.times import show_clock
from whatmoved.video import Recording

_DAY = 86_400
"""Seconds by which a header's length is trusted to be right, without reading the file."""


class OutsideSpanError(InputError):
    """The recording lies wholly before the clock time `start`, or after `end`."""


def clock_of(source: Recording, settings: Settings) -> WallClock | None:
    if settings.started_at:
        return WallClock(settings.started_at, (), settings.tzinfo)
    if source.started_at is None:
        return None
    return WallClock(source.started_at, source.clock_changes, settings.tzinfo)


def new_result(source: Recording, settings: Settings) -> ScanResult:
    """A result with nothing found yet."""
    result = ScanResult(source.name, source.size, source.fps, settings)
    result.sure_of = settings.shortest_sure if settings.fast else None
    if clock := clock_of(source, settings):
        result.started_at, result.clock_changes = clock.at(0), clock.changes
        result.clock_source = "setting" if settings.started_at else source.clock_source
    if source.clock_doubt and not settings.started_at:
        result.warnings.append(source.clock_doubt)
    return result


def in_seconds(source: Recording, settings: Settings) -> Settings:
    """The settings, with a `start` or `end` that is a clock time made seconds into the source."""
    if not settings.spans_clock_times:
        return settings
    if (clock := clock_of(source, settings)) is None:
        cause = source.clock_doubt or "it does not say when it began; --started-at sets the start"
        raise InputError(f"{source.name}: start and end cannot be clock times, as {cause}")
    known = None
    while known != (span := span_in_seconds(settings.start, settings.end, clock)):
        known = span
        if span[1] is None or span[1] > 0:
            source.follow_clock(max(span[0], span[1] or 0.0))
    start, end = span
    if end is not None and end <= start:
        cause = f"it begins at {show_clock(clock.at(0))}"
        cause = cause if end <= 0 else "the end comes no later than the start"
        raise OutsideSpanError(f"{source.name}: no frames {describe_span(settings)}; {cause}")
    length = source.duration or 0.0
    if start >= length and (start > length + _DAY or start >= (length := source.measure()[0])):
        cause = f"it ends at {show_clock(clock.at(length))}"
        raise OutsideSpanError(f"{source.name}: no frames {describe_span(settings)}; {cause}")
    return settings.changed(start=start, end=end)


def describe_span(settings: Settings) -> str:
    """The clock times among `start` and `end`, as they were typed."""
    ends = ("from", settings.start), ("until", settings.end)
    return " ".join(f"{word} {at}" for word, at in ends if isinstance(at, datetime))
