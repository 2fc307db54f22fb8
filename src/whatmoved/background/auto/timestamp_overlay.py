"""Telling the digits of a burned-in clock from objects."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.blobs import Blobs
from whatmoved.background.auto.model import BackgroundModel
from whatmoved.simd.memory import Bytes

BAND, SHORTEST, TALLEST = 0.22, 0.035, 0.12
"""Captions lie within this share of the height from the top or bottom, and are this tall."""
STROKES, STANDS_OUT = 10.0, 2.0
"""Text has this mean step from pixel to pixel, and this many times that of a line next to it."""
INK_DRIFT, COLOUR_DRIFT = 0.35, 24.0
"""How far ink and paper may change: as a share of their difference, and in chroma."""


def find_timestamps(
    model: BackgroundModel, blobs: Blobs, asked: NDArray[np.bool_]
) -> NDArray[np.bool_] | None:
    """Of the asked blobs, those that only rearrange the ink in a line of text, if any do."""
    found = np.zeros(len(asked), np.bool_)
    for blob in asked.nonzero()[0].tolist():
        x1, y1, x2, y2 = blobs.box(blob)
        if (short := math.ceil((SHORTEST * model.height - (y2 - y1)) / 2)) > 0:  # Part of a digit.
            y1, y2 = max(y1 - short, 0), min(y2 + short, model.height)
        inward, tall = min(y2, model.height - y1), y2 - y1
        if inward <= BAND * model.height and tall <= TALLEST * model.height:
            window = model.inner[:, y1:y2, max(x1 - 3, 0) : x2 + 3]
            found[blob] = _keeps_its_ink(window) and any(
                _is_text(model.inner[m.BACKGROUND, :, flank], y1, y2)
                for flank in (slice(max(x1 - 3 * tall, 0), x1), slice(x2, x2 + 3 * tall))
            )
    return found if np.count_nonzero(found) else None


def _keeps_its_ink(window: Bytes) -> bool:
    dark, light = cv2.minMaxLoc(window[m.FRAME])[:2]
    was_dark, was_light = cv2.minMaxLoc(window[m.BACKGROUND])[:2]
    return max(abs(dark - was_dark), abs(light - was_light)) < INK_DRIFT * (light - dark) and all(
        cv2.norm(window[m.FRAME + plane], window[m.BACKGROUND + plane], cv2.NORM_INF) < COLOUR_DRIFT
        for plane in (1, 2)
    )


def _is_text(columns: Bytes, top: int, bottom: int) -> bool:
    if columns.shape[1] < 8:
        return False
    tall = bottom - top
    beside = columns[max(top - tall, 0) : top], columns[bottom : bottom + tall]
    calmest = min(_strokes(line) for line in beside if len(line))
    return _strokes(columns[top:bottom]) > max(STROKES, STANDS_OUT * calmest)


def _strokes(line: Bytes) -> float:
    return cv2.norm(line[:, 1:], line[:, :-1], cv2.NORM_L1) / line.size
