"""Sizes, distances and speeds, in pixels or in metres."""

from typing import Any, Literal

import numpy as np

from whatmoved.activity.sightings import Rows
from whatmoved.records.picture import Size
from whatmoved.settings.activity import ActivitySettings

SPEED_SECONDS = 0.5
"""A crossing's speed is measured from this long before it until this long after."""

_PAIRS = 9


class Ruler:
    """Measures in pixels, or in metres where the settings give a scale or ground points."""

    def __init__(self, settings: ActivitySettings, size: Size) -> None:
        self.unit: Literal["px", "m"] = "m" if settings.is_calibrated else "px"
        self._size, self._on_ground = size, settings.ground is not None
        scale = settings.metres_per_pixel or 1.0
        self._matrix: Rows = np.diag([scale, scale, 1.0])
        self._origin: Rows = np.zeros(2)
        if settings.ground:
            points = np.array(settings.ground)
            self._origin = points[0, 2:]  # Map coordinates are large.
            self._matrix = _homography(points[:, :2], points[:, 2:] - self._origin)

    def project(self, x: Rows, y: Rows) -> tuple[Rows, Rows]:
        """Pixels as places in `unit`; NaN above the ground's horizon."""
        across, along, depth = (p * x + q * y + r for p, q, r in self._matrix)
        depth = np.where(depth > 0, depth, np.nan)
        return across / depth + self._origin[0], along / depth + self._origin[1]

    def steps(self, boxes: Rows) -> Rows:
        """The distances between N boxes in a row: N - 1 of them."""
        x, y = self.project(*self._places(boxes))
        return np.asarray(np.nan_to_num(np.hypot(np.diff(x), np.diff(y))))

    def scales(self, boxes: Rows) -> Rows:
        """The width of a pixel at each box."""
        x, y = self._places(boxes)
        return np.asarray(np.nan_to_num(self._between(x - 0.5, y, x + 0.5, y)))

    def speeds(self, sightings: Rows, rows: Rows, firsts: Rows, lasts: Rows) -> Rows:
        """The speed between each of these rows and the one before, or NaN if it is unknown.

        It is the median over pairs of sightings on either side, so that a box that jumps, as when
        a shadow joins it, has no say. `firsts` and `lasts` bound each row's track.
        """
        times, low, high = sightings["time"], firsts[:, None], lasts[:, None]
        step = np.maximum(times[rows] - times[rows - 1], 1e-3)
        reach = np.maximum(np.rint(SPEED_SECONDS / step), 1)[:, None]
        # Where the track is short on one side, the pairs still centre on the line.
        room = np.minimum(rows - firsts, lasts - rows + 1)[:, None]
        reach = np.minimum(reach, np.maximum(room, 3))
        starts = rows[:, None] - reach + np.rint(np.linspace(0, 1, _PAIRS) * (reach - 1))
        a, b = (np.clip(each, low, high).astype(int) for each in (starts, starts + reach))
        with np.errstate(invalid="ignore", divide="ignore"):
            speeds = self._moved(sightings["box"][a], sightings["box"][b]) / (times[b] - times[a])
        speeds.sort(axis=1)  # NaN comes last.
        known, each = np.isfinite(speeds).sum(axis=1), np.arange(len(rows))
        return np.asarray((speeds[each, (known - 1) // 2] + speeds[each, known // 2]) / 2)

    def _moved(self, before: Rows, after: Rows) -> Rows:
        """How far objects went between two boxes. An edge that the picture cuts off has no say."""
        before, after = before.astype(float), after.astype(float)
        (x, y), shifts = self._places(before), []
        for axis, limit in enumerate(self._size):
            low, high = (after[..., side] - before[..., side] for side in (axis, axis + 2))
            has_low = np.minimum(before[..., axis], after[..., axis]) > 0
            has_high = np.maximum(before[..., axis + 2], after[..., axis + 2]) < limit
            if axis and self._on_ground:
                shifts.append(np.where(has_high, high, np.nan))
            else:
                shifts.append((low * has_low + high * has_high) / (1 + (has_low & has_high)))
        return self._between(x, y, x + shifts[0], y + shifts[1])

    def _between(self, x1: Rows, y1: Rows, x2: Rows, y2: Rows) -> Rows:
        (a, b), (c, d) = self.project(x1, y1), self.project(x2, y2)
        return np.asarray(np.hypot(c - a, d - b))

    def _places(self, boxes: Rows) -> tuple[Any, Any]:
        """The boxes' centres, or their feet when measuring on the ground."""
        x1, y1, x2, y2 = np.moveaxis(np.asarray(boxes, float), -1, 0)
        return (x1 + x2) / 2, y2 if self._on_ground else (y1 + y2) / 2


def _homography(seen: Rows, real: Rows) -> Rows:
    """The direct linear transform through four pairs of points, positive among them."""
    x, y = seen.T
    known, zeros = np.column_stack([x, y, np.ones(4)]), np.zeros((4, 3))
    equations = np.block(
        [[known, zeros, -real[:, :1] * known], [zeros, known, -real[:, 1:] * known]]
    )
    matrix = np.linalg.svd(equations)[2][-1].reshape(3, 3)
    return np.asarray(matrix / (matrix[2] @ known.mean(axis=0)))
