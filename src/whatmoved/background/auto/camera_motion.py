"""Telling that the camera pans or zooms, from sparse optical flow and a RANSAC similarity."""

from typing import NamedTuple

import cv2
import numpy as np

from whatmoved.simd.memory import Bytes

_TILES = 5
"""Corners are taken from each of this many parts across and down, so no one object has most."""
_FEWEST_CORNERS = 8


class Movement(NamedTuple):
    """One pan and zoom, in pixels.

    Attributes:
        distance: How far it moves the picture's parts on average.
        direction: The shift of the middle across and down, and that of the corners outwards.
    """

    distance: float
    direction: tuple[float, float, float]


def movement(before: Bytes, after: Bytes) -> Movement | None:
    """None if no pan and zoom explains most corners, as when the view is new or has no texture."""
    corners = _corners(before)
    if len(corners) < _FEWEST_CORNERS:
        return None
    # Optical flow assumes that brightness is constant.
    gain = cv2.mean(before)[0] / max(cv2.mean(after)[0], 1)
    after = np.asarray(cv2.convertScaleAbs(after, None, gain), np.uint8)
    moved = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=(15, 15))[0]
    motion, fits = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=1.5)
    if motion is None or 2 * np.count_nonzero(fits) < len(corners):
        return None
    shifts = corners @ motion[:, :2].T + motion[:, 2] - corners
    outwards = (motion[0, 0] - 1) * np.hypot(*before.shape) / 2
    return Movement(np.hypot(*shifts.T).mean(), (*shifts.mean(axis=0), outwards))


def _corners(luma: Bytes) -> np.ndarray:
    strength = cv2.cornerMinEigenVal(luma, 5)
    rows, columns = (side // _TILES for side in luma.shape)
    found = []
    for top in range(0, rows * _TILES, max(rows, 1)):
        for left in range(0, columns * _TILES, max(columns, 1)):
            _, best, _, (x, y) = cv2.minMaxLoc(strength[top : top + rows, left : left + columns])
            if best > 1e-4:
                found.append((left + x, top + y))
    return np.array(found, np.float32)
