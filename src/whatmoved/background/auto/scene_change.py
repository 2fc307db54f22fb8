"""Telling when the whole scene has changed, so that it must be learned anew."""

import math
from dataclasses import dataclass

import cv2

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.lighting import Light
from whatmoved.background.auto.model import BackgroundModel, Offset

# The view is strange if nearly all of it differs, or if it differs here and there all over while
# its usual texture is lost or colour came or went.
TEXTURE_LEFT, NEARLY_ALL = 0.2, 0.8
TILE_SHARE, WIDESPREAD = 0.03, 0.65
COLOUR_RATIO, CLEAR_COLOUR = 0.2, 1.5
_KNOWN_SECONDS, _USUAL_SECONDS = 1.0, 10.0

_GLITCH_SECONDS = 0.5
"""A view that turns strange at once is blanked for this long, in case it comes back."""
_PASSING_SECONDS = 3.0
"""One that an object grew to fill is reported for this long."""
_LARGE_OBJECT = 0.4

_SETTLE_SECONDS = 1.0
"""A camera that stays off its mark for this long, without shaking, has come to rest there."""
_NUDGE = 0.02
"""A move of less than this share of the picture's width is not worth telling."""


@dataclass
class SceneChange:
    """Watches for a camera that is moved, covered or switched to infrared."""

    usual: float = 0.0
    strange_for: float = 0.0
    patience: float = _GLITCH_SECONDS
    displaced_for: float = 0.0

    def observe(self, model: BackgroundModel, light: Light, elapsed: float) -> None:
        """Take in a frame whose candidates are chosen, while `OBJECT` is still the last frame's."""
        paler, richer = sorted((light.colour, light.scene_colour))
        is_known = model.age > _KNOWN_SECONDS
        is_unfamiliar = is_known and light.familiar < TEXTURE_LEFT * self.usual
        is_recoloured = richer > CLEAR_COLOUR and paler < COLOUR_RATIO * richer
        if model.differing > NEARLY_ALL or (
            (is_unfamiliar or is_recoloured) and _is_widespread(model)
        ):
            if not self.strange_for:
                grew = cv2.mean(model.inner[m.OBJECT])[0] > 255 * _LARGE_OBJECT
                self.patience = _PASSING_SECONDS if grew else _GLITCH_SECONDS
            self.strange_for += min(max(elapsed, 1e-3), _GLITCH_SECONDS / 2)
        else:
            rate = elapsed / (min(model.age, _USUAL_SECONDS) + elapsed + 1e-9)
            self.usual += rate * (light.familiar - self.usual)
            self.strange_for = 0.0

    @property
    def blanks(self) -> bool:
        """The frame is to be neither reported nor learned."""
        return self.strange_for > 0 and self.patience == _GLITCH_SECONDS

    @property
    def is_lasting(self) -> bool:
        return self.strange_for > self.patience

    def has_settled(self, offset: Offset, previous: Offset, elapsed: float) -> bool:
        """Whether the camera has come to rest somewhere new."""
        rests = offset != (0, 0) and math.dist(offset, previous) < 2
        self.displaced_for = self.displaced_for + elapsed if rests else 0.0
        return self.displaced_for > _SETTLE_SECONDS


def is_far(offset: Offset, model: BackgroundModel) -> bool:
    return math.hypot(*offset) > _NUDGE * model.width


def _is_widespread(model: BackgroundModel) -> bool:
    tiles = cv2.resize(model.inner[m.CANDIDATE], (5, 4), interpolation=cv2.INTER_AREA)
    return bool((tiles > 255 * TILE_SHARE).mean() >= WIDESPREAD)
