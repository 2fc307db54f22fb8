"""Frame differencing: where the picture stirs now, and where it keeps stirring."""

import math

import cv2
import numpy as np

from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.picture import Image, State
from whatmoved.saving import refill

_SQUARE = np.ones((3, 3), np.uint8)


class MotionMap:
    """Works on cells of a few pixels, a few times a second.

    Attributes:
        cell: The side of a cell, in the mask's pixels.
        stirs: 1 for the cells that changed at the last comparison.
        restlessness: The share of comparisons in which each cell stirred with no traveller there.
        age: Seconds that `restlessness` has been learned for.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.cell = min(max(round(2 * math.sqrt(math.prod(shape) / p.analysis_pixels)), 2), *shape)
        grid = shape[0] // self.cell, shape[1] // self.cell
        self.stirs, self._reference = np.zeros((2, *grid), np.uint8)
        self.restlessness = np.zeros(grid, np.float32)
        self.age, self._time = 0.0, math.nan

    def compare(self, luma: Image, time: float) -> float:
        """Update `stirs` if it is due, and return the seconds that it covers; otherwise 0."""
        step = time - self._time
        if step < p.stir_seconds - 1e-3:
            return 0.0
        rows, columns = self.stirs.shape
        luma = luma[: rows * self.cell, : columns * self.cell]
        cells = cv2.resize(luma, (columns, rows), interpolation=cv2.INTER_AREA)
        self._time = time
        if math.isnan(step):
            self._reference[:] = cells
            return 0.0
        change = cv2.absdiff(cells, self._reference)
        usual = cv2.mean(cv2.min(change[::4], p.stir_level))[0]  # Bounded, so objects count little.
        edges = cv2.morphologyEx(cells, cv2.MORPH_GRADIENT, _SQUARE)
        excess = cv2.addWeighted(change, 1, edges, -p.stir_edge, 0)
        cv2.threshold(excess, p.stir_level + p.stir_noise * usual, 1, cv2.THRESH_BINARY, self.stirs)
        # The reference lags, so that slow movement adds up to a stir.
        rate = min(step, 1.0)
        cv2.addWeighted(self._reference, 1 - rate, cells, rate, 0, self._reference)
        cv2.copyTo(cells, self.stirs, self._reference)
        return min(step, p.longest_step)

    def learn(self, step: float, travellers: Image) -> None:
        """Count the last stirs as restlessness, but for the boxes x1, y1, x2, y2 given."""
        self.age += step
        free = np.ones_like(self.stirs)
        for x1, y1, x2, y2 in (travellers / self.cell).astype(int).tolist():
            margin = max(x2 - x1, y2 - y1) // 4 + 2
            free[max(y1 - margin, 0) : y2 + margin, max(x1 - margin, 0) : x2 + margin] = 0
        rate = step / min(self.age, p.restless_seconds)
        # The tiny floor keeps calm cells from decaying into denormal numbers, which are slow.
        cv2.accumulateWeighted(self.stirs + np.float32(1e-9), self.restlessness, rate, free)

    def state(self) -> State:
        return self._arrays() | {"clock": np.array([self.age, self._time])}

    def restore(self, state: State) -> None:
        refill(self._arrays(), state)
        self.age, self._time = state["clock"].tolist()

    def _arrays(self) -> State:
        return {"reference": self._reference, "restlessness": self.restlessness}
