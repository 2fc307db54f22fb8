"""Deciding which candidates are objects, which are ghosts, and where learning must wait."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.kernels.auto import maps as m
from whatmoved.kernels.auto.filters import close_square
from whatmoved.kernels.auto.verdicts import Sums
from whatmoved.methods.auto.blobs import Blobs
from whatmoved.methods.auto.captions import find_captions
from whatmoved.methods.auto.scene import Scene

# An object has this much core, and this share of the votes along an outline this sharp.
MASS, VOTE, SHARPNESS = 200.0, 0.25, 0.1
LIKELY_VOTE = 0.45
CERTAIN_VOTE, CERTAIN_SHARPNESS = 0.85, 0.25
CRISP_EDGE, CRISP_AREA = 0.3, 60.0
"""A grey object passes for shade and has little core, but is large within a crisp outline."""
_GUARD_MARGIN = 2

# A speck is too small for a core, but stands out sharply in a calm place.
SPECK_AREA, SPECK_CONTRAST, SPECK_CLUTTER = 40.0, 30.0, 0.5
_SPECK_FLOOR, _ROOM = 56, 8

# More core is needed while small blobs keep appearing, as in snow.
FLURRY_COST, MOST_FLURRY = 1.0, 10.0
FLAKE_MASS, FLAKE_AREA, _OVERLAP = 120.0, 150.0, 0.2
_FLURRY_SECONDS = 2.0

# A ghost rests, and its outline is in the scene and not in the frame.
GHOST_VOTE, GHOST_OUTLINE = 0.85, 0.5
HAUNTED, CRISP = 0.2, 0.5


class Judge:
    """Writes `SOLID`, `OBJECT` and `GUARD` from the candidates, and `RESULT` for specks.

    Args:
        strictness: Multiplies the evidence that an object needs.

    Attributes:
        flurry: How many small blobs have lately appeared in a frame.
    """

    def __init__(self, scene: Scene, blobs: Blobs, strictness: float) -> None:
        self._scene, self._maps, self._blobs = scene, scene.maps, blobs
        self._strictness = strictness
        self.flurry = 0.0

    def find_objects(self, elapsed: float, *, has_candidates: bool) -> bool:
        """Say whether there are any."""
        maps, blobs = self._maps, self._blobs
        maps[m.GUARD] = maps[m.RESULT] = 0
        rate = -math.expm1(-elapsed / _FLURRY_SECONDS)
        self.flurry *= 1 - rate
        if not has_candidates:
            maps[m.SOLID] = maps[m.OBJECT] = 0
            return False
        maps[m.WAS_SOLID] = maps[m.SOLID]
        close_square(maps, m.CANDIDATE, m.SOLID)
        blobs.fill_holes(m.SOLID)
        area, mass = blobs.find(m.SOLID), blobs.total(m.CORE)
        seen, known, outline = blobs.votes()
        vote, sharpness = (seen + 1) / (seen + known + 2), seen / (outline + 1)

        was_object = blobs.total(m.OBJECT) > 0
        is_new = blobs.total(m.WAS_SOLID) < _OVERLAP * 255 * area
        self.flurry += rate * np.count_nonzero(is_new & (mass > FLAKE_MASS) & (area < FLAKE_AREA))
        doubt = self._strictness * (1 + FLURRY_COST * min(max(self.flurry - 1, 0), MOST_FLURRY))
        strong = mass > MASS * doubt
        if (crisp := area * (sharpness - CRISP_EDGE) > CRISP_AREA * doubt)[~strong].any():
            strong |= crisp & (blobs.total(m.FRAME) < blobs.total(m.SCENE))
        outlined = (vote > VOTE) & (sharpness > SHARPNESS * min(self._strictness, 1))
        clear = outlined & (vote > LIKELY_VOTE)
        speck = self._find_specks(area, (clear | was_object) & ~is_new, doubt)
        kept = (strong & outlined) | speck
        # A ghost must last until it can be absorbed whole, even while its object touches it.
        haunted = (known > HAUNTED * outline) & (seen + known > CRISP * outline)
        guarded = (strong & (clear | haunted)) | speck
        certain = strong & (vote > CERTAIN_VOTE) & (sharpness > CERTAIN_SHARPNESS)

        if (is_any := kept | guarded).any():
            caption = find_captions(self._scene, blobs, is_any & ~was_object)
            blobs.paint(m.STILL, caption, m.EXPIRED)
            kept &= ~caption
            blobs.paint(m.RESULT, speck & kept, grow=1)
            blobs.paint(m.GUARD, guarded & ~certain, m.LIKELY, _GUARD_MARGIN)
            blobs.paint(m.GUARD, certain, m.CERTAIN, _GUARD_MARGIN)
        maps[m.OBJECT] = 0
        blobs.paint(m.OBJECT, kept)
        maps[m.OBJECT] &= maps[m.CANDIDATE]
        return bool(kept.any())

    def _find_specks(self, area: Sums, asked: NDArray[np.bool_], doubt: float) -> NDArray[np.bool_]:
        maps, blobs = self._scene.inner, self._blobs
        speck = asked & (area < SPECK_AREA)
        if speck.any():
            speck &= blobs.total(m.CONTRAST, _SPECK_FLOOR) > SPECK_CONTRAST * doubt
            for blob in np.flatnonzero(speck).tolist():
                x1, y1, x2, y2 = blobs.box(blob)
                around = np.s_[max(y1 - _ROOM, 0) : y2 + _ROOM, max(x1 - _ROOM, 0) : x2 + _ROOM]
                is_alone = cv2.countNonZero(maps[m.SOLID][around]) == area[blob]
                speck[blob] = is_alone and cv2.mean(maps[m.CLUTTER][around])[0] < SPECK_CLUTTER
        return speck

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
