"""An object's appearance: a GRID × GRID template of its box, with each spot's foreground share
and then its colour."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.geometry import Bounds
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined
from whatmoved.simd.memory import Bytes

GRID = 10

Template = NDArray[np.float32]


@inlined
def learn_template(
    template: Template, mask: Bytes, planes: Bytes, box: Bounds, rate: float
) -> None:
    """Move the template towards what the box holds. The box must be inside the mask."""
    x1, y1, x2, y2 = box
    for row in range(GRID):
        y = int(y1 + (y2 - y1) * (row + 0.5) / GRID)
        for column in range(GRID):
            x = int(x1 + (x2 - x1) * (column + 0.5) / GRID)
            solid = template[row, column, 0] * (1 - rate)
            if mask[y, x]:
                solid += rate
                share = rate / solid
                for plane in range(len(planes)):
                    kept = template[row, column, plane + 1] * (1 - share)
                    template[row, column, plane + 1] = kept + planes[plane, y, x] * share
            template[row, column, 0] = solid if solid > 1e-6 else 0.0


@inlined
def likeness(template: Template, mask: Bytes, planes: Bytes, box: Bounds, p: Parameters) -> float:
    """How well the template fits the box, from 0 to 1: half for its shape and half for colour."""
    across, down = (box[2] - box[0]) / GRID, (box[3] - box[1]) / GRID
    per_level = 1 / (p.unlike_colour * len(planes))
    total, weight = 0.0, 1e-6
    for row in range(GRID):
        y = box[1] + down * (row + 0.5)
        for column in range(GRID):
            x, solid = box[0] + across * (column + 0.5), template[row, column, 0]
            if (x < 0) | (y < 0) | (x >= mask.shape[1]) | (y >= mask.shape[0]):
                continue
            line, at, apart = np.uint32(y), np.uint32(x), 0.0
            weight += solid
            if mask[line, at]:
                for plane in range(len(planes)):
                    apart += abs(planes[plane, line, at] - template[row, column, plane + 1])
                total += solid * (1 + max(1 - apart * per_level, 0.0)) / 2
    return total / weight
