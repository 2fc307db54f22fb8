"""What an object looks like, and finding that look among others.

A look is a GRID × GRID × 4 sketch of a box: how often each spot is foreground, then its colour.
"""

import numpy as np
from numpy.typing import NDArray

from whatmoved.geometry import Bounds
from whatmoved.simd.compiler import inlined

GRID = 10

Look = NDArray[np.float32]
Pixels = NDArray[np.uint8]
Rivals = NDArray[np.float64]
"""N × 4: the boxes of other objects nearby."""

_UNLIKE = 40.0
"""The mean difference in levels at which two colours have nothing in common."""


@inlined
def learn_look(look: Look, mask: Pixels, planes: Pixels, box: Bounds, rate: float) -> None:
    """Move the look towards what the box holds. The box must be inside the mask."""
    x1, y1, x2, y2 = box
    for row in range(GRID):
        y = int(y1 + (y2 - y1) * (row + 0.5) / GRID)
        for column in range(GRID):
            x = int(x1 + (x2 - x1) * (column + 0.5) / GRID)
            solid = look[row, column, 0] * (1 - rate)
            if mask[y, x]:
                solid += rate
                share = rate / solid
                for plane in range(len(planes)):
                    kept = look[row, column, plane + 1] * (1 - share)
                    look[row, column, plane + 1] = kept + planes[plane, y, x] * share
            look[row, column, 0] = solid if solid > 1e-6 else 0.0


@inlined
def match_look(look: Look, mask: Pixels, planes: Pixels, box: Bounds, rivals: Rivals) -> float:
    """How well the look explains what the box holds: 1 at best, and below 0 on bare background.

    Foreground inside a rival's box is worth less, since it has another explanation, and its
    colour counts for less, since the rival may be in front.
    """
    x1, y1 = box[0], box[1]
    across, down = (box[2] - x1) / GRID, (box[3] - y1) / GRID
    per_level = 1 / (_UNLIKE * len(planes))
    total, weight = 0.0, 1e-6
    for row in range(GRID):
        y = y1 + down * (row + 0.5)
        contested = 0  # One bit a column.
        for rival in range(len(rivals)):
            if rivals[rival, 1] < y and y < rivals[rival, 3]:
                first = int(max((rivals[rival, 0] - x1) / across + 0.5, 0.0))
                last = int(min((rivals[rival, 2] - x1) / across + 0.5, float(GRID)))
                contested |= (1 << last) - (1 << first) if first < last else 0
        for column in range(GRID):
            x, solid = x1 + across * (column + 0.5), look[row, column, 0]
            weight += solid
            if (x < 0) | (y < 0) | (x >= mask.shape[1]) | (y >= mask.shape[0]):
                total += 0.4 * solid
                continue
            line, at, apart = np.uint32(y), np.uint32(x), 0.0
            for plane in range(len(planes)):
                apart += abs(planes[plane, line, at] - look[row, column, plane + 1])
            alike = max(1 - apart * per_level, 0.0)
            worth = 0.3 + 0.35 * alike if contested >> column & 1 else 0.4 + 0.6 * alike
            total += solid * (worth if mask[line, at] else -0.1)
    return total / weight


@inlined
def locate_look(
    look: Look, mask: Pixels, planes: Pixels, box: Bounds, rivals: Rivals, reach: float
) -> tuple[float, float]:
    """The shift of the box, up to about `reach`, that fits best. A longer one must fit better."""
    best, best_x, best_y = -9.0, 0.0, 0.0
    step = 0.6 * reach
    while True:
        from_x, from_y, first_round = best_x, best_y, best == -9.0
        for spot in range(9):
            if spot == 4 and not first_round:
                continue
            dx, dy = from_x + (spot % 3 - 1) * step, from_y + (spot // 3 - 1) * step
            moved = box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy
            fit = match_look(look, mask, planes, moved, rivals)
            fit -= 0.2 * (dx * dx + dy * dy) / (reach * reach)
            if fit > best:
                best, best_x, best_y = fit, dx, dy
        step /= 2
        if step < max(0.6, reach / 8):
            return best_x, best_y
