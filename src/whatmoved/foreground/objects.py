"""From a mask to blobs, and from what the tracker makes of them to objects."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.kernels.tracking.blobs import (
    BLOB,
    LABEL,
    ROW,
    START,
    STOP,
    Table,
    find_runs,
    join_runs,
)
from whatmoved.records.moment import Box, MovingObject
from whatmoved.records.picture import Size

MAX_BLOBS = 4000


class BlobFinder:
    """Finds the connected regions of masks.

    Args:
        size: The source's width and height. Masks may be smaller.
        min_size: The shortest that a blob's longer side may be, in source pixels.
        most: In a mask with more blobs than this, the largest are kept.
    """

    def __init__(self, size: Size, min_size: float, *, most: int = MAX_BLOBS) -> None:
        self._most = most
        self._least = min_size / size[0], min_size / size[1]
        self._make_room(1024)

    def find(self, mask: NDArray[np.uint8], *, of_zeros: bool = False) -> tuple[Table, Any]:
        """The tables of runs and of blobs, which are valid until the next call."""
        height, width = mask.shape
        pixels = mask.ravel()
        while (count := find_runs(pixels, width, -of_zeros, self._runs)) > len(self._runs):
            self._make_room(2 * count)
        runs = self._runs[:count]
        least = self._least[0] * width - 1e-9, self._least[1] * height - 1e-9
        found = join_runs(runs, self._blobs, *least, 0.0) if count else 0
        if found > self._most:
            areas = np.sort(self._blobs["area"][:found])
            area = min(areas[-self._most - 1] + 1, areas[-1])
            found = min(join_runs(runs, self._blobs, *least, area), self._most)
        return runs, self._blobs[:found]

    def _make_room(self, runs: int) -> None:
        self._runs: Table = np.empty((runs, 4), np.int64)
        self._blobs = np.empty(runs, BLOB)


def make_objects(sightings: Any, runs: Table, scale: tuple[float, float]) -> list[MovingObject]:
    """Objects from the tracker's sightings. `scale` is source pixels to one of the mask's."""
    source = runs.copy(), scale
    objects: list[MovingObject] = []
    for identity, x1, y1, x2, y2, area, label, x, y in sightings.tolist():
        found = _new(_TracedOnDemand)
        found.id, found.area, found._label = identity, area, label
        found.box = found._box = x1, y1, x2, y2
        found.centroid = x, y
        found._source = source
        objects.append(found)
    return objects


class _TracedOnDemand(MovingObject):
    """Most outlines are never read, so one is traced when it is first asked for."""

    __slots__ = ("_box", "_label", "_source")
    _box: Box
    _label: int
    _source: tuple[Table, tuple[float, float]]

    def __getattr__(self, name: str) -> Any:
        if name != "contour":
            raise AttributeError(f"'MovingObject' object has no attribute {name!r}")
        self.contour = _trace(self._label, self._box, *self._source)
        return self.contour

    def __reduce__(self) -> tuple[Any, ...]:
        return MovingObject, (self.id, self.box, self.area, self.centroid, self.contour)


_TracedOnDemand.__qualname__ = MovingObject.__qualname__
_new = object.__new__


def _trace(label: int, box: Box, runs: Table, scale: tuple[float, float]) -> NDArray[np.int32]:
    """The outline of a blob's pixels within a box; their hull if they lie in pieces."""
    x1, y1 = int(box[0] / scale[0]), int(box[1] / scale[1])
    x2, y2 = -int(-box[2] // scale[0]), -int(-box[3] // scale[1])
    first, last = np.searchsorted(runs[:, ROW], (y1, y2))
    runs = runs[first:last][runs[first:last, LABEL] == label]
    steps = np.zeros((y2 - y1, x2 - x1 + 1), np.int8)
    for column, step in ((START, 1), (STOP, -1)):
        np.add.at(steps, (runs[:, ROW] - y1, runs[:, column].clip(x1, x2) - x1), step)
    pixels = steps.cumsum(axis=1, dtype=np.int8).view(np.uint8)
    pieces = cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(piece) + 1 for piece in pieces]
    outline = pieces[areas.index(max(areas))]
    if max(areas) < 0.9 * sum(areas):
        outline = cv2.convexHull(np.concatenate(pieces))
    centres = (outline.reshape(-1, 2) + np.array((x1 + 0.5, y1 + 0.5))) * scale
    return np.asarray(centres.clip(box[:2], (box[2] - 1, box[3] - 1)), np.int32)
