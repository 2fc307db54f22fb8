"""Converting between seconds into a recording and wall-clock time."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

ROUNDING = 0.0006
"""Seconds by which a time in a table may fall short of its frame's."""


class ClockChange(NamedTuple):
    """From `time` seconds into a recording on, its clock counts from `clock`."""

    time: float
    clock: datetime


class WallClock(NamedTuple):
    """A recording's clock.

    Attributes:
        started_at: The first frame's time; naive if the camera did not say in which zone it is.
        changes: Where the clock was set, as for daylight saving, in order. A source adds to this
            list as it is read.
        zone: Times are given in this zone, and naive ones are taken to be in it.
    """

    started_at: datetime
    changes: Sequence[ClockChange] = ()
    zone: tzinfo | None = None

    def at(self, seconds: float) -> datetime:
        """The wall-clock time `seconds` into the recording."""
        passed = bisect_right(self.changes, seconds + ROUNDING, key=lambda change: change.time)
        time, clock = self.changes[passed - 1] if passed else (0.0, self.started_at)
        clock, elapsed = self._zoned(clock), timedelta(seconds=max(seconds - time, 0.0))
        if clock.tzinfo is None:
            return clock + elapsed
        return (clock.astimezone(UTC) + elapsed).astimezone(clock.tzinfo)

    def iso(self, seconds: float) -> str:
        """The same in ISO 8601, as tables hold it."""
        return self.at(seconds).isoformat(timespec="milliseconds")

    def isos(self, times: Sequence[float]) -> list[str]:
        """`iso` for many times, at once where the clock runs evenly through them."""
        first, last = min(times, default=0.0), max(times, default=0.0)
        is_set = any(first <= change.time <= last + ROUNDING for change in self.changes)
        began, length = self.at(first), last - first
        # A zone may change its offset and change it back, but not within a week.
        if (
            is_set
            or first < 0
            or length > 7 * 86_400
            or self.at(last).utcoffset() != began.utcoffset()
        ):
            return list(map(self.iso, times))
        elapsed = np.rint((np.array(times, float) - first) * 1e6).astype("m8[us]")
        texts = np.datetime_as_string(np.datetime64(began.replace(tzinfo=None)) + elapsed, "ms")
        offset = self.iso(first)[23:]
        return [text + offset for text in texts.tolist()]

    def seconds(self, moment: datetime) -> float:
        """When the clock first reached `moment`; negative if that was before the recording.

        A naive `moment` is on the clock as `at` shows it.
        """
        for start, end in pairwise([0.0, *(change.time for change in self.changes), inf]):
            ahead = seconds_between(self.at(start), moment)
            if start + ahead < end:
                return start + (max(ahead, 0.0) if start else ahead)
        raise AssertionError("the last stretch has no end")

    def _zoned(self, clock: datetime) -> datetime:
        if self.zone is None:
            return clock
        return clock.astimezone(self.zone) if clock.tzinfo else clock.replace(tzinfo=self.zone)


def seconds_between(earlier: datetime, later: datetime) -> float:
    """Elapsed seconds. A naive time is taken to be in the zone of the other."""
    zone = earlier.tzinfo or later.tzinfo or UTC
    first, last = (each.replace(tzinfo=each.tzinfo or zone) for each in (earlier, later))
    return (last.astimezone(UTC) - first.astimezone(UTC)).total_seconds()


def span_in_seconds(
    start: float | datetime, end: float | datetime | None, clock: WallClock
) -> tuple[float, float | None]:
    """A span of seconds or clock times, as seconds into a recording.

    The end is no later than the start if the span is over before the recording begins.
    """
    first = max(clock.seconds(start), 0.0) if isinstance(start, datetime) else start
    return first, clock.seconds(end) if isinstance(end, datetime) else end
