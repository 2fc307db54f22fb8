"""Counting reported boxes' agreement with labelled ones."""

from collections import Counter

import cv2
import numpy as np

from whatmoved.evaluation.pixels import Tally
from whatmoved.evaluation.tracking import Rows, overlaps
from whatmoved.records.picture import Image, Size


def boxes_in(mask: Image, smallest: float) -> Rows:
    """The boxes of a mask's shapes whose longer side is at least `smallest`, numbered in turn."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    rows = [
        (number, x, y, x + width, y + height)
        for number, (x, y, width, height) in enumerate(map(cv2.boundingRect, outlines))
        if max(width, height) >= smallest
    ]
    return np.array(rows, np.float64).reshape(-1, 5)


def tally_boxes(truth: Rows, found: Rows, size: Size) -> Tally:
    """A target is detected when reported boxes cover at least half of its part of the picture."""
    covered = np.zeros(size[::-1], np.uint8)
    for window in _windows(found):
        covered[window] = 1
    targets = [part for window in _windows(truth) if (part := covered[window]).size]
    return Counter(
        targets=len(targets),
        detected=sum(2 * cv2.countNonZero(part) >= part.size for part in targets),
        reported=len(found),
        false_objects=int((~(overlaps(found, truth) > 0).any(axis=1)).sum()),
    )


def _windows(rows: Rows) -> list[tuple[slice, slice]]:
    corners = np.rint(rows[:, 1:]).clip(min=0).astype(np.int64).tolist()
    return [(slice(y1, y2), slice(x1, x2)) for x1, y1, x2, y2 in corners]
