"""From the blobs that are objects to a mask that follows their outlines."""

import cv2

from whatmoved.kernels.auto import maps as m
from whatmoved.kernels.auto.filters import blur, close_disc
from whatmoved.kernels.auto.outlines import find_shade, snap
from whatmoved.methods.auto.blobs import Blobs
from whatmoved.methods.auto.scene import Scene

HOLE_CONTRAST = 20.0
"""A hole with less contrast than this is a true gap, such as that between legs."""
ALL_SHADE = 0.8
"""A blob with more than this share of shade has nothing to cast it, so it is a grey object."""


def outline(scene: Scene, blobs: Blobs, threshold: float, *, has_colour: bool) -> None:
    """Write `RESULT`, which on entry marks the specks. Those are too small to smooth."""
    maps = scene.maps
    specks = None
    if cv2.hasNonZero(maps[m.RESULT]):
        specks = (
            maps[m.RESULT] & cv2.threshold(maps[m.CONTRAST], threshold, 255, cv2.THRESH_BINARY)[1]
        )
    close_disc(maps, m.OBJECT, m.OBJECT)
    blobs.fill_holes(m.OBJECT, HOLE_CONTRAST)
    maps[m.RESULT] = maps[m.OBJECT]
    if has_colour:
        maps[m.SHADE] = 0
        find_shade(maps)
        area = blobs.find(m.OBJECT)
        all_shade = blobs.total(m.SHADE) > ALL_SHADE * 255 * area
        blobs.paint(m.RESULT, all_shade)
    scene.extend(m.RESULT)
    blur(maps, m.RESULT, m.RESULT)
    scene.extend(m.CONTRAST)
    snap(maps, threshold)
    if specks is not None:
        maps[m.RESULT] |= specks
