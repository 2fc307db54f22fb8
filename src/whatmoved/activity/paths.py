"""Recording where an object went, and measuring it."""

import math
from array import array

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.records.activity import Track
from whatmoved.records.moment import Box
from whatmoved.settings.activity import ActivitySettings

MAX_SAMPLES = 4096

_JITTER = 0.25
"""A move shorter than this share of the box is not yet travel."""


class Ruler:
    """Measures in pixels, or in metres where the settings give a scale or ground points."""

    def __init__(self, settings: ActivitySettings) -> None:
        self.in_metres = bool(settings.metres_per_pixel or settings.ground)
        self.on_ground = settings.ground is not None
        scale = settings.metres_per_pixel or 1.0
        matrix: NDArray[np.float64] = np.diag([scale, scale, 1.0])
        if settings.ground:
            # Map coordinates are too large for float32, and only differences matter.
            points = np.array(settings.ground)
            seen, real = points[:, :2], points[:, 2:] - points[0, 2:]
            matrix[:] = cv2.getPerspectiveTransform(*np.array([seen, real], np.float32))
            matrix /= matrix[2] @ (*seen.mean(axis=0), 1)
        self._matrix: list[list[float]] = matrix.tolist()

    def between(self, a: tuple[float, float], b: tuple[float, float]) -> float:
        """The distance between two pixels; 0 if one is above the ground's horizon."""
        ends = []
        for x, y in (a, b):
            across, along, depth = (p * x + q * y + r for p, q, r in self._matrix)
            if depth <= 0:
                return 0.0
            ends.append((across / depth, along / depth))
        return math.dist(*ends)


class PathRecorder:
    """Gathers one object's boxes in bounded memory.

    Attributes:
        time: When it was last seen.
    """

    __slots__ = ("_box", "_distance", "_mark", "_ruler", "_samples", "_stride", "frames", "time")

    def __init__(self, ruler: Ruler, time: float, box: Box) -> None:
        self.time, self.frames = time, 1
        self._ruler, self._box, self._stride = ruler, box, 1
        self._samples = array("d", (time, *box))
        self._mark, self._distance = self._place(box), 0.0

    def add(self, time: float, box: Box) -> None:
        """Take the next sighting."""
        if self.frames % self._stride == 0:
            self._samples.extend((time, *box))
            if len(self._samples) == 5 * MAX_SAMPLES:
                self._samples = array("d", self._table()[::2].tobytes())
                self._stride *= 2
        self.time, self._box = time, box
        self.frames += 1
        place = self._place(box)
        if math.dist(place, self._mark) > _JITTER * max(box[2] - box[0], box[3] - box[1], 8):
            self._distance += self._ruler.between(self._mark, place)
            self._mark = place

    def finish(self, identity: int) -> Track:
        """The whole track."""
        if self._samples[-5] != self.time:
            self._samples.extend((self.time, *self._box))
        table, ruler = self._table(), self._ruler
        boxes = table[:, 1:].astype(np.int32)
        sides = np.sort(boxes[:, 2:] - boxes[:, :2], axis=0)
        width, height = sides[len(sides) // 2].tolist()
        x, y = self._place(boxes[len(boxes) // 2].tolist())
        scale = ruler.between((x - 0.5, y), (x + 0.5, y))
        distance = self._distance + ruler.between(self._mark, self._place(self._box))
        size = width * scale, height * scale
        return Track(
            identity, table[:, 0].copy(), boxes, size, distance, "m" if ruler.in_metres else "px"
        )

    def _place(self, box: Box) -> tuple[float, float]:
        """The box's centre, or its foot when measuring on the ground."""
        return (box[0] + box[2]) / 2, box[3] if self._ruler.on_ground else (box[1] + box[3]) / 2

    def _table(self) -> NDArray[np.float64]:
        return np.array(self._samples).reshape(-1, 5)
