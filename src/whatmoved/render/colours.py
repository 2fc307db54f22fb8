"""Naming an object's main colours, with the eleven basic colour terms."""

from functools import cache
from typing import get_args

import cv2
import numpy as np

from whatmoved.records.moment import Box
from whatmoved.records.picture import Image
from whatmoved.settings.query import Colour

NAMES: tuple[str, ...] = get_args(Colour)

_SIDE = 24
_LEAST_SHARE, _LEAST_HUE_SHARE = 0.25, 0.12
"""Of the object's pixels. A witness names a red jacket before the dark trousers under it."""

_IS_BLUISH = np.isin(NAMES, ("blue", "purple", "pink"))
_BLUEST_SHADE = 0.55
"""Red as a share of blue. Ground with less is itself blue."""

_HUES = (14, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (258, "blue"), (300, "purple")
"""Each up to its angle in degrees. Pink follows, and then red again."""


def main_colours(crop: Image, box: Box, mask: Image) -> tuple[str, ...]:
    """Up to three names for the masked part of a box in a BGR crop, the largest share first."""
    size, (x1, y1, x2, y2) = (_SIDE, _SIDE), box
    small = cv2.resize(crop[y1:y2, x1:x2], size, interpolation=cv2.INTER_NEAREST)
    # The rim is partly ground.
    inner = cv2.erode(cv2.resize(mask, size), np.ones((3, 3), np.uint8)) > 127
    pixels = small[inner] if inner.any() else small.reshape(-1, 3)
    seen, balanced = _names(pixels), _names(pixels * _shade_gains(crop))
    # The ground may itself be bluish, so only what shade could have tinted is named anew.
    names = np.where(_IS_BLUISH[seen], balanced, seen)
    shares = np.bincount(names, minlength=len(NAMES)) / len(names)
    least = [_LEAST_SHARE] * 3 + [_LEAST_HUE_SHARE] * (len(NAMES) - 3)
    order = np.argsort(-shares, kind="stable").tolist()
    others = [each for each in order[1:] if shares[each] >= least[each]]
    return tuple(NAMES[each] for each in [order[0], *others[:2]])


def _names(pixels: Image) -> Image:
    blue, green, red = pixels.clip(0, 255).astype(np.uint8).T // 8
    return np.asarray(_table()[blue, green, red])


def _shade_gains(crop: Image) -> Image:
    """White balance by the crop's border, if that is a dull blue: grey ground lit by the sky."""
    border = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
    blue, green, red = ground = np.sort(border, axis=0)[len(border) // 2] + 1.0
    return np.asarray(blue / ground if blue >= green >= red >= _BLUEST_SHADE * blue else np.ones(3))


@cache
def _table() -> Image:
    """The number of the name of each colour, at 32 levels a channel."""
    levels = np.moveaxis(np.indices((32, 32, 32), np.float32), 0, -1) * 8 + 4
    hue, saturation, value = cv2.cvtColor(levels.reshape(1, -1, 3), cv2.COLOR_BGR2HSV)[0].T
    is_plain = (saturation < 0.25) | (saturation * value < 28)
    is_red, is_warm = (hue < 14) | (hue >= 335), (hue >= 14) & (hue < 50)
    rules = [
        (is_plain & (value < 75), "black"),
        (is_plain & (value < 185), "grey"),
        (is_plain, "white"),
        (is_warm & (value < 160), "brown"),
        (is_red & (saturation < 0.45) & (value > 190), "pink"),
        (is_red, "red"),
        *((hue < angle, name) for angle, name in _HUES),
        (value < 150, "purple"),
    ]
    tests, names = zip(*rules, strict=True)
    numbers = np.select(tests, list(map(NAMES.index, names)), NAMES.index("pink"))
    return numbers.reshape(32, 32, 32)
