"""Times as people type and read them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from math import inf
from numbers import Real
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from whatmoved.settings.base import quoted

_NUMBER = r"((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)"
_TIMECODE = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:\.\d*)?)")
_WITH_UNITS = re.compile(rf"(?:{_NUMBER} ?h ?)?(?:{_NUMBER} ?m(?:in)? ?)?(?:{_NUMBER} ?s?)?")
_HAS_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d|\d{8}[T ]\d")
_LOOSE_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T_ ]+(\d\d?)(?=:))?")


def parse_seconds(value: Any) -> Any:
    """Seconds from `90`, `"1:30"`, `"00:01:30.0"`, `"1m30s"`, a `time` or a `timedelta`."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, time):
        value = value.isoformat()
    if not isinstance(value, str | bool):
        return value
    text = str(value).strip().lower()
    if text in ("inf", "infinity"):
        return float(text)
    match = 0 < len(text) < 40 and (_TIMECODE.fullmatch(text) or _WITH_UNITS.fullmatch(text))
    if not match:
        raise ValueError(f"{quoted(value)} is not a time: write 90, 1:30, 00:01:30 or 1m30s")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return hours * 3600 + minutes * 60 + seconds


def parse_clock(value: Any) -> Any:
    """A wall-clock time from year-first text, the one order that cannot be misread."""
    if isinstance(value, int | float):
        value = str(value)
    if not isinstance(value, str):
        return value
    try:
        moment = datetime.fromisoformat(_as_iso(value))
    except ValueError:
        raise ValueError(
            f"{quoted(value)} is not a date and time: write 2025-03-31 14:05:00,"
            " with an offset such as +02:00 if you like"
        ) from None
    if not 1900 <= moment.year < 9000:
        raise ValueError(f"{quoted(value)} is not a date on which a camera could have recorded")
    return moment


def _as_iso(text: str) -> str:
    """ISO 8601 from the looser forms that people type, and from what `show_clock` writes."""
    text = text.strip().removesuffix(" camera time")
    text = re.sub(r" ?UTC(?=[-+])", "", text)
    text = re.sub(r" ?(UTC|z)$", "Z", text)
    if match := _LOOSE_DATE.match(text):
        year, month, day, hour = match.groups()
        text = f"{year}-{month:0>2}-{day:0>2}{f' {hour:0>2}' if hour else ''}{text[match.end() :]}"
    return text


def parse_position(value: Any) -> Any:
    """A place in a recording: a wall-clock time if it starts with a date, or else seconds."""
    if isinstance(value, date):
        return parse_clock(value.isoformat())
    if isinstance(value, str) and _HAS_DATE.match(value.strip()):
        return parse_clock(value)
    value = parse_seconds(value)
    if not (isinstance(value, Real) and 0 <= float(value) < inf):
        raise ValueError(f"{quoted(value)} is not a time: write 0 or more seconds, or a date")
    return float(value)


def parse_timezone(name: str) -> tzinfo:
    """A zone from its name, such as `America/New_York`, or its offset, such as `-04:00`."""
    from zoneinfo import ZoneInfo, available_timezones

    name = name.strip()
    with suppress(ValueError, LookupError, OSError):
        if offset := re.fullmatch(r"(?:UTC|GMT)?([-+])(\d\d?)(?::?([0-5]\d))?", name, re.I):
            hours = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(hours if offset[1] == "+" else -hours)
        return ZoneInfo(name)
    for known in available_timezones():
        if known.lower() == name.lower().replace(" ", "_"):
            return ZoneInfo(known)
    raise ValueError(f"{quoted(name)} is not a time zone: write America/New_York, UTC or -04:00")


def timecode(seconds: float, *, decimals: int = 1) -> str:
    """`H:MM:SS.s`, which `parse_seconds` reads back."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    return f"{hours}:{minutes:02}:{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"


def show_length(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 600 else timecode(seconds, decimals=0)


def show_clock(moment: datetime, *, decimals: int = 0) -> str:
    """A wall-clock time for people to read, with its date and zone."""
    text = moment.replace(tzinfo=None).isoformat(" ", "milliseconds")
    text = text[: 20 + decimals if decimals else 19]
    if moment.tzinfo is None:
        return f"{text} camera time"
    offset = f"{moment:%z}"
    return f"{text} UTC" + (f"{offset[:3]}:{offset[3:5]}" if moment.utcoffset() else "")


def clock_time(started_at: datetime, seconds: float) -> str:
    """The wall-clock time, in ISO 8601, `seconds` into a recording."""
    return (started_at + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")


Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(parse_seconds)]
SecondsOrForever = Annotated[float, Field(ge=0), BeforeValidator(parse_seconds)]
Clock = Annotated[datetime, BeforeValidator(parse_clock)]
Position = Annotated[float | datetime, BeforeValidator(parse_position)]
TimeZone = Annotated[str, AfterValidator(lambda name: parse_timezone(name) and name)]
