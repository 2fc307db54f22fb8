"""Carrying boxes from one frame to the next by their texture: median flow (Kalal et al., 2010)."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from whatmoved.labels.boxes import Corners
from whatmoved.records.picture import Image

_SPOTS = np.stack(np.meshgrid(np.linspace(0.3, 0.7, 4), np.linspace(0.1, 0.6, 5)), -1).reshape(
    -1, 2
)
"""Where a box is sampled: clear of the background at its sides, and of legs."""
_LUCAS_KANADE: dict[str, Any] = {"winSize": (13, 13), "maxLevel": 3}
_MOST_ERROR = 1.5
"""Pixels by which a spot may miss its start when it is followed back."""


def carried(before: Image, after: Image, boxes: Sequence[Corners]) -> list[Corners | None]:
    """Each box in the second of two grey pictures, or None if its texture was lost."""
    corners = np.array(boxes).reshape(-1, 1, 4)
    spots = corners[..., :2] + _SPOTS * (corners[..., 2:] - corners[..., :2])
    start = spots.reshape(-1, 1, 2).astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(before, after, start, start.copy(), **_LUCAS_KANADE)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(after, before, end, end.copy(), **_LUCAS_KANADE)
    is_good = (found * returned > 0) & (np.linalg.norm(back - start, axis=2) < _MOST_ERROR)
    moves, goods = (end - start).reshape(spots.shape), is_good.reshape(spots.shape[:2])
    return [
        box + np.tile(np.median(move[good], axis=0), 2) if good.sum() >= len(_SPOTS) / 4 else None
        for box, move, good in zip(boxes, moves, goods, strict=True)
    ]
