"""From the blobs that are objects to a mask that follows their outlines."""

import cv2

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.blobs import Blobs
from whatmoved.background.auto.filters import blur, close_disc
from whatmoved.background.auto.model import BackgroundModel
from whatmoved.background.auto.outlines_kernel import find_shadows, snap
from whatmoved.parameters import DEFAULTS as p


def outline(model: BackgroundModel, blobs: Blobs, threshold: float, *, has_colour: bool) -> None:
    """Write `RESULT`, which on entry marks the specks. Those are too small to smooth."""
    maps = model.maps
    specks = None
    if cv2.hasNonZero(maps[m.RESULT]):
        specks = (
            maps[m.RESULT] & cv2.threshold(maps[m.CONTRAST], threshold, 255, cv2.THRESH_BINARY)[1]
        )
    close_disc(maps, m.OBJECT, m.OBJECT)
    blobs.fill_holes(m.OBJECT, p.hole_contrast)
    maps[m.RESULT] = maps[m.OBJECT]
    if has_colour:
        maps[m.SHADOW] = 0
        find_shadows(maps, p.packed)
        area = blobs.find(m.OBJECT)
        all_shadow = blobs.total(m.SHADOW) > p.all_shadow * 255 * area
        blobs.paint(m.RESULT, all_shadow)
    model.extend(m.RESULT)
    blur(maps, m.RESULT, m.RESULT)
    model.extend(m.CONTRAST)
    snap(maps, threshold, p.packed)
    if specks is not None:
        maps[m.RESULT] |= specks
