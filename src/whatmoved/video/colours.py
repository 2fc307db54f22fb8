"""Colour encodings that FFmpeg's scaler leaves wrong or refuses: HDR and YCgCo."""

from functools import cache

import cv2
import numpy as np

from whatmoved.records.picture import Image

PQ, HLG = 16, 18
"""FFmpeg's tags for the two HDR transfer functions."""

REFERENCE_WHITE = 203.0
"""Nits of HDR that stand for white paper, by ITU-R BT.2408."""

_GAMMA = 2.4
_KNEE = 0.6
"""Light above this share of reference white is compressed, so that highlights keep detail."""

_LEVELS_TO_WHITE = 8192
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)[::-1, ::-1]
_YCGCO_TO_BGR = np.array([[1.0, -1.0, -1.0], [1.0, 1.0, 0.0], [1.0, -1.0, 1.0]])


def tone_map(pixels: Image, transfer: int) -> Image:
    """8-bit BGR of HDR video, as an ordinary screen should show it."""
    to_linear, to_signal = _tables(transfer)
    linear: Image = cv2.transform(cv2.LUT(pixels, to_linear), _BT2020_TO_BT709)
    mapped: Image = to_signal.take(linear)
    return mapped


def ycgco_to_bgr(planes: Image, *, full_range: bool) -> Image:
    """From 8-bit planes, 3 × height × width."""
    luma, chroma, black = (1.0, 1.0, 0) if full_range else (255 / 219, 255 / 224, 16)
    matrix = _YCGCO_TO_BGR * (luma, chroma, chroma)
    affine = np.column_stack([matrix, -matrix @ (black, 128, 128)])
    return cv2.transform(cv2.merge(list(planes)), affine)


@cache
def _tables(transfer: int) -> tuple[Image, Image]:
    """From signal to linear light, by ITU-R BT.2100, and from that to an SDR signal."""
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    to_linear = np.minimum(np.rint(nits / REFERENCE_WHITE * _LEVELS_TO_WHITE), 65535)
    light = np.arange(65536) / _LEVELS_TO_WHITE
    excess = np.maximum(light - _KNEE, 0) / (1 - _KNEE)
    light = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (1 + excess)  # Reinhard's curve.
    return to_linear.astype(np.uint16), np.rint(255 * light ** (1 / _GAMMA)).astype(np.uint8)
