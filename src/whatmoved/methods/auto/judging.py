"""Deciding which candidates are objects, which are ghosts, and where learning must wait."""

import math

import cv2
import numpy as np

from whatmoved.kernels.auto import maps as m
from whatmoved.methods.auto.blobs import Blobs
from whatmoved.methods.auto.scene import Scene

# An object has this much core, and this share of the votes along an outline this sharp.
MASS, VOTE, SHARPNESS = 120.0, 0.25, 0.1
LIKELY_MASS, LIKELY_VOTE = 1.0, 0.55
CERTAIN_VOTE, CERTAIN_SHARPNESS = 0.85, 0.25
_GUARD_MARGIN = 2

# A speck is too small for a core, but stands out sharply in a calm place.
SPECK_AREA, SPECK_FLOOR, SPECK_CONTRAST, SPECK_CLUTTER = 40.0, 56.0, 30.0, 0.5
SPECK_ROOM = 8.0

# More core is needed while small blobs keep appearing, as in snow.
FLURRY_COST, MOST_FLURRY, FLAKE_AREA = 3.0, 10.0, 150.0
_FLURRY_SECONDS = 2.0

# A ghost rests, and its outline is in the scene and not in the frame.
GHOST_VOTE, GHOST_OUTLINE = 0.85, 0.5

_SQUARE = np.ones((3, 3), np.uint8)


class Judge:
    """Writes `SOLID`, `OBJECT` and `GUARD` from the candidates, and `RESULT` for specks.

    Args:
        strictness: Multiplies the evidence that an object needs.

    Attributes:
        flurry: How many small blobs have lately appeared in a frame.
    """

    def __init__(self, scene: Scene, blobs: Blobs, strictness: float) -> None:
        self._maps, self._blobs, self._strictness = scene.maps, blobs, strictness
        self.flurry = 0.0

    def find_objects(self, elapsed: float, *, has_candidates: bool) -> bool:
        """Say whether there are any."""
        maps, blobs = self._maps, self._blobs
        maps[m.OBJECT] = maps[m.GUARD] = maps[m.RESULT] = 0
        rate = -math.expm1(-elapsed / _FLURRY_SECONDS)
        self.flurry *= 1 - rate
        if not has_candidates:
            maps[m.SOLID] = 0
            return False
        maps[m.SHADE] = maps[m.SOLID]
        cv2.morphologyEx(maps[m.CANDIDATE], cv2.MORPH_CLOSE, _SQUARE, maps[m.SOLID])
        blobs.fill_holes(m.SOLID)
        area = blobs.find(m.SOLID)
        mass = blobs.total(m.CORE)
        seen, known, outline = blobs.votes()
        vote, sharpness = (seen + 1) / (seen + known + 2), seen / (outline + 1)

        is_new = blobs.total(m.SHADE) < 0.2 * 255 * area
        self.flurry += rate * np.count_nonzero(is_new & (mass > MASS) & (area < FLAKE_AREA))
        doubt = self._strictness * (1 + FLURRY_COST * min(max(self.flurry - 1, 0), MOST_FLURRY))
        strength = mass / (MASS * doubt)
        outlined = (vote > VOTE) & (sharpness > SHARPNESS)
        kept = outlined & (strength > 1)
        likely = kept & (vote > LIKELY_VOTE) & (strength > LIKELY_MASS)
        certain = likely & (vote > CERTAIN_VOTE) & (sharpness > CERTAIN_SHARPNESS)
        speck = outlined & (area < SPECK_AREA) & (vote > LIKELY_VOTE) & ~is_new
        if speck.any():
            speck &= blobs.total(m.CONTRAST, int(SPECK_FLOOR)) > SPECK_CONTRAST * doubt
            for blob in np.flatnonzero(speck):
                around = blobs.around(blob, int(SPECK_ROOM))
                is_alone = cv2.countNonZero(maps[m.SOLID][around]) == area[blob]
                speck[blob] = is_alone and cv2.mean(maps[m.CLUTTER][around])[0] < SPECK_CLUTTER
            blobs.paint(m.RESULT, speck)
            blobs.paint(m.GUARD, speck, m.LIKELY, _GUARD_MARGIN)
            kept |= speck
        blobs.paint(m.OBJECT, kept)
        blobs.paint(m.GUARD, likely & ~certain, m.LIKELY, _GUARD_MARGIN)
        blobs.paint(m.GUARD, certain, m.CERTAIN, _GUARD_MARGIN)
        maps[m.OBJECT] &= maps[m.CANDIDATE]
        return bool(kept.any())

    def find_ghosts(self, among: int) -> bool:
        """Write `ABSORB` over the ghosts and the expired objects in a map, if there are any."""
        maps, blobs = self._maps, self._blobs
        if not cv2.hasNonZero(maps[among]):
            return False
        area = blobs.find(among)
        seen, known, _ = blobs.votes()
        gone = (known > GHOST_VOTE * (seen + known) + 2) & (known > GHOST_OUTLINE * np.sqrt(area))
        gone |= blobs.total(m.STILL) > (m.LONG_RESTING + m.EXPIRED) / 2 * area
        if not gone.any():
            return False
        maps[m.ABSORB] = 0
        blobs.paint(m.ABSORB, gone, grow=_GUARD_MARGIN)
        for which in m.OBJECT, m.RESULT:
            maps[which] &= ~maps[m.ABSORB]
        return True
