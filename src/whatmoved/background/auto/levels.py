"""Contrast stretching, so that one set of thresholds serves night, infrared and haze."""

import math

import cv2
import numpy as np

from whatmoved.parameters import DEFAULTS as p
from whatmoved.simd.memory import Bytes

Levels = tuple[float, float]
"""The black level, and the gain that follows its subtraction."""

AS_IS: Levels = (0.0, 1.0)


def choose_levels(luma: Bytes, background: Bytes | None, current: Levels) -> Levels:
    """The levels that suit a picture and its stretched background, or the current ones if near."""
    darkest, white = _range(luma)
    if background is not None:
        white = max(white, _range(background)[1] / current[1] + current[0])
    black = min(darkest, p.most_black * white)
    gain = min(p.white_level / max(white - black, 1), p.most_stretch)
    if gain > p.least_stretch * (1 - p.level_slack) and luma.size > 1:
        grain = cv2.mean(cv2.absdiff(luma[::8, 1:], luma[::8, :-1]))[0]
        gain = min(gain, p.most_grain / max(grain, 1))
    if abs(math.log(gain / current[1])) < p.level_slack:
        return current
    # Between the two limits, either state stays as it is.
    least = p.least_stretch * (1 if current == AS_IS else 1 - p.level_slack)
    return (black, gain) if gain > least else AS_IS


def _range(luma: Bytes) -> tuple[float, float]:
    """The first and last percentiles."""
    counts = np.bincount(luma[::5, ::5].ravel(), minlength=256).cumsum()
    low, high = counts.searchsorted((0.01 * counts[-1], 0.99 * counts[-1])).tolist()
    return low, high


def stretch(planes: Bytes, levels: Levels) -> None:
    """Apply the levels in place. Chroma grows with luma."""
    if levels != AS_IS:
        black, gain = levels
        luma, chroma = planes[0], planes[1:].reshape(-1, planes.shape[2])
        cv2.addWeighted(luma, gain, luma, 0, -black * gain, luma)
        cv2.addWeighted(chroma, gain, chroma, 0, 128 * (1 - gain), chroma)


def inverse(levels: Levels) -> Levels:
    black, gain = levels
    return -black * gain, 1 / gain


def conversion(old: Levels, new: Levels) -> Levels:
    """The levels that take a picture stretched by `old` to one stretched by `new`."""
    return (new[0] - old[0]) * old[1], new[1] / old[1]
