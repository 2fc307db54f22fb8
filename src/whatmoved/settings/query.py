"""What a search asks of the objects, beyond where and when."""

import re
from collections.abc import Iterable
from datetime import time
from math import inf
from numbers import Real
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, field_validator, model_validator

from whatmoved.errors import SettingsError
from whatmoved.settings.activity import SPEED_UNITS, ActivitySettings
from whatmoved.settings.base import Section, quoted
from whatmoved.settings.labels import parse_labels
from whatmoved.settings.times import Seconds

Colour = Literal[
    "black", "grey", "white", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown"
]
Limits = tuple[float, float]

_LENGTHS = {"m": 1.0, "cm": 0.01}
_SPEEDS = {unit: 1 / factor for unit, factor in SPEED_UNITS.items()} | {"cm/s": 0.01}
_SPEEDS |= dict.fromkeys(("kmh", "kph"), _SPEEDS["km/h"])
_TIME_OF_DAY = r"\s*([01]?\d|2[0-4])(?::([0-5]\d))?(?::([0-5]\d))?\s*"


class Amount(NamedTuple):
    """A size or a speed. `unit` is "own" for a number from a program, and "" for bare text."""

    value: float
    unit: Literal["px", "m", "own", ""]


def _amount(value: Any, units: dict[str, float], pixels: str, example: str) -> Amount:
    if isinstance(value, Amount):
        return value
    if isinstance(value, Real) and not isinstance(value, bool) and float(value) >= 0:
        return Amount(float(value), "own")
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([a-z/]*)", str(value).strip().lower())
    if not match or match[2] not in (*units, pixels, ""):
        raise ValueError(f"{quoted(value)} is not a number with a unit, such as {example}")
    if match[2] in units:
        return Amount(float(match[1]) * units[match[2]], "m")
    return Amount(float(match[1]), "px" if match[2] else "")


def _words(value: Any) -> Any:
    """One, several, or several in one text with commas."""
    if value is None:
        return ()
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    words = (word.strip().lower() for item in items for word in str(item).split(","))
    return tuple({"gray": "grey"}.get(word, word) for word in words)


def _daily(value: Any) -> Any:
    text = "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if not (match := re.fullmatch(f"{_TIME_OF_DAY}(?:-|–|to){_TIME_OF_DAY}", text)):
        raise ValueError(f"{quoted(value)} is not a time of day from and to, such as 22:00-06:00")
    parts = [int(part or 0) for part in match.groups()]
    return tuple(time(hour % 24, minute, second) for hour, minute, second in (parts[:3], parts[3:]))


Length = Annotated[Amount, BeforeValidator(lambda v: _amount(v, _LENGTHS, "px", "40px or 1.5m"))]
Speed = Annotated[Amount, BeforeValidator(lambda v: _amount(v, _SPEEDS, "px/s", "50km/h or 30mph"))]


class Query(Section):
    """An object must pass every test that is given. Of a list, one entry is enough.

    Attributes:
        direction: "forward", "backward", or a name from `directions`.
        daily: A time of day from and to, on every day.
        min_size, max_size: The longer side of its median box: pixels, or text such as "1.5m".
        min_speed, max_speed: In the tracks' unit a second, or text such as "50km/h".
        min_dwell, max_dwell: Seconds in a zone; without zones, in view.
        change: It left something, removed something, or did either.
        track: Ids of tracks.
    """

    direction: str | None = None
    daily: Annotated[tuple[time, time], BeforeValidator(_daily)] | None = None
    min_size: Length | None = None
    max_size: Length | None = None
    min_speed: Speed | None = None
    max_speed: Speed | None = None
    min_dwell: Seconds | None = None
    max_dwell: Seconds | None = None
    colour: Annotated[tuple[Colour, ...], BeforeValidator(_words)] = ()
    label: Annotated[tuple[str, ...], BeforeValidator(parse_labels)] = ()
    change: Literal["left", "removed", "any"] | None = None
    track: Annotated[tuple[int, ...], BeforeValidator(_words)] = ()

    @field_validator("change", mode="before")
    @classmethod
    def _any_case(cls, text: Any) -> Any:
        return text.strip().lower() if isinstance(text, str) else text

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> Self:
        for name in "size", "speed", "dwell":
            low, high = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if (
                None not in (low, high)
                and (name == "dwell" or low.unit == high.unit)
                and low > high
            ):
                raise ValueError(f"min_{name} is above max_{name}, so nothing could match")
        return self

    @property
    def is_selective(self) -> bool:
        """Whether it asks anything but the time."""
        return any(value not in (None, ()) for name, value in self if name != "daily")

    @property
    def has_speed(self) -> bool:
        return (self.min_speed, self.max_speed) != (None, None)

    @property
    def has_dwell(self) -> bool:
        return (self.min_dwell, self.max_dwell) != (None, None)

    @property
    def dwells(self) -> Limits:
        return self.min_dwell or 0.0, inf if self.max_dwell is None else self.max_dwell

    def sizes(self, settings: ActivitySettings) -> tuple[Limits, Limits]:
        """The limits in pixels, and those in metres."""
        pixels, metres = [0.0, inf], [0.0, inf]
        for side, amount in enumerate((self.min_size, self.max_size)):
            if amount is not None:
                _check_scale("a size in metres", amount, settings)
                (metres if amount.unit == "m" else pixels)[side] = amount.value
        return (pixels[0], pixels[1]), (metres[0], metres[1])

    def speeds(self, settings: ActivitySettings) -> Limits:
        """The limits in the tracks' unit a second."""
        low, high = self.min_speed, self.max_speed
        for amount in filter(None, (low, high)):
            _check_scale("that speed", amount, settings)
            if settings.is_calibrated and amount.unit in ("px", ""):
                raise SettingsError("a speed needs its unit here: write 50km/h, 30mph or 2m/s")
        return low.value if low else 0.0, high.value if high else inf

    def directions_at(self, settings: ActivitySettings) -> set[tuple[str, str]]:
        """The lines and directions that `direction` stands for."""
        if self.direction is None:
            return set()
        if not settings.lines:
            raise SettingsError("a direction needs a line to cross: give one with --line")
        known: dict[str, set[tuple[str, str]]] = {}
        for line in settings.lines:
            names = settings.direction_names(line.name)
            for direction, name in zip(("forward", "backward"), names, strict=True):
                for word in direction, name.casefold():
                    known.setdefault(word, set()).add((line.name, direction))
        if (word := self.direction.strip().casefold()) not in known:
            raise SettingsError(
                f"direction: {quoted(self.direction)} is none of {', '.join(known)}"
            )
        return known[word]


def _check_scale(what: str, amount: Amount, settings: ActivitySettings) -> None:
    if amount.unit == "m" and not settings.is_calibrated:
        raise SettingsError(f"{what} needs a scale: give --metres-per-pixel or --ground")
