"""Fusing a foreground mask with the frame's edges, which ends the `contour` method."""

from itertools import compress

import cv2
import numpy as np

from whatmoved.foreground.morphology import Morphology
from whatmoved.records.picture import Image

_NEW_EDGE = 1.5
"""An edge is the object's when it has this many times the background's contrast there."""
_EDGE_SHARE = 0.4
"""A shape is kept when this share of its outline runs along such edges..."""
_SHARPER = 1.25
"""...or when its outline has this many times the background's contrast."""

_MARGIN = 8
_SQUARE = np.ones((3, 3), np.uint8)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SEAL = Morphology("close:3, fill")
_TIDY = Morphology("open:3")


def fuse_with_edges(mask: Image, frame: Image, background: Image) -> Image:
    """Fit a mask's outlines to the frame's edges, and drop shapes that have none.

    Args:
        mask: Height × width, 0 and 255.
        frame, background: Channels × height × width, uint8, with brightness as the last channel.
    """
    fused = np.zeros_like(mask)
    x, y, width, height = cv2.boundingRect(mask)
    if width:
        rows = slice(max(y - _MARGIN, 0), y + height + _MARGIN)
        columns = slice(max(x - _MARGIN, 0), x + width + _MARGIN)
        parts = (each[..., rows, columns] for each in (mask, frame, background))
        fused[rows, columns] = _fuse(*parts)
    return fused


def otsu_canny(brightness: Image, contrasts: Image) -> Image:
    """Canny's edges, with thresholds from Otsu's split of these contrasts into flat and edge."""
    split = cv2.threshold(contrasts, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[0]
    high = 4 * split  # Sobel's answer to a step of that contrast.
    return cv2.Canny(brightness, high / 2, high)


def _fuse(mask: Image, frame: Image, background: Image) -> Image:
    contrast, usual = _contrast(frame), _contrast(background)
    near = cv2.dilate(mask, _SQUARE)
    is_new = cv2.compare(contrast, cv2.convertScaleAbs(usual, alpha=_NEW_EDGE), cv2.CMP_GT)
    edges = otsu_canny(frame[-1], contrast[near > 0]) & near & is_new
    on_edge = cv2.dilate(edges, _SQUARE)
    # Edges close gaps in the outline. Then the rim goes, except where the mask meets an edge.
    shapes = _TIDY(cv2.erode(_SEAL(mask | edges), _CROSS) | (mask & on_edge))
    return _confirmed(shapes, cv2.dilate(on_edge, _SQUARE), contrast, usual)


def _contrast(planes: Image) -> Image:
    """The range of each 3 × 3 neighbourhood, in the channel where it is widest."""
    ranges = [cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _SQUARE) for plane in planes]
    return np.asarray(np.maximum.reduce(ranges))


def _confirmed(shapes: Image, near_edge: Image, contrast: Image, usual: Image) -> Image:
    """Without the shapes whose outline is not in the frame: ghosts, and patches of light."""
    outlines = cv2.findContours(shapes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines:
        return shapes
    lengths = np.array([len(outline) for outline in outlines])
    x, y = np.concatenate(outlines, dtype=np.intp).reshape(-1, 2).T
    # The rim that was taken off lies between an outline and the contrast that shows it.
    found = [near_edge[y, x] > 0, *(cv2.dilate(each, _SQUARE)[y, x] for each in (contrast, usual))]
    along, seen, expected = np.add.reduceat(found, lengths.cumsum() - lengths, axis=1, dtype=int)
    doubtful = (along < _EDGE_SHARE * lengths) & (seen <= _SHARPER * expected)
    dropped = list(compress(outlines, doubtful))
    return cv2.drawContours(shapes, dropped, -1, (0,), cv2.FILLED) if dropped else shapes
