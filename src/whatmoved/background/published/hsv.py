"""HSV colours as points in their own solid, where a Gaussian's distances make sense.

Hue is an angle, so 359° lies next to 0°, and it means less the greyer or darker a pixel is. The
point (r cos H, r sin H, V / 2) with r = S √V respects both. Halving V makes the model less touchy
about light than about colour.
"""

import cv2
import numpy as np

from whatmoved.background.mixture import whole_groups
from whatmoved.background.published.base import fill_planes
from whatmoved.background.published.hsv_kernel import AXIS, RADIUS, place_in_solid
from whatmoved.records.picture import Image

_PRIMARIES = np.radians([240, 120, 0], dtype=np.float32)


def to_solid(image: Image) -> Image:
    """Grey or BGR as three uint8 planes: 128 + r cos H, 128 + r sin H and V / 2."""
    if image.ndim == 3:
        return fill_planes(place_in_solid, whole_groups(image), (3, *image.shape[:2]))
    planes = np.full((3, *image.shape), AXIS, np.uint8)
    np.floor_divide(image, 2, out=planes[2])
    return planes


def from_solid(points: Image) -> Image:
    """The BGR picture of height × width × 3 points, which need not be whole numbers."""
    across, along, half = np.split(points - np.array([AXIS, AXIS, 0], np.float32), 3, axis=2)
    value = 2 * half + 0.5
    saturation = np.minimum(np.hypot(across, along) / (RADIUS * np.sqrt(value / 255)), 1)
    closeness = np.cos(np.arctan2(along, across) - _PRIMARIES)
    lack = closeness.max(axis=2, keepdims=True) - closeness
    colour = value * (1 - saturation * lack / lack.max(axis=2, keepdims=True))
    return np.asarray(cv2.convertScaleAbs(colour))
