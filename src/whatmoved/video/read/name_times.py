"""The dates and times that recorders, phones and trail cameras put in file names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import PurePath
from typing import Literal, NamedTuple

Order = Literal["year", "day", "month"]
"""What a date starts with."""

FIRST_REAL_YEAR = 2001
"""Cameras whose clock was never set write 1904, 1970 or 2000."""

_BREAK = r"[-_. ]"
_YEAR = r"(?P<year>20\d\d)"
_DATES = [
    re.compile(rf"(?<!\d){pattern}", re.ASCII)
    for pattern in (
        rf"{_YEAR}[-_. 年]?(?P<month>\d\d)[-_. 月]?(?P<day>\d\d)日?",
        rf"{_YEAR}[-_.年](?P<month>\d\d?)[-_.月](?P<day>\d\d?)(?!\d)日?",
        rf"(?P<a>\d\d?)(?P<break>{_BREAK})(?P<b>\d\d?)(?P=break){_YEAR}(?!\d)",
        rf"(?P<a>\d\d)(?P<b>\d\d){_YEAR}",
    )
]
_TIMES = [
    re.compile(
        rf"{pattern}(?:[-_ \u202f]?(?P<half>[ap]m)(?![a-z]))?"
        r"(?:(?P<zone>z(?![a-z])|[-+](?:0\d|1[0-4]):?(?:00|30|45)(?![\d.:-]))?)",
        re.ASCII | re.IGNORECASE,
    )
    for pattern in (
        r"(?P<hour>\d\d?)[-_.: h时時](?P<minute>\d\d)[-_.: m分](?P<second>\d\d)(?:s|(?!\d))",
        r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?P<milli>\d{3})?(?!\d)",
        r"(?P<hour>\d\d?)[-.:h](?P<minute>\d\d)(?!\d)",
    )
]
_BEFORE_TIME = re.compile(r"[-_., ]*(?:at |T)?", re.IGNORECASE)
# Times that cannot be told from counters, and dates whose year could be either end.
_UNCLEAR = re.compile(
    r"(?<!\d)(?:20\d\d[-_.]?\d\d[-_.]?\d\d[-_T ]?(?:[01]\d|2[0-3])[0-5]\d"
    r"|(?:\d\d[-_.]?){3}[-_T ](?:[01]\d|2[0-3])(?:[-_.:]?[0-5]\d){2})(?!\d)"
)


class NameTime(NamedTuple):
    """One way to read a name. Without `has_time`, `at` is the midnight that starts its date."""

    at: datetime
    has_time: bool
    order: Order


def name_times(path: PurePath, first: Order | None = None) -> list[NameTime]:
    """Every way to read the first date in a name: two where day and month could be swapped.

    A name that starts with a time takes its date from a folder, as in `2025-06-01/10-00-00.mp4`.

    Args:
        first: Whether the day or the month comes first in year-last dates, if that is known.
    """
    stem = path.stem
    found = [
        NameTime(datetime.combine(day, clock or time()), clock is not None, order)
        for day, order, rest in _dates(stem)
        for clock in [_time(rest, stem)]
    ]
    if not found and (clock := _time(stem, stem)):
        for folder in path.parents[:4]:
            if dates := [(day, order) for day, order, rest in _dates(folder.name) if not rest]:
                found = [NameTime(datetime.combine(day, clock), True, by) for day, by in dates]
                break
    return [each for each in found if first is None or each.order in (first, "year")]


def hints_at_time(path: PurePath) -> bool:
    """Whether a name seems to hold a date and time, in a form too unclear to read."""
    return bool(_UNCLEAR.search(path.stem))


def is_believable(day: date) -> bool:
    return FIRST_REAL_YEAR <= day.year <= datetime.now(UTC).year + 1


def _dates(text: str) -> list[tuple[date, Order, str]]:
    """The readings of the likeliest date, each with the text after it.

    That is the first which the fullest time follows, and year-first before year-last.
    """
    best: list[tuple[date, Order, str]] = []
    best_rank = -1
    for match in (match for pattern in _DATES for match in pattern.finditer(text)):
        rest = text[match.end() :]
        runs_on, rest = rest[:1].isdigit(), _BEFORE_TIME.sub("", rest, count=1)
        time_match = _match_time(rest)
        rank = 0 if time_match is None else 1 + ("second" in time_match.re.groupindex)
        # Digits that run on and are no time make it a serial number.
        if rank > best_rank and (not runs_on or _time(rest, text)):
            found = [(day, order, rest) for day, order in _readings(match)]
            best, best_rank = (found, rank) if found else (best, best_rank)
    return best


def _match_time(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(text) for pattern in _TIMES)), None)


def _readings(match: re.Match[str]) -> Iterator[tuple[date, Order]]:
    ways: dict[Order, tuple[str, str]] = (
        {"day": ("b", "a"), "month": ("a", "b")} if "a" in match.re.groupindex
        else {"year": ("month", "day")}
    )  # fmt: skip
    for order, (month, day) in ways.items():
        with suppress(ValueError):
            if is_believable(found := date(int(match["year"]), int(match[month]), int(match[day]))):
                yield found, order


def _time(text: str, name: str) -> time | None:
    """The time of day with which `text` starts."""
    match = _match_time(text)
    if match is None:
        return None
    parts = match.groupdict("0")
    hour = int(parts["hour"])
    if match["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    zone = (match["zone"] or "").upper()
    if zone.startswith("-") and "T" not in name.replace(text, "")[-1:]:
        zone = ""  # Outside ISO 8601, "-0100" is an end time or a counter.
    if name.startswith("PXL_"):  # Pixel phones name their files in UTC.
        zone = "Z"
    seconds = f"{parts.get('second', '00')}.{parts.get('milli', '0')}"
    try:
        return time.fromisoformat(f"{hour:02}:{parts['minute']}:{seconds}{zone}")
    except ValueError:
        return None
