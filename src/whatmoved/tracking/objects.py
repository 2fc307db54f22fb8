"""The tracker's rows as `MovingObject`s, whose outlines are traced on demand."""

from dataclasses import fields
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.records.moment import DOUBTS, Box, MovingObject
from whatmoved.regions.components import (
    LABEL,
    ROW,
    START,
    STOP,
    Table,
)


def make_objects(sightings: Any, runs: Table, scale: tuple[float, float]) -> list[MovingObject]:
    """Objects from the tracker's sightings. `scale` is source pixels to one of the mask's."""
    source = runs.copy(), scale
    objects: list[MovingObject] = []
    for identity, x1, y1, x2, y2, area, label, doubt, moving, x, y in sightings.tolist():
        found = _new(_TracedOnDemand)
        found.id, found.area, found._label = identity, area, label
        found.box = found._box = x1, y1, x2, y2
        found.centroid, found.doubt, found.moving = (x, y), DOUBTS[doubt], moving
        found._source, found.label = source, None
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
        return MovingObject, tuple(getattr(self, field.name) for field in fields(MovingObject))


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
