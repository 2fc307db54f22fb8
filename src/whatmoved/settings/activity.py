"""Settings of events, lines, zones and real-world units."""

from collections import Counter
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from whatmoved.geometry import Line, Zone, turn
from whatmoved.settings.base import Section
from whatmoved.settings.shapes import Lines, Zones, parse_ground
from whatmoved.settings.times import Seconds

GroundPoint = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
"""x and y in the picture, in pixels, then the same spot's x and y on the ground, in metres."""


class ActivitySettings(Section):
    """How objects become events, counts and visits.

    Attributes:
        min_event: The shortest event, in seconds. Raising it drops brief movements.
        merge_gap: Movements at most this many seconds apart are one event.
        lines: Where to count crossings.
        zones: Areas to watch. With any, each has its own events, and the rest raises none.
        anchor: The point of an object's box that crosses lines and enters zones.
        metres_per_pixel: Gives distances and speeds in metres, for a view from straight above.
        ground: Four points on flat ground, each `x, y` in pixels then `x, y` in metres. Gives
            distances and speeds in metres for a slanted view.
    """

    min_event: Seconds = 0.0
    merge_gap: Seconds = 1.5
    lines: Lines = ()
    zones: Zones = ()
    anchor: Literal["centre", "bottom"] = "centre"
    metres_per_pixel: FiniteFloat | None = Field(default=None, gt=0)
    ground: Annotated[tuple[GroundPoint, ...] | None, BeforeValidator(parse_ground)] = None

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

    def check_within(self, size: tuple[int, int]) -> None:
        """Raise a `SettingsError` that names a line or zone outside a frame of this size."""
        for line in self.lines:
            line.check_within(size)
        for zone in self.zones:
            zone.check_within(size)
