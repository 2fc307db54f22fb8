"""A quick and touchy test of whether a picture has changed, for skimming."""

from math import inf, log2

import cv2
import numpy as np

from whatmoved.records.picture import Image, Picture, Size
from whatmoved.settings.detection import DetectionSettings

LEVELS = (6.0, 3.0, 8.0, 8.0)
"""The change that counts on a clean picture at the default sensitivity, for each of `_cells`."""

NOISE_MULTIPLE = 6.0
MAX_NOISE = 3.0
REFERENCE_AGE = 5.0
"""Seconds for which one picture is compared against, so that slow movement adds up."""

CLOCK_MARGIN = 0.12
"""The share of the height, at the top and the bottom, in which a burned-in clock is sought."""


class ChangeMeter:
    """Compares the mean colour of cells, each no larger than the smallest object.

    Args:
        size: That of the pictures.
        scale: The size in whose pixels the settings are given.
    """

    def __init__(self, size: Size, settings: DetectionSettings, scale: Size) -> None:
        smallest = settings.smallest(scale) * size[0] / scale[0]
        cell = 2 ** int(min(log2(max(smallest, 2)), 4))
        self._grid = max(size[0] // cell, 1), max(size[1] // cell, 1)
        self._scale = 2 ** min(1 - 2 * settings.sensitivity, 0.5)
        self._noise = [1.0] * len(LEVELS)
        self._watched = np.full(self._grid[::-1], 255, np.uint8)
        for polygon in settings.ignore:
            corners = np.array(polygon) * self._grid / scale
            cv2.fillPoly(self._watched, [np.round(corners - 0.5).astype(np.int32)], (0,))
        if settings.ignore:
            self._watched = np.asarray(cv2.dilate(self._watched, np.ones((3, 3), np.uint8)))
        self._clock = ClockFinder(self._grid)
        self._reference: list[Image] = []
        self._reference_time = -inf

    def changed(self, picture: Picture, time: float) -> bool:
        """Whether this picture differs from the last few seconds' reference."""
        cells = self._cells(picture)
        is_first = not self._reference
        hits = None if is_first else self._hits(cells)
        if hits is not None or not 0 <= time - self._reference_time < REFERENCE_AGE:
            self._reference, self._reference_time = cells, time
        return self._clock.leaves_any(hits, time) or is_first

    def _hits(self, cells: list[Image]) -> Image | None:
        """The watched cells that have changed by more than noise, if there are any."""
        hits: Image | None = None
        for number, (plane, reference) in enumerate(zip(cells, self._reference, strict=True)):
            difference = cv2.absdiff(plane, reference)
            # Noise may rise only slowly, or a large faint object would pass for it.
            noise = min(cv2.mean(difference)[0], 1.3 * self._noise[number] + 0.7, MAX_NOISE)
            self._noise[number] = max(noise, 0.9 * self._noise[number])
            limit = self._scale * (LEVELS[number] + NOISE_MULTIPLE * noise)
            if difference.max() > limit:
                changed = cv2.threshold(difference, limit, 255, cv2.THRESH_BINARY)[1]
                hits = changed if hits is None else hits | changed
        if hits is not None:
            hits = hits & self._watched
        return hits if hits is not None and hits.any() else None

    def _cells(self, picture: Picture) -> list[Image]:
        """Brightness, the same smoothed to show large faint objects, and colour."""
        planes = picture.planes()
        if planes is not None:
            luma, *colour = (self._shrunk(plane) for plane in planes[:3])
        else:
            pixels = picture.array()
            if pixels.dtype != np.uint8:  # Deep data may fill only a narrow band.
                pixels = cv2.normalize(pixels, pixels.copy(), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
            small = self._shrunk(pixels)
            luma, *colour = cv2.split(
                cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb) if small.ndim == 3 else small
            )
        return [luma, cv2.blur(luma, (3, 3)), *colour]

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
        return hits is not None and bool((hits & self._outside).any())

    def _place(self) -> None:
        rows = len(self._rate)
        x, y, width, height = cv2.boundingRect((self._rate > 170).view(np.uint8))
        margin = CLOCK_MARGIN * rows
        self._outside[:] = 255
        if 0 < max(width, height) < margin * 0.75 and (y + height <= margin or y >= rows - margin):
            # These are the seconds; the minutes and hours stand to their left.
            top, left = max(y - 2, 0), max(x - 7 * height, 0)
            self._outside[top : y + height + 2, left : x + width + 2] = 0
