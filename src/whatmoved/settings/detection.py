"""Settings of the per-frame detector."""

import math
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from whatmoved.settings.base import Section
from whatmoved.settings.model import ModelParameters, parameters_for
from whatmoved.settings.morphology import Steps
from whatmoved.settings.shapes import Areas
from whatmoved.settings.times import SecondsOrForever

MethodName = Literal["auto", "single", "gmm", "adaptive", "morph", "contour"]


class DetectionSettings(Section):
    """What counts as movement.

    Attributes:
        method: `auto` is ours; the others follow their papers.
        sensitivity: 0 to 1. Raising it finds fainter objects, and more noise.
        min_size: The smallest object, as the longer side of its box in source pixels. The default
            follows the picture: 10 pixels at 1080p, and never under 5.
        hold: Seconds that `auto` keeps reporting an object after it stops; `inf` for good. The
            default is 90, or in a time-lapse 250 pictures, up to ten minutes.
        learn: False freezes the background once it is known.
        morphology: Steps that replace the method's own filter, such as `["open:3", "close:7"]`.
        model: The papers' parameters for a published method, such as `{"components": 5}`.
        ignore: Polygons in which nothing is reported.
    """

    method: MethodName = "auto"
    sensitivity: float = Field(default=0.5, ge=0, le=1)
    min_size: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    hold: SecondsOrForever | None = None
    learn: bool = True
    morphology: Steps | None = None
    model: ModelParameters = ()
    ignore: Areas = ()

    @field_validator("min_size", mode="before")
    @classmethod
    def _auto_is_the_default(cls, min_size: object) -> object:
        """TOML has no null with which one camera could undo a size that the others share."""
        return None if isinstance(min_size, str) and min_size == "auto" else min_size

    @model_validator(mode="after")
    def _method_takes_parameters(self) -> Self:
        parameters_for(self.method, self.model)
        return self

    def hold_at(self, interval: float) -> float:
        """`hold` in seconds, for frames that are this far apart."""
        if not self.learn:
            return math.inf
        return min(max(90.0, 250 * interval), 600.0) if self.hold is None else self.hold

    def smallest(self, size: tuple[int, int]) -> float:
        """`min_size` in pixels, for a picture of this width and height."""
        if self.min_size is not None:
            return self.min_size
        return max(5.0, 10 * math.sqrt(size[0] * size[1] / (1920 * 1080)))
