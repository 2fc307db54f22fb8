"""HSV colours as points in their own solid, where a Gaussian's distances make sense.

Hue is an angle, so 359° lies next to 0°, and it means less the greyer or darker a pixel is. The
point (r cos H, r sin H, V / 2) with r = S √V respects both. Halving V makes the model less touchy
about light than about colour.
"""

import cv2
import numpy as np

from whatmoved.records.picture import Image

_LEVELS = np.arange(256)
_ANGLES = _LEVELS * (2 * np.pi / 256)
_WAVES = [np.rint(127 * wave(_ANGLES)).astype(np.int8) for wave in (np.cos, np.sin)]
_ROOTS = np.rint(255 * np.sqrt(_LEVELS / 255)).astype(np.uint8)
_AXIS = np.uint8(128)


def to_solid(image: Image) -> Image:
    """Grey or BGR as three uint8 planes: 128 + r cos H, 128 + r sin H and V / 2."""
    if image.ndim == 2:
        value = image
        across = along = np.full_like(image, _AXIS)
    else:
        hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2HSV_FULL))
        radius = cv2.multiply(saturation, cv2.LUT(value, _ROOTS), scale=1 / 255)
        across, along = (_product(radius, cv2.LUT(hue, wave)) for wave in _WAVES)
    return np.stack([across, along, value // np.uint8(2)])


def _product(radius: Image, wave: Image) -> Image:
    return cv2.multiply(wave, radius, scale=1 / 255, dtype=cv2.CV_8S).view(np.uint8) + _AXIS


def from_solid(points: Image) -> Image:
    """The BGR picture of height × width × 3 points, which need not be whole numbers."""
    across, along, half = cv2.split(points.astype(np.float32))
    radius, hue = cv2.cartToPolar(across - _AXIS, along - _AXIS, angleInDegrees=True)
    value = 2 * half + 0.5
    saturation = np.minimum(radius / (127 * np.sqrt(value / 255)), 1)
    return cv2.convertScaleAbs(cv2.cvtColor(cv2.merge([hue, saturation, value]), cv2.COLOR_HSV2BGR))
