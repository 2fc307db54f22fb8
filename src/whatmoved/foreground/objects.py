"""From a mask to blobs, and from blobs to objects in source pixels."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.kernels.blobs import LABEL, ROW, START, STOP, Table, find_runs, join_runs
from whatmoved.records.moment import MovingObject
from whatmoved.records.picture import Size

MAX_BLOBS = 2000
"""In a frame with more blobs than this, the largest are kept."""


class Blob(NamedTuple):
    """Connected pixels of a mask, or several such pieces taken as one, in the mask's pixels.

    Attributes:
        moment_x: Twice the sum of its pixels' x; `moment_y` likewise.
        labels: Its pieces' labels in the table of runs.
    """

    x1: int
    y1: int
    x2: int
    y2: int
    area: int
    moment_x: int
    moment_y: int
    labels: tuple[int, ...]

    def joined(self, other: "Blob") -> "Blob":
        """Both as one."""
        return Blob(
            min(self.x1, other.x1),
            min(self.y1, other.y1),
            max(self.x2, other.x2),
            max(self.y2, other.y2),
            self.area + other.area,
            self.moment_x + other.moment_x,
            self.moment_y + other.moment_y,
            self.labels + other.labels,
        )


class ObjectFinder:
    """Finds a mask's blobs, and describes them in source pixels.

    Args:
        size: The source's width and height. Masks may be smaller.
        min_size: The shortest that a blob's longer side may be, in source pixels.
    """

    def __init__(self, size: Size, min_size: float) -> None:
        self._size, self._min_size = size, min_size
        self._scale = 1.0, 1.0
        self._make_room(1024)
        self._runs = self._run_space[:0]

    def blobs(self, mask: NDArray[np.uint8]) -> list[Blob]:
        """The blobs of non-zero pixels."""
        height, width = mask.shape
        pixels = mask.ravel()
        words = pixels[: len(pixels) & ~7].view(np.int64)
        while (count := find_runs(pixels, words, width, self._run_space)) > len(self._run_space):
            self._make_room(2 * count)
        if not count:
            return []
        across, down = self._scale = self._size[0] / width, self._size[1] / height
        least = self._min_size / across, self._min_size / down
        table = self._blob_space[: join_runs(self._run_space, count, *least, self._blob_space)]
        if len(table) > MAX_BLOBS:
            table = table[np.argsort(-table[:, 4], kind="stable")[:MAX_BLOBS]]
        self._runs = self._run_space[:count].copy()
        return [
            tuple.__new__(Blob, (x1, y1, x2, y2, area, x, y, (label,)))  # Twice as fast as Blob().
            for x1, y1, x2, y2, area, x, y, label in table.tolist()
        ]

    def describe(self, identity: int, blob: Blob) -> MovingObject:
        """The object that a blob of the last mask stands for."""
        across, down = self._scale
        x1, y1, x2, y2, area, x, y, _ = blob
        found = _TracedOnDemand.__new__(_TracedOnDemand)
        found.id = identity
        found.box = round(x1 * across), round(y1 * down), round(x2 * across), round(y2 * down)
        found.area = round(area * across * down)
        found.centroid = ((x / area + 1) * across - 1) / 2, ((y / area + 1) * down - 1) / 2
        found._source = self._runs, blob, self._scale
        return found

    def _make_room(self, runs: int) -> None:
        self._run_space: Table = np.empty((runs, 4), np.int64)
        self._blob_space: Table = np.empty((runs, 8), np.int64)


class _TracedOnDemand(MovingObject):
    """Most outlines are never read, so one is traced when it is first asked for."""

    __slots__ = ("_source",)
    _source: tuple[Table, Blob, tuple[float, float]]

    def __getattr__(self, name: str) -> Any:
        if name != "contour":
            raise AttributeError(f"'MovingObject' object has no attribute {name!r}")
        self.contour = _trace(*self._source)
        return self.contour

    def __reduce__(self) -> tuple[Any, ...]:
        return MovingObject, (self.id, self.box, self.area, self.centroid, self.contour)


_TracedOnDemand.__qualname__ = MovingObject.__qualname__


def _trace(runs: Table, blob: Blob, scale: tuple[float, float]) -> NDArray[np.int32]:
    """The outline of the blob's pixels within its box; their hull if they lie in pieces."""
    x1, y1, x2, y2 = blob[:4]
    first, last = np.searchsorted(runs[:, ROW], (y1, y2))
    runs = runs[first:last]
    runs = runs[(runs[:, LABEL, None] == blob.labels).any(axis=1)]
    steps = np.zeros((y2 - y1, x2 - x1 + 1), np.int8)
    for column, step in ((START, 1), (STOP, -1)):
        np.add.at(steps, (runs[:, ROW] - y1, runs[:, column].clip(x1, x2) - x1), step)
    pixels = steps.cumsum(axis=1, dtype=np.int8).view(np.uint8)
    pieces = cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(piece) + 1 for piece in pieces]
    outline = pieces[areas.index(max(areas))]
    if max(areas) < 0.9 * sum(areas):
        outline = cv2.convexHull(np.concatenate(pieces))
    centres = outline.reshape(-1, 2) + np.array((x1 + 0.5, y1 + 0.5))
    return (centres * scale).astype(np.int32)
