"""Mask pictures, however they were saved, as CDnet's labels."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.errors import InputError
from whatmoved.records.picture import Image

Labels = NDArray[np.uint8]
"""Height × width, each pixel one of the four labels below."""

STATIC, OUTSIDE, UNKNOWN, MOVING = 0, 85, 170, 255
_SHADOW = 50

_LEVELS = np.arange(256)
_GREY = (_LEVELS >= 32) & (_LEVELS < 224)
_SLACK = 3  # How far a codec moves a flat area's level.
_NEAR_LABEL = np.abs(_LEVELS[:, None] - [_SHADOW, OUTSIDE, UNKNOWN]).min(axis=1) <= _SLACK
_AS_BINARY = np.where(_LEVELS > 127, MOVING, STATIC).astype(np.uint8)
_AS_NUMBERED = np.where(_LEVELS > 0, MOVING, STATIC).astype(np.uint8)
_AS_CDNET = np.repeat(np.array([STATIC, OUTSIDE, UNKNOWN, MOVING], np.uint8), [68, 60, 85, 43])


def read_labels(path: Path) -> Labels:
    """Read a mask file. A palette is expanded to its colours, and transparency is dropped."""
    try:
        # Reading the bytes ourselves serves names that OpenCV cannot open on Windows.
        data = np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    image = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if data.size else None
    if image is None:
        raise InputError(f"cannot read {path}: it is not a picture, or it is damaged")
    return as_labels(image, lossy=path.suffix.lower() in (".jpg", ".jpeg"))


def as_labels(image: Image, *, lossy: bool) -> Labels:
    """Interpret a mask by its brightest channel.

    Greys that are mostly CDnet's (50 shadow, 85 outside the region, 170 unknown) are read as
    those. A lossless mask with only small values numbers its objects: all but 0 moves. In any
    other, what is brighter than 127 moves.
    """
    if image.ndim == 3:
        image = np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2])
    if image.dtype != np.uint8:
        image = cv2.convertScaleAbs(image, alpha=1 / 257 if image.max() > 255 else 1)
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).ravel()
    if not lossy and not counts[32:].any():
        table = _AS_NUMBERED
    elif counts[_NEAR_LABEL].sum() > counts[_GREY].sum() / 2:
        table = _AS_CDNET
    else:
        table = _AS_BINARY
    return np.asarray(cv2.LUT(image, table), np.uint8)
