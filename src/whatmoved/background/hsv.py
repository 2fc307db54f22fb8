"""HSV as points in its own solid, where a Gaussian's distances make sense.

Hue is an angle, so 359° lies next to 0°, and it is the less reliable the greyer or darker a pixel
is. Both are respected by the coordinates (r cos H, r sin H, V), whose radius r shrinks with
saturation and with value.
"""

import cv2
import numpy as np

from whatmoved.records.picture import Image

_ANGLES = np.arange(256) * (2 * np.pi / 256)
_COSINES, _SINES = (np.rint(127 * wave(_ANGLES)).astype(np.int8) for wave in (np.cos, np.sin))
_CENTRE = 128


def to_cone(image: Image) -> Image:
    """BGR as uint8 (128 + r cos H, 128 + r sin H, V), with r = 127 S V. Grey is V already."""
    if image.ndim == 2:
        return image
    hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2HSV_FULL))
    radius = cv2.multiply(saturation, value, scale=1 / 255)
    across, along = (
        cv2.multiply(cv2.LUT(hue, wave), radius, scale=1 / 255, dtype=cv2.CV_8S).view(np.uint8)
        for wave in (_COSINES, _SINES)
    )
    return cv2.merge([across + np.uint8(_CENTRE), along + np.uint8(_CENTRE), value])
