"""How a frame is lit, compared with the model."""

from typing import NamedTuple

import cv2
import numpy as np

from whatmoved.background.auto.lighting_kernel import CELL_ROWS, measure_light
from whatmoved.background.auto.model import BackgroundModel
from whatmoved.parameters import DEFAULTS as p
from whatmoved.simd.memory import Floats

_GAIN_STEPS = 513


class Light(NamedTuple):
    """A frame against the model.

    Attributes:
        gains: The frame's brightness over the scene's, for each cell.
        familiar: The share of the picture that shows the scene's own texture.
        colour, scene_colour: The mean strength of chroma in each.
    """

    gains: Floats
    familiar: float
    colour: float
    scene_colour: float

    @property
    def has_colour(self) -> bool:
        return self.scene_colour > p.least_colour


def measure(model: BackgroundModel) -> Light:
    """Gains come only from cells whose texture is unchanged, so objects cannot drag them."""
    cells = np.empty((-(-model.height // CELL_ROWS), model.columns, 2), np.float32)
    overall, *figures = measure_light(model.maps, cells, np.empty(_GAIN_STEPS), p.packed)
    near = cv2.GaussianBlur(cells, (0, 0), p.gain_spread)
    gains = (near[..., 1] + p.overall_trust * overall) / (near[..., 0] + p.overall_trust)
    return Light(gains, *figures)
