"""Deciding which candidates are objects, which are ghosts, and where learning must wait."""

import cv2
import numpy as np

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.blobs import Blobs
from whatmoved.background.auto.model import BackgroundModel
from whatmoved.parameters import DEFAULTS as p

_MASK_MARGIN = 2


class BlobFilter:
    """Writes `SOLID`, `OBJECT` and `UPDATE_MASK` from the candidates, and `RESULT` for specks.

    Args:
        strictness: Multiplies the evidence that an object needs.
    """

    def __init__(self, model: BackgroundModel, blobs: Blobs, strictness: float) -> None:
        self._model, self._maps, self._blobs = model, model.maps, blobs
        self._strictness = strictness

    def find_objects(self, *, has_candidates: bool) -> bool:
        """Say whether there are any."""
        maps, blobs = self._maps, self._blobs
        maps[m.UPDATE_MASK] = maps[m.RESULT] = 0
        if not has_candidates:
            maps[m.SOLID] = maps[m.OBJECT] = 0
            return False
        maps[m.WAS_SOLID] = maps[m.SOLID]
        maps[m.SOLID] = maps[m.CANDIDATE]
        blobs.fill_holes(m.SOLID)
        blobs.find(m.SOLID)
        kept, speck, guarded, certain, lit = blobs.verdicts(self._strictness)
        if np.count_nonzero(lit):  # Light that has come to rest is absorbed with the ghosts.
            maps[m.ABSORB] = 0
            blobs.paint(m.ABSORB, lit)
            maps[m.STILL][(maps[m.ABSORB] & maps[m.STILL]) > 0] = m.EXPIRED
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
        seen, known, asked = blobs.votes()
        rest = blobs.total(m.STILL) / area
        needed = np.where(rest > (m.RESTING + m.LONG_RESTING) / 2, p.old_ghost_vote, p.ghost_vote)
        gone = (known > needed * (seen + known) + 2) & (known > p.ghost_outline * np.sqrt(area))
        gone &= asked > p.ghost_border * blobs.perimeters()  # Not the flat inside of an object.
        gone |= rest > (m.LONG_RESTING + m.EXPIRED) / 2
        if not gone.any():
            return False
        maps[m.ABSORB] = 0
        blobs.paint(m.ABSORB, gone, grow=_MASK_MARGIN)
        for which in m.OBJECT, m.RESULT:
            maps[which] &= ~maps[m.ABSORB]
        return True

    def find_doubtful(self) -> None:
        """Write `ABSORB` over the blobs whose outline is not clearly the frame's own."""
        self._blobs.find(m.SOLID)
        seen, known, _ = self._blobs.votes()
        self._maps[m.ABSORB] = 0
        self._blobs.paint(m.ABSORB, seen <= p.old_ghost_vote * (seen + known), grow=_MASK_MARGIN)
