"""Arithmetic on boxes as arrays: x1, y1, x2, y2."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.records.moment import Box
from whatmoved.records.picture import Image, Size

Corners = NDArray[np.float64]


def area(box: Any) -> float:
    return float(max(box[2] - box[0], 0) * max(box[3] - box[1], 0))


def size_of(box: Any) -> float:
    return float(area(box) ** 0.5)


def aspect_of(box: Any) -> float:
    return float((box[2] - box[0]) / max(box[3] - box[1], 1))


def shared(a: Any, b: Any) -> float:
    return area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def overlap(a: Any, b: Any) -> float:
    """Intersection over union."""
    both = shared(a, b)
    return both and both / (area(a) + area(b) - both)


def inside(a: Any, b: Any) -> float:
    """The share of `a` that lies in `b`."""
    both = shared(a, b)
    return both and both / area(a)


def grown(box: Any, share: float) -> Corners:
    """With a margin of this share of its size."""
    return np.asarray(box + share * size_of(box) * np.array([-1.0, -1, 1, 1]))


def union(a: Any, b: Any) -> Corners:
    return np.append(np.minimum(a[:2], b[:2]), np.maximum(a[2:], b[2:]))


def shift(a: Corners, b: Corners) -> Corners:
    """How far both of each pair of opposite edges have moved, which a change of shape does not."""
    first, second = (b - a).reshape(2, 2)
    return np.asarray(np.minimum(first, second).clip(0) + np.maximum(first, second).clip(max=0))


def in_pixels(box: Any, size: Size) -> Box:
    """Rounded, and cut to the picture."""
    return tuple(np.clip(np.rint(box), 0, size * 2).astype(int).tolist())


def is_cut(box: Any, size: Size) -> bool:
    """Whether it reaches the picture's edge."""
    return bool(min(box[0], box[1], size[0] - box[2], size[1] - box[3]) <= 2)


def mask_within(mask: Image, size: Size, box: Any, others: Iterable[Any] = ()) -> Image:
    """The box's part of a mask of any scale, as 0 and 1, with 2 added where `others` lie."""
    scale = np.tile(np.divide(mask.shape[::-1], size), 2)
    x1, y1, x2, y2 = in_pixels(box * scale, mask.shape[::-1])
    part = (mask[y1:y2, x1:x2] > 0).astype(np.uint8)
    for other in others:
        left, top, right, bottom = in_pixels(other * scale - (x1, y1, x1, y1), part.shape[::-1])
        part[top:bottom, left:right] |= 2
    return part
