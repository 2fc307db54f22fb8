"""How a frame is lit, compared with the scene."""

from typing import NamedTuple

import cv2
import numpy as np

from whatmoved.kernels.auto.camera import CELL_ROWS, measure_light
from whatmoved.kernels.mixture import Floats
from whatmoved.methods.auto.scene import Scene

SPREAD = 1.5
"""How many cells a trusted cell's gain reaches."""
OVERALL_TRUST = 0.05
"""Where the cells around are trusted less than this, the whole picture's gain takes over."""
_LEAST_COLOUR = 1.0
_GAIN_STEPS = 513


class Light(NamedTuple):
    """A frame against the scene.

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
        return self.scene_colour > _LEAST_COLOUR


def measure(scene: Scene) -> Light:
    """Gains come only from cells whose texture is unchanged, so objects cannot drag them."""
    cells = np.empty((-(-scene.height // CELL_ROWS), scene.columns, 2), np.float32)
    overall, *figures = measure_light(scene.maps, cells, np.empty(_GAIN_STEPS))
    near = cv2.GaussianBlur(cells, (0, 0), SPREAD)
    gains = (near[..., 1] + OVERALL_TRUST * overall) / (near[..., 0] + OVERALL_TRUST)
    return Light(gains, *figures)
