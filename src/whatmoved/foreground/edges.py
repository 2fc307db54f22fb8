"""Fusing a foreground mask with the frame's edges, which ends the `contour` method."""

from functools import reduce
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

_MARGIN = 4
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
    rows, columns = (_stretches(mask.max(axis=axis)) for axis in (1, 0))
    if not rows:
        return fused
    # Rows and columns far from any foreground are cut out, so the work follows the objects' size.
    packed = _fuse(*(_pack(each, rows, columns) for each in (mask, frame, background)))
    wide = np.zeros((len(packed), mask.shape[1]), np.uint8)
    _unpack(packed.T, columns, wide.T)
    _unpack(wide, rows, fused)
    return fused


def _stretches(occupied: Image) -> list[slice]:
    """The runs of positions within a margin of an occupied one."""
    near = cv2.dilate(occupied[None], np.ones((1, 2 * _MARGIN + 1), np.uint8))[0]
    ends = np.flatnonzero(np.diff(np.concatenate([[0], near, [0]]))).tolist()
    return list(map(slice, ends[::2], ends[1::2]))


def _pack(image: Image, rows: list[slice], columns: list[slice]) -> Image:
    short = np.concatenate([image[..., each, :] for each in rows], axis=-2)
    return np.concatenate([short[..., each] for each in columns], axis=-1)


def _unpack(packed: Image, stretches: list[slice], whole: Image) -> None:
    for stretch in stretches:
        length = stretch.stop - stretch.start
        whole[stretch], packed = packed[:length], packed[length:]


def _otsu_canny(brightness: Image, contrast: Image, near: Image) -> Image:
    """Canny's edges in `near`, with thresholds from Otsu's split of the contrasts there."""
    split = cv2.threshold(contrast[near > 0], 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[0]
    high = 4 * split  # Sobel's answer to a step of that contrast.
    # Canny's time goes into tracing candidates, so gradients that cannot matter are cleared.
    wanted = (cv2.dilate(near, _SQUARE) > 0).astype(np.int16)
    dx, dy = (slope * wanted for slope in cv2.spatialGradient(brightness))
    return cv2.bitwise_and(cv2.Canny(dx, dy, high / 2, high), near)


def _fuse(mask: Image, frame: Image, background: Image) -> Image:
    contrast, usual = _contrast(frame), _contrast(background)
    near = cv2.dilate(mask, _SQUARE)
    is_new = cv2.compare(contrast, cv2.convertScaleAbs(usual, alpha=_NEW_EDGE), cv2.CMP_GT)
    edges = _otsu_canny(frame[-1], contrast, near) & is_new
    on_edge = cv2.dilate(edges, _SQUARE)
    # Edges close gaps in the outline. Then the rim goes, except where the mask meets an edge.
    shapes = _TIDY(cv2.erode(_SEAL(mask | edges), _CROSS) | (mask & on_edge))
    return _confirmed(shapes, cv2.dilate(on_edge, _SQUARE), contrast, usual)


def _contrast(planes: Image) -> Image:
    """The range of each 3 × 3 neighbourhood, in the channel where it is widest."""
    ranges = [cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _SQUARE) for plane in planes]
    return reduce(cv2.max, ranges)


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
