"""Fusing a foreground mask with the frame's edges, which ends the `contour` method."""

import re
from itertools import compress

import cv2
import numpy as np

from whatmoved.records.picture import Image
from whatmoved.regions.edges_kernel import measure_contrast, sum_along
from whatmoved.regions.morphology import Morphology

_NEW_EDGE = 1.5
"""An edge is the object's when it has this many times the background's contrast there."""
_EDGE_SHARE = 0.4
"""A shape is kept when this share of its outline runs along such edges..."""
_SHARPER = 1.25
"""...or when its outline has this many times the background's contrast."""

_REACH = np.ones((1, 9), np.uint8)
_BLOCK = 32
"""OpenCV is quickest on rows of whole vectors."""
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
    rows, columns = _stretches(mask.max(axis=1), 1), _stretches(mask.max(axis=0), _BLOCK)
    if not rows:
        return fused
    # Rows and columns far from any foreground are cut out, so the work follows the objects' size.
    packed = _fuse(*(_pack(each, rows, columns) for each in (mask, frame, background)))
    wide = np.zeros((len(packed), mask.shape[1]), np.uint8)
    _unpack(packed.T, columns, wide.T)
    _unpack(wide, rows, fused)
    return fused


def _stretches(occupied: Image, block: int) -> list[slice]:
    """The runs of whole blocks that come within a margin of an occupied position."""
    near = cv2.dilate(occupied[None], _REACH)[0]
    blocks = np.maximum.reduceat(near, np.arange(0, len(near), block)).tobytes()
    runs = re.finditer(rb"[^\0]+", blocks)
    return [slice(run.start() * block, min(run.end() * block, len(near))) for run in runs]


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
    return _confirmed(shapes, on_edge, contrast, usual)


def _contrast(planes: Image) -> Image:
    """The range of each 3 × 3 neighbourhood, in the channel where it is widest."""
    contrast = np.zeros(planes.shape[1:], np.uint8)
    measure_contrast(planes.reshape(len(planes), -1), planes.shape[2], contrast.reshape(-1))
    if min(contrast.shape) > 2:  # The border takes its neighbours' values.
        contrast[0], contrast[-1] = contrast[1], contrast[-2]
        contrast[:, 0], contrast[:, -1] = contrast[:, 1], contrast[:, -2]
    return contrast


def _confirmed(shapes: Image, on_edge: Image, contrast: Image, usual: Image) -> Image:
    """Without the shapes whose outline is not in the frame: ghosts, and patches of light."""
    outlines = cv2.findContours(shapes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines:
        return shapes
    lengths = np.array([len(outline) for outline in outlines])
    points, ends = np.concatenate(outlines, dtype=np.int32).reshape(-1, 2), lengths.cumsum()
    along, seen, expected = sums = np.empty((3, len(outlines)), np.int64)
    for image, row in zip((on_edge, contrast, usual), sums, strict=True):
        sum_along(points, ends, image, row)
    doubtful = (along / 255 < _EDGE_SHARE * lengths) & (seen <= _SHARPER * expected)
    dropped = list(compress(outlines, doubtful))
    return cv2.drawContours(shapes, dropped, -1, (0,), cv2.FILLED) if dropped else shapes
