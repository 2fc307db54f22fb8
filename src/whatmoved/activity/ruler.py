"""Sizes, distances and speeds, in pixels or in metres."""

from typing import Any, Literal

import numpy as np

from whatmoved.activity.sightings import INTERPOLATED, Rows
from whatmoved.records.picture import Size
from whatmoved.settings.activity import ActivitySettings

SPEED_SECONDS = 0.75
"""A crossing's speed is measured from this long before it until this long after."""

_SAMPLES = 9
_OTHERS = np.array([np.delete(np.arange(_SAMPLES), each) for each in range(_SAMPLES)])
_LEAST_FILL = 0.8

_HALO = 1 / 400
"""Of the picture's longer side: about one analysed pixel, by which a mask overshoots its object.
On slanted ground that would put a vehicle nearer, and so slower, than it is."""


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

        It is Siegel's repeated median of the velocities between sightings on either side, so a
        box that jumps, as when a shadow joins it, has no say. `firsts` and `lasts` bound each
        row's track.
        """
        times = sightings["time"]
        reach = np.rint(SPEED_SECONDS / np.maximum(times[rows] - times[rows - 1], 1e-3))
        if self._on_ground:
            firsts, lasts = self._with_feet_in_view(sightings, rows, firsts, lasts)
        # Where the track is short on one side, the window narrows, and then moves to the other.
        reach = np.clip(np.minimum(rows - firsts, lasts - rows + 1), reach * 2 // 3, reach).clip(1)
        low = np.maximum(np.minimum(rows - reach, lasts + 1 - 2 * reach), firsts)
        high = np.minimum(low + 2 * reach - 1, lasts)
        chosen = np.rint(np.linspace(low, high, _SAMPLES, axis=1)).astype(int)
        chosen, is_doubtful = _best_sightings(sightings, chosen, lasts)
        places = np.array(self.project(*self._steady_places(sightings["box"][chosen])))
        places[:, is_doubtful] = np.nan
        # Near zero, float32 is precise enough, and twice as fast.
        places = (places - self._origin[:, None, None]).astype(np.float32)
        times = (times[chosen] - times[chosen[:, :1]]).astype(np.float32)
        with np.errstate(invalid="ignore", divide="ignore"):
            velocities = (places[..., _OTHERS] - places[..., None]) / (
                times[:, _OTHERS] - times[..., None]
            )
        return np.asarray(np.hypot(*_median(_median(velocities))), float)

    def _with_feet_in_view(
        self, sightings: Rows, rows: Rows, firsts: Rows, lasts: Rows
    ) -> tuple[Rows, Rows]:
        """Narrower bounds: the run of sightings nearest to each row that end above the picture's
        lower edge. A lorry's centre crosses a line long after its wheels have left the picture."""
        is_seen = sightings["box"][:, 3] < self._size[1]
        edges = np.flatnonzero(np.diff(is_seen, prepend=False, append=False))
        runs = edges.reshape(-1, 2)[edges[1::2] - edges[::2] > 2]
        if not len(runs):
            return firsts, lasts
        after = np.searchsorted(runs[:, 0], rows, "right")
        near = runs[np.clip([after - 1, after], 0, len(runs) - 1)]
        lows, highs = np.maximum(near[..., 0], firsts), np.minimum(near[..., 1] - 1, lasts)
        gaps = np.where(lows < highs, np.maximum(lows - rows, rows - highs), np.inf)
        nearest, is_found = (gaps.argmin(axis=0), np.arange(len(rows))), gaps.min(axis=0) < np.inf
        return np.where(is_found, lows[nearest], firsts), np.where(is_found, highs[nearest], lasts)

    def _steady_places(self, boxes: Rows) -> list[Rows]:
        """x and y for rows of boxes. An edge that the picture cuts off in a row has no say."""
        places = []
        for axis, limit in enumerate(self._size):
            low, high = boxes[..., axis].astype(float), boxes[..., axis + 2].astype(float)
            has_low, has_high = (low > 0).all(axis=1), (high < limit).all(axis=1)
            if axis and self._on_ground:
                places.append(np.where(high < limit, high - _HALO * max(self._size), np.nan))
            else:
                share = np.reshape(1.0 + has_high - has_low, (-1, 1)) / 2
                places.append(low + (high - low) * share)
        return places

    def _between(self, x1: Rows, y1: Rows, x2: Rows, y2: Rows) -> Rows:
        (a, b), (c, d) = self.project(x1, y1), self.project(x2, y2)
        return np.asarray(np.hypot(c - a, d - b))

    def _places(self, boxes: Rows) -> tuple[Any, Any]:
        """The boxes' centres, or their feet when measuring on the ground."""
        x1, y1, x2, y2 = np.moveaxis(np.asarray(boxes, float), -1, 0)
        return (x1 + x2) / 2, y2 if self._on_ground else (y1 + y2) / 2


def _best_sightings(sightings: Rows, chosen: Rows, lasts: Rows) -> tuple[Rows, Rows]:
    """Analysed frames in place of the chosen ones, and which of those to leave out.

    A choice stays as it is if fewer than two frames would remain.
    """
    flags, analysed, ends = sightings["flags"], chosen.copy(), lasts[:, None]
    while (is_guess := (flags[analysed] & INTERPOLATED > 0) & (analysed < ends)).any():
        analysed += is_guess
    is_swollen = _is_swollen(sightings["box"][analysed], sightings["area"][analysed])
    first = analysed.min(axis=1, where=~is_swollen, initial=len(flags), keepdims=True)
    is_enough = ((analysed > first) & ~is_swollen).any(axis=1, keepdims=True)
    return np.where(is_enough, analysed, chosen), is_swollen & is_enough


def _is_swollen(boxes: Rows, areas: Rows) -> Rows:
    """Which boxes in each row are much emptier than the fuller ones, as when a speck has joined."""
    fills = areas / np.prod(boxes[..., 2:] - boxes[..., :2], axis=-1, dtype=float).clip(1)
    return np.asarray(fills < _LEAST_FILL * np.sort(fills)[:, [-_SAMPLES // 3]])


def _median(values: Rows) -> Rows:
    """Along the last axis, without NaN. It sorts in place, and is much faster than NumPy's."""
    values.sort()  # NaN comes last.
    if not np.isnan(values[..., -1]).any():
        count = values.shape[-1]
        return np.asarray((values[..., (count - 1) // 2] + values[..., count // 2]) / 2)
    known = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    low, high = (np.take_along_axis(values, at // 2, -1)[..., 0] for at in (known - 1, known))
    return np.asarray((low + high) / 2)


def _homography(seen: Rows, real: Rows) -> Rows:
    """The direct linear transform through four pairs of points, positive among them."""
    x, y = seen.T
    known, zeros = np.column_stack([x, y, np.ones(4)]), np.zeros((4, 3))
    equations = np.block(
        [[known, zeros, -real[:, :1] * known], [zeros, known, -real[:, 1:] * known]]
    )
    matrix = np.linalg.svd(equations)[2][-1].reshape(3, 3)
    return np.asarray(matrix / (matrix[2] @ known.mean(axis=0)))
