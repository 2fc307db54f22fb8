"""Recording where an object went, and summing that up as a `Track`."""

import math
from array import array
from collections.abc import Callable

import numpy as np

from whatmoved.activity.ruler import Ruler
from whatmoved.activity.sightings import EARLY, FIELDS, INTERPOLATED, MOVING, Rows, as_sightings
from whatmoved.records.activity import Track
from whatmoved.records.moment import Box, MovingObject

MAX_SAMPLES = 4096

_JITTER = 0.25
"""A move shorter than this share of the box is not yet travel."""


def waypoints(piece: Rows) -> Rows:
    """The boxes between which distance is measured: the first, the last, and one a real step."""
    boxes = piece["box"].astype(float)
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2).tolist()
    least = (_JITTER * np.maximum((boxes[:, 2:] - boxes[:, :2]).max(axis=1), 8)).tolist()
    chosen, mark = [0], centres[0]
    for row, centre in enumerate(centres):
        if math.dist(centre, mark) > least[row]:
            chosen.append(row)
            mark = centre
    return np.asarray(piece["box"][[*chosen, -1]])


class Samples:
    """A track's times and boxes, thinned evenly so that they take bounded memory."""

    def __init__(self, *, thin: bool = True) -> None:
        self._kept: Rows | None = None
        self._thin, self._count, self._stride = thin, 0, 1

    def add(self, piece: Rows) -> None:
        new = piece if self._kept is None else piece[1:]
        chosen = new[-self._count % self._stride :: self._stride]
        kept = chosen if self._kept is None else np.concatenate([self._kept, chosen])
        while self._thin and len(kept) >= MAX_SAMPLES:
            kept, self._stride = kept[::2], 2 * self._stride
        self._kept, self._last, self._count = kept, piece[-1:], self._count + len(new)

    def finish(self) -> tuple[Rows, Rows]:
        """The times and the boxes."""
        assert self._kept is not None
        kept = self._kept
        if (self._count - 1) % self._stride:
            kept = np.concatenate([kept, self._last])
        return kept["time"].copy(), kept["box"].astype(np.int32)


def typical(boxes: Rows) -> tuple[int, int, Box]:
    """The median width and height, and the box halfway along, where that size is measured."""
    width, height = np.sort(boxes[:, 2:] - boxes[:, :2], axis=0)[len(boxes) // 2].tolist()
    return width, height, tuple(boxes[len(boxes) // 2].tolist())


class PathRecorder:
    """Gathers one object's sightings, and hands them on piece by piece.

    Attributes:
        time: When it was last seen.
        label: What it was then taken for.
    """

    def __init__(self, track: int, ruler: Ruler, on_piece: Callable[[int, Rows, Rows], object]):
        self.time = -math.inf
        self.label: str | None = None
        self._track, self._ruler, self._on_piece = track, ruler, on_piece
        self._numbers, self._samples, self._distance = array("d"), Samples(), 0.0

    def add(
        self, time: float, frame: int, step: float, found: MovingObject, interpolated: bool = False
    ) -> None:
        """Take the next sighting."""
        if len(self._numbers) >= FIELDS * MAX_SAMPLES:
            self._hand_on()
        flags = MOVING * found.moving + EARLY * bool(found.doubt) + INTERPOLATED * interpolated
        self._numbers.extend((time, frame, step, *found.box, *found.centroid, found.area, flags))
        self.time, self.label = time, found.label

    def speed_at(self, time: float) -> float | None:
        """The speed around a recent time, from what has been seen so far."""
        rows = as_sightings(np.array(self._numbers))
        last = np.array([len(rows) - 1])
        row = np.clip(np.searchsorted(rows["time"], [time]), 1, last)
        speed = float(self._ruler.speeds(rows, row, 0 * last, last)[0])
        return speed if math.isfinite(speed) else None

    def finish(self) -> Track:
        """The whole track."""
        self._hand_on()
        times, boxes = self._samples.finish()
        width, height, middle = typical(boxes)
        scale = float(self._ruler.scales(np.array(middle)))
        size = width * scale, height * scale
        unit = self._ruler.unit
        return Track(self._track, times, boxes, size, self._distance, unit, label=self.label)

    def _hand_on(self) -> None:
        piece = as_sightings(np.array(self._numbers))
        del self._numbers[:-FIELDS]
        marks = waypoints(piece)
        self._samples.add(piece)
        self._distance += float(self._ruler.steps(marks).sum())
        self._on_piece(self._track, piece, marks)
