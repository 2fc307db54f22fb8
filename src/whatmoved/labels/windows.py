"""Choosing and cutting the parts of a picture that the model is shown."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import Any, NamedTuple

import cv2
import numpy as np

from whatmoved.labels.boxes import Corners, area, grown, in_pixels, shared, size_of, union
from whatmoved.labels.parameters import LABELS as p
from whatmoved.records.moment import Box
from whatmoved.records.picture import Image, Size

_LEAST_SIDE = 64
"""Networks shrink a picture 32 times."""


class Window(NamedTuple):
    """A part of a picture, scaled and in BGR, and where it lies."""

    image: Image
    box: Box

    def to_source(self, box: Corners) -> Corners:
        (x1, y1, x2, y2), (rows, columns) = self.box, self.image.shape[:2]
        scale = np.tile(((x2 - x1) / columns, (y2 - y1) / rows), 2)
        return np.asarray(box.clip(0, (columns, rows) * 2) * scale + (x1, y1, x1, y1))

    def holds(self, box: Any, size: Size) -> bool:
        """Whether the box is clear of those of the window's edges that are not the picture's."""
        gaps = np.subtract(box, self.box) * (1, 1, -1, -1)
        return bool(((gaps > size_of(box) / 25) | np.equal(self.box, (0, 0, *size))).all())


def windows_around(image: Image, boxes: Sequence[Corners], aspect: float = 1) -> list[Window]:
    """Windows that hold these boxes, with neighbours in one. `aspect` is that of a pixel."""
    size = image.shape[1], image.shape[0]
    largest = p.largest_share * math.sqrt(size[0] * size[1])
    groups: list[tuple[Corners, list[float]]] = []
    for box in boxes:
        own = min(size_of(box), largest)
        place, sizes = grown(box, p.margin * own / size_of(box)), [own]
        while near := [number for number, each in enumerate(groups) if shared(each[0], place)]:
            other = groups.pop(near[0])
            place, sizes = union(place, other[0]), sizes + other[1]
        groups.append((place, sizes))
    windows = []
    for place, sizes in groups:
        typical = median_low(sizes)
        place = _widened(np.clip(place, 0, size * 2), p.least_side / _zoom(typical), size)
        windows.append(cut(image, in_pixels(place, size), typical, aspect))
    return windows


def _widened(box: Corners, side: float, size: Size) -> Corners:
    """With sides of at least this length, shifted into the picture."""
    sides = np.minimum(np.maximum(box[2:] - box[:2], side), size)
    corner = np.clip((box[:2] + box[2:] - sides) / 2, 0, size - sides)
    return np.append(corner, corner + sides)


def _zoom(object_size: float) -> float:
    return min(p.shown_size / object_size, p.most_zoom)


def cut(image: Image, box: Box, object_size: float, aspect: float = 1) -> Window:
    """A window, scaled so that objects of this size suit the model."""
    x1, y1, x2, y2 = box
    zoom = min(_zoom(object_size), math.sqrt(p.most_pixels / area(box)))
    sides = (x2 - x1) * zoom * aspect**0.5, (y2 - y1) * zoom / aspect**0.5
    width, height = (max(round(side), _LEAST_SIDE) for side in sides)
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return Window(cv2.resize(image[y1:y2, x1:x2], (width, height), interpolation=method), box)
