"""Deciding which candidates are objects, which are ghosts, and where learning must wait."""

import math

import cv2
import numpy as np

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.blobs import Blobs
from whatmoved.background.auto.model import BackgroundModel
from whatmoved.background.auto.timestamp_overlay import find_timestamps

# A ghost rests, and its outline is in the scene and not in the frame.
GHOST_VOTE, OLD_GHOST_VOTE, GHOST_OUTLINE = 0.85, 0.7, 0.5
_MASK_MARGIN = 2
_FLURRY_SECONDS = 2.0


class BlobFilter:
    """Writes `SOLID`, `OBJECT` and `UPDATE_MASK` from the candidates, and `RESULT` for specks.

    Args:
        strictness: Multiplies the evidence that an object needs.

    Attributes:
        flurry: How many small blobs have lately appeared in a frame.
    """

    def __init__(self, model: BackgroundModel, blobs: Blobs, strictness: float) -> None:
        self._model, self._maps, self._blobs = model, model.maps, blobs
        self._strictness = strictness
        self.flurry = 0.0

    def find_objects(self, elapsed: float, *, has_candidates: bool) -> bool:
        """Say whether there are any."""
        maps, blobs = self._maps, self._blobs
        maps[m.UPDATE_MASK] = maps[m.RESULT] = 0
        rate = -math.expm1(-elapsed / _FLURRY_SECONDS)
        self.flurry *= 1 - rate
        if not has_candidates:
            maps[m.SOLID] = maps[m.OBJECT] = 0
            return False
        maps[m.WAS_SOLID] = maps[m.SOLID]
        maps[m.SOLID] = maps[m.CANDIDATE]
        blobs.fill_holes(m.SOLID)
        blobs.find(m.SOLID)
        verdicts, flakes = blobs.verdicts(self._strictness, self.flurry)
        kept, speck, guarded, certain, fresh = verdicts
        self.flurry += rate * flakes
        if (caption := find_timestamps(self._model, blobs, fresh)) is not None:
            blobs.paint(m.STILL, caption, m.EXPIRED)
            kept, speck = kept & ~caption, speck & ~caption
        blobs.paint(m.RESULT, speck, grow=1)
        blobs.paint(m.UPDATE_MASK, guarded, m.LIKELY, _MASK_MARGIN)
        blobs.paint(m.UPDATE_MASK, certain, m.CERTAIN, _MASK_MARGIN)
        maps[m.OBJECT] = 0
        blobs.paint(m.OBJECT, kept)
        maps[m.OBJECT] &= maps[m.CANDIDATE]
        return bool(np.count_nonzero(kept))

    def find_ghosts(self, among: int) -> bool:
        """Write `ABSORB` over the ghosts and the expired objects in a map, if there are any."""
        maps, blobs = self._maps, self._blobs
        if not cv2.hasNonZero(maps[among]):
            return False
        area = blobs.find(among)
        seen, known, _ = blobs.votes()
        rest = blobs.total(m.STILL) / area
        needed = np.where(rest > (m.RESTING + m.LONG_RESTING) / 2, OLD_GHOST_VOTE, GHOST_VOTE)
        gone = (known > needed * (seen + known) + 2) & (known > GHOST_OUTLINE * np.sqrt(area))
        gone |= rest > (m.LONG_RESTING + m.EXPIRED) / 2
        if not gone.any():
            return False
        maps[m.ABSORB] = 0
        blobs.paint(m.ABSORB, gone, grow=_MASK_MARGIN)
        for which in m.OBJECT, m.RESULT:
            maps[which] &= ~maps[m.ABSORB]
        return True
