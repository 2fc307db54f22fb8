"""Finding how far a shaking camera has strayed from the model."""

import math

import numpy as np

from whatmoved.background.auto.model import BackgroundModel, Offset
from whatmoved.background.auto.stabilisation_kernel import TILES, mismatch
from whatmoved.simd.memory import Bytes, Floats

_FURTHEST = 30
_COARSE = [(dx, dy) for dx in range(-16, 17, 8) for dy in range(-16, 17, 8)]

# A shift is believed if it brings this share of the tiles this much closer, and by more
# than a trifle. One object that moves does not, even on a blank wall.
AGREEING, CLOSER, TRIFLE = 0.4, 0.9, 0.2


def find_offset(model: BackgroundModel, luma: Bytes, previous: Offset) -> Offset:
    """The shift that lays the frame best over the model. A steady camera costs five trials."""
    limit = min(_FURTHEST, model.width // 4, model.height // 4)
    trials: dict[Offset, tuple[float, Floats]] = {}

    def cost(offset: Offset) -> float:
        if offset not in trials:
            if max(map(abs, offset)) > limit:
                return math.inf
            tiles = np.empty((TILES, TILES), np.float32)
            trials[offset] = mismatch(luma, *offset, model.maps, tiles), tiles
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
    closer = trials[best][1] < CLOSER * trials[0, 0][1] - TRIFLE
    return best if np.count_nonzero(closer) >= AGREEING * closer.size else (0, 0)
