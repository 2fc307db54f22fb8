"""Finding how far a shaking camera has strayed from the model."""

import math

import numpy as np

from whatmoved.background.auto.model import BackgroundModel, Offset
from whatmoved.background.auto.stabilisation_kernel import TILES, mismatch
from whatmoved.parameters import DEFAULTS as p
from whatmoved.simd.memory import Bytes, Floats

_FURTHEST = 30
_COARSE = [(dx, dy) for dx in range(-16, 17, 8) for dy in range(-16, 17, 8)]


def find_offset(model: BackgroundModel, luma: Bytes, previous: Offset) -> Offset:
    """The shift that lays the frame best over the model. A steady camera costs five trials."""
    limit = min(_FURTHEST, model.width // 4, model.height // 4)
    trials: dict[Offset, tuple[float, Floats]] = {}

    def cost(offset: Offset) -> float:
        if offset not in trials:
            if max(map(abs, offset)) > limit:
                return math.inf
            tiles = np.empty((TILES, TILES), np.float32)
            trials[offset] = mismatch(luma, *offset, model.maps, tiles, p.packed), tiles
        return trials[offset][0]

    def descend(best: Offset, *steps: int) -> Offset:
        for step in steps:
            start = None
            while best != start:
                x, y = start = best
                around = (x + step, y), (x - step, y), (x, y + step), (x, y - step)
                best = min(best, *around, key=cost)
        return best

    best = descend(min((0, 0), previous, key=cost), 1)
    if best == previous == (0, 0):
        return best
    best = min(best, descend(min(_COARSE, key=cost), 4, 2, 1), key=cost)
    closer = trials[best][1] < p.shift_gain * trials[0, 0][1] - p.shift_margin
    return best if np.count_nonzero(closer) >= p.shift_agreement * closer.size else (0, 0)
