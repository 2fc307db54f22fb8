"""A quick and touchy test of whether a picture has changed, for skimming."""

from collections.abc import Sequence
from math import inf, log2

import cv2
import numpy as np

from whatmoved.records.picture import Image, Picture, Size

Polygon = Sequence[tuple[float, float]]

LEVELS = 5.0
"""The change in a cell's mean that counts at the default sensitivity, on a clean picture."""

NOISE_MULTIPLE = 8.0
REFERENCE_AGE = 5.0
"""Seconds for which one picture is compared against, so that slow movement adds up."""

CLOCK_MARGIN = 0.12
"""The share of the height, at the top and the bottom, in which a burned-in clock is sought."""


class ChangeMeter:
    """Compares the mean colour of cells, each no larger than the smallest object."""

    def __init__(
        self,
        size: Size,
        *,
        min_size: float | None = None,
        sensitivity: float = 0.5,
        ignore: Sequence[Polygon] = (),
    ) -> None:
        smallest = min(size) / 108 if min_size is None else min_size
        cell = 2 ** int(min(max(log2(max(smallest, 1)), 2), 4))
        self._grid = max(size[0] // cell, 1), max(size[1] // cell, 1)
        self._levels = LEVELS * 2 ** min(1 - 2 * sensitivity, 0.5)
        self._watched = np.full(self._grid[::-1], 255, np.uint8)
        for polygon in ignore:
            corners = np.array(polygon) * self._grid / size
            cv2.fillPoly(self._watched, [np.round(corners - 0.5).astype(np.int32)], (0,))
        if ignore:
            self._watched = np.asarray(cv2.dilate(self._watched, np.ones((3, 3), np.uint8)))
        self._clock = ClockFinder(self._grid)
        self._reference: list[Image] = []
        self._reference_time = -inf

    def changed(self, picture: Picture, time: float) -> bool:
        """Whether this picture differs from the last few seconds' reference."""
        cells = self._cells(picture)
        changed = stirred = not self._reference
        if self._reference:
            difference = cv2.absdiff(cells[0], self._reference[0])
            noise = cv2.mean(difference)[0]
            for plane, reference in zip(cells[1:], self._reference[1:], strict=True):
                difference = cv2.max(difference, cv2.absdiff(plane, reference))
            limit = min(max(self._levels, NOISE_MULTIPLE * noise), 2.5 * self._levels)
            hits = cv2.threshold(difference, limit, 255, cv2.THRESH_BINARY)[1] & self._watched
            stirred = cv2.countNonZero(hits) > 0
            changed = self._clock.leaves_any(hits if stirred else None, time)
        if stirred or not 0 <= time - self._reference_time < REFERENCE_AGE:
            self._reference, self._reference_time = cells, time
        return changed

    def _cells(self, picture: Picture) -> list[Image]:
        planes = picture.planes()
        if planes is not None:
            return [self._shrunk(plane) for plane in planes[:3]]
        pixels = picture.array()
        if pixels.dtype != np.uint8:  # Deep data may fill only a narrow band.
            pixels = cv2.normalize(pixels, pixels.copy(), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        return list(cv2.split(self._shrunk(pixels)))

    def _shrunk(self, plane: Image) -> Image:
        while plane.shape[1] >= 2 * self._grid[0] and plane.shape[0] >= 2 * self._grid[1]:
            height, width = plane.shape[0] // 2, plane.shape[1] // 2
            even = plane[: 2 * height, : 2 * width]  # Exact halving is OpenCV's fast path.
            plane = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        return cv2.resize(plane, self._grid, interpolation=cv2.INTER_AREA)


class ClockFinder:
    """Learns a burned-in clock: a small patch at the top or bottom that changes every second."""

    def __init__(self, grid: Size) -> None:
        self._rate = np.zeros(grid[::-1], np.float32)
        self._recent = np.zeros(grid[::-1], np.uint8)
        self._outside = np.full(grid[::-1], 255, np.uint8)
        self._counted = -inf

    def leaves_any(self, hits: Image | None, time: float) -> bool:
        """Whether some changed cells lie outside the clock."""
        if hits is not None:
            self._recent |= hits
        if abs(time - self._counted) >= 2:
            self._counted = time
            cv2.accumulateWeighted(self._recent, self._rate, 0.1)
            self._recent[:] = 0
            self._place()
        return hits is not None and cv2.countNonZero(hits & self._outside) > 0

    def _place(self) -> None:
        rows = len(self._rate)
        x, y, width, height = cv2.boundingRect((self._rate > 200).view(np.uint8))
        margin = CLOCK_MARGIN * rows
        self._outside[:] = 255
        if 0 < max(width, height) < margin * 0.75 and (y + height <= margin or y >= rows - margin):
            # These are the seconds; the minutes and hours stand to their left.
            self._outside[
                max(y - 1, 0) : y + height + 1, max(x - 7 * height, 0) : x + width + 1
            ] = 0
