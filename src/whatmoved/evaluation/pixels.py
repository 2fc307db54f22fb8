"""Counting one mask's agreement with pixel truth."""

import math
from collections import Counter
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.evaluation.labels import MOVING, OUTSIDE, STATIC, Labels
from whatmoved.records.picture import Image

Tally = Counter[str]
"""Named counts, which add up over a sequence's frames."""

TOLERANCE_SHARE = 0.008
"""Outlines agree within this share of the picture's diagonal, as in the DAVIS benchmark."""

_WINDOW = 7
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class PixelTruth:
    """One frame's labels, prepared once for all the masks that are scored against them.

    Args:
        tolerance: Pixels within which outlines agree; by default it follows the picture's size.
    """

    def __init__(self, labels: Labels, tolerance: int | None = None) -> None:
        if tolerance is None:
            tolerance = math.ceil(TOLERANCE_SHARE * math.hypot(*labels.shape))
        self._reach = _disk(tolerance)
        self.moving: Any = _where(labels, MOVING)
        self.scored: Any = self.moving | _where(labels, STATIC)
        # Where an object is cut off by the region of interest, it has no outline to find.
        beside_outside = cv2.dilate(_where(labels, OUTSIDE), _CROSS)
        self._outline: Any = cv2.subtract(_outline(self.moving), beside_outside)
        self._near_outline: Any = cv2.dilate(self._outline, self._reach)
        self._inside = np.flatnonzero(self.moving > 0)
        self._targets: Any = cv2.connectedComponents(self.moving)[1].take(self._inside)

    def tally(self, mask: Image) -> Tally:
        """Count everything that the measures need, for a mask of 0 and 255."""
        found = mask & self.scored
        return Counter(
            self._pixels(found)
            | self._structure(found)
            | self._outlines(mask)
            | self._objects(mask)
        )

    def _pixels(self, found: Image) -> dict[str, int]:
        hits = cv2.countNonZero(found & self.moving)
        false = cv2.countNonZero(found) - hits
        static = cv2.countNonZero(self.scored) - len(self._inside)
        return {"tp": hits, "fp": false, "fn": len(self._inside) - hits, "tn": static - false}

    def _structure(self, found: Image) -> dict[str, int]:
        """SSIM of two binary windows depends only on three counts, so it is looked up."""
        inner = (slice(_WINDOW // 2, -(_WINDOW // 2)),) * 2
        ours, truth, both = (
            cv2.boxFilter(each & 1, -1, (_WINDOW, _WINDOW), normalize=False)[inner]
            for each in (found, self.moving, found & self.moving)
        )
        scored = self.scored[inner] > 0
        differ = (ours + truth != both + both) & scored
        lost = _ssim_loss()[ours[differ], truth[differ], both[differ]].sum()
        return {"windows": int(np.count_nonzero(scored)), "ssim_loss_ppm": round(lost * 1e6)}

    def _outlines(self, mask: Image) -> dict[str, int]:
        outline = _outline(mask)
        return {
            "outline": cv2.countNonZero(outline & (self._near_outline | self.scored)),
            "outline_right": cv2.countNonZero(outline & self._near_outline),
            "true_outline": cv2.countNonZero(self._outline),
            "outline_found": cv2.countNonZero(self._outline & cv2.dilate(outline, self._reach)),
        }

    def _objects(self, mask: Image) -> dict[str, int]:
        areas = np.bincount(self._targets)[1:]
        covered = np.bincount(self._targets, mask.take(self._inside) > 0)[1:]
        count, numbered = cv2.connectedComponents(mask)
        shapes = np.asarray(numbered, np.int32)
        touching = np.bincount(shapes.take(self._inside), minlength=count)[1:] > 0
        # A shape that lies wholly in unscored pixels is neither right nor wrong.
        judged = np.bincount(shapes[(mask & self.scored) > 0], minlength=count)[1:] > 0
        return {
            "targets": len(areas),
            "detected": int((2 * covered >= areas).sum()),
            "reported": int(judged.sum()),
            "false_objects": int((judged & ~touching).sum()),
        }


def _where(labels: Labels, label: int) -> Image:
    return np.asarray(labels == label).view(np.uint8) * np.uint8(255)


def _outline(mask: Image) -> Image:
    """The mask's pixels that have background beside them; the picture's border is no outline."""
    return cv2.subtract(mask, cv2.erode(mask, _CROSS))


@cache
def _disk(radius: int) -> Image:
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return np.asarray(x * x + y * y <= radius * radius, np.uint8)


@cache
def _ssim_loss() -> NDArray[np.float64]:
    """1 − SSIM, by the window's number of pixels set in one mask, in the other and in both."""
    pixels = _WINDOW**2
    x, y, xy = np.indices((pixels + 1,) * 3) / pixels
    unbiased = pixels / (pixels - 1)
    covariance, variances = unbiased * (xy - x * y), unbiased * (x - x * x + y - y * y)
    c1, c2 = 0.01**2, 0.03**2
    ssim = (2 * x * y + c1) * (2 * covariance + c2) / ((x * x + y * y + c1) * (variances + c2))
    return np.asarray(1 - ssim)
