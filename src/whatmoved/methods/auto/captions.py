"""Telling the digits of a burned-in clock from objects."""

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.kernels.auto import maps as m
from whatmoved.methods.auto.blobs import Blobs
from whatmoved.methods.auto.scene import Scene

BAND, TALLEST = 0.22, 0.12
"""Captions lie within this share of the height from the top or bottom, and are no taller."""
INK, SAME_INK = 50.0, 0.35
"""Ink and paper differ by this much, and each stays the same within this share of that."""
SAME_COLOUR = 24.0
_MARGIN = 5


def find_captions(scene: Scene, blobs: Blobs, asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Of the asked blobs, those near the top or bottom that only rearrange the tones there."""
    found = np.zeros_like(asked)
    for blob in np.flatnonzero(asked).tolist():
        rows, columns = blobs.around(blob, _MARGIN)
        top, bottom = rows.start + _MARGIN - m.TOP, rows.stop - _MARGIN - m.TOP
        inward = min(bottom, scene.height - top)
        if inward > BAND * scene.height or bottom - top > TALLEST * scene.height:
            continue
        window = scene.maps[:, max(rows.start, m.TOP) : min(rows.stop, m.TOP + scene.height)]
        window = window[..., max(columns.start, m.LEFT) : min(columns.stop, m.LEFT + scene.width)]
        dark, light = cv2.minMaxLoc(window[m.FRAME])[:2]
        was_dark, was_light = cv2.minMaxLoc(window[m.SCENE])[:2]
        drift = max(abs(dark - was_dark), abs(light - was_light))
        if light - dark > INK and drift < SAME_INK * (light - dark):
            found[blob] = all(
                cv2.norm(window[m.FRAME + plane], window[m.SCENE + plane], cv2.NORM_INF)
                < SAME_COLOUR
                for plane in (1, 2)
            )
    return found
