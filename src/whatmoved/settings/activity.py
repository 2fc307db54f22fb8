"""Settings of events, lines, zones and real-world units."""

from collections import Counter
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from whatmoved.errors import SettingsError
from whatmoved.geometry import Line, Zone, turn
from whatmoved.settings.base import Section
from whatmoved.settings.shapes import Directions, Lines, Zones, parse_ground, split_directions
from whatmoved.settings.times import Seconds

GroundPoint = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
"""x and y in the picture, in pixels, then the same spot's x and y on the ground, in metres."""

SPEED_UNITS = {"km/h": 3.6, "mph": 3600 / 1609.344, "m/s": 1.0}
"""One metre a second in each."""


class ActivitySettings(Section):
    """How objects become events, counts and visits.

    Attributes:
        min_event: The shortest event, in seconds. Raising it drops brief movements.
        merge_gap: Movements at most this many seconds apart are one event.
        lines: Where to count crossings.
        zones: Areas to watch. With any, each has its own events, and the rest raises none.
        directions: Names for a line's forward and backward, each as `LINE=FORWARD,BACKWARD`.
        anchor: The point of an object that crosses lines and enters zones. "body" is the centroid,
            corrected for the pull of a tail.
        metres_per_pixel: Gives distances and speeds in metres, for a view from straight above.
        ground: Four points on flat ground, each `x, y` in pixels then `x, y` in metres. Gives
            distances and speeds in metres for a slanted view.
        speed_unit: That of the speeds in totals, once there is a scale or ground points.
        animals: How many animals there are. Their tracks are joined into that many paths, and the
            anchor is "body" unless another is given.
        smoothing: Seconds over which an animal's path is averaged before it is measured.
        immobile_speed: An animal is immobile below this many of its own lengths a second.
        min_bout: The shortest bout of immobility, in seconds.
    """

    min_event: Seconds = 0.0
    merge_gap: Seconds = 1.5
    lines: Lines = ()
    zones: Zones = ()
    directions: Directions = ()
    anchor: Literal["centre", "bottom", "centroid", "body"] = "centre"
    metres_per_pixel: FiniteFloat | None = Field(default=None, gt=0)
    ground: Annotated[tuple[GroundPoint, ...] | None, BeforeValidator(parse_ground)] = None
    speed_unit: Literal["km/h", "mph", "m/s"] = "km/h"
    animals: int | None = Field(default=None, ge=1, le=100)
    smoothing: Seconds = 0.4
    immobile_speed: FiniteFloat = Field(default=0.2, ge=0)
    min_bout: Seconds = 2.0

    @model_validator(mode="before")
    @classmethod
    def _animals_go_by_their_bodies(cls, values: Any) -> Any:
        is_study = isinstance(values, dict) and values.get("animals")
        return {"anchor": "body"} | values if is_study else values

    @field_validator("anchor", "speed_unit", mode="before")
    @classmethod
    def _any_spelling(cls, text: Any) -> Any:
        word = text.strip().lower() if isinstance(text, str) else None
        return {"center": "centre", "kmh": "km/h", "kph": "km/h"}.get(word, word) if word else text

    @field_validator("lines", "zones")
    @classmethod
    def _names_differ(cls, shapes: tuple[Line | Zone, ...]) -> tuple[Line | Zone, ...]:
        for name, uses in Counter(shape.name for shape in shapes).items():
            if uses > 1:
                raise ValueError(f"the name {name!r} is used {uses} times")
        return shapes

    @field_validator("ground")
    @classmethod
    def _ground_is_a_plane(
        cls, points: tuple[GroundPoint, ...] | None
    ) -> tuple[GroundPoint, ...] | None:
        turns = [
            turn(a[:2], b[:2], c[:2]) * turn(a[2:], b[2:], c[2:])
            for a, b, c in combinations(points or (), 3)
        ]
        if 0 in turns:
            raise ValueError("three of the four points are in line")
        if len({value > 0 for value in turns}) > 1:
            raise ValueError("the points are in another order on the ground than in the picture")
        return points

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        if self.metres_per_pixel is not None and self.ground is not None:
            raise ValueError("give metres_per_pixel or ground, not both")
        return self

    @property
    def is_calibrated(self) -> bool:
        """Whether distances are in metres."""
        return bool(self.metres_per_pixel or self.ground)

    @property
    def shown_speed(self) -> tuple[str, float]:
        """The unit in which people are shown speeds, and the factor from the tracks' own."""
        return (
            (self.speed_unit, SPEED_UNITS[self.speed_unit]) if self.is_calibrated else ("px/s", 1)
        )

    def direction_names(self, line: str) -> tuple[str, str]:
        """What a line's forward and backward are called."""
        for name, forward, backward in map(split_directions, self.directions):
            if name == line:
                return forward, backward
        return "forward", "backward"

    @property
    def shortest_sure(self) -> float:
        """The seconds of movement that a fast scan must not skim over."""
        return max(self.min_event, 1.0)

    def check_within(self, size: tuple[int, int]) -> None:
        """Raise a `SettingsError` that names a line or zone outside a frame of this size."""
        for line in self.lines:
            line.check_within(size)
        for zone in self.zones:
            zone.check_within(size)
        for name, _, _ in map(split_directions, self.directions):
            if all(line.name != name for line in self.lines):
                raise SettingsError(f"directions: there is no line {name!r}")
