"""Bringing pictures to the size and colour space that `auto` works in."""

import math
from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from whatmoved.background.auto.planes_kernel import Indices, shrink, split_colour
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.picture import Image, Picture, Size
from whatmoved.simd.bands import in_bands
from whatmoved.simd.memory import WIDTH

_AS_IS = (1.0, 0.0)
_STUDIO_LUMA = (255 / 219, -16 * 255 / 219)
_STUDIO_CHROMA = (255 / 224, 128 - 128 * 255 / 224)
_BAND_BYTES = 1 << 20
_LONGEST_BOX = 256  # Its sums fit 16 bits.


def analysis_size(size: Size, smallest: float) -> Size:
    """The size to work at, in which the smallest object still spans two pixels."""
    factor = max(1, min(round(math.sqrt(size[0] * size[1] / p.analysis_pixels)), smallest // 2))
    return max(WIDTH, round(size[0] / factor)), max(1, round(size[1] / factor))


class PlaneReader:
    """Reads one camera's pictures as full-range luma and chroma planes of one size.

    Args:
        one_row: Read only the middle one of the source rows that make up each row.
    """

    def __init__(self, size: Size, *, one_row: bool = False) -> None:
        self._size, self._tallest = size, 1 if one_row else _LONGEST_BOX
        self._planes = np.full((3, size[1], size[0]), 128, np.uint8)
        self._sums = np.zeros((0, 0), np.uint16)
        self.is_grey = False

    def read(self, picture: Picture, *, as_array: bool = False) -> Image:
        """Planes that are valid until the next call. A decoder's own are read in place."""
        planes = self._planes
        if not as_array and (yuv := picture.planes()):
            levels = (_AS_IS,) * 3 if yuv.full_range else (_STUDIO_LUMA, *[_STUDIO_CHROMA] * 2)
            for source, level, target in zip(yuv[:3], levels, planes, strict=True):
                self._shrink(source, level, target)
            return planes
        image = picture.array()
        self.is_grey = image.ndim == 2
        if self.is_grey:
            self._shrink(image, _AS_IS, planes[0])
            return planes
        if picture.size != self._size:
            image, source = np.empty((*planes.shape[1:], 3), np.uint8), image
            self._shrink(source, _AS_IS, image)
        split_colour(_flat(np.ascontiguousarray(image)), planes)
        return planes

    def _shrink(self, source: Image, levels: tuple[float, float], target: Image) -> None:
        step = source[0, 0].size
        if source.strides[0] <= 0 or not source[0].flags.c_contiguous:
            source = source.copy()
        rows, height = _boxes(source.shape[0], self._size[1], 1, self._tallest)
        columns, width = _boxes(source.shape[1], self._size[0], step, _LONGEST_BOX)
        if self._sums.shape[1] < (length := source[0].size + width * step + WIDTH):
            self._sums = np.zeros((len(target), length), np.uint16)
        in_bands(
            shrink,
            len(target),
            _flat(source),
            source.strides[0],
            rows,
            columns,
            (height, width, step),
            levels,
            self._sums,
            target.reshape(len(target), -1),
            least=1 + _BAND_BYTES // (height * source[0].size),
        )


def to_image(planes: Image, *, is_grey: bool) -> Image:
    """The reverse of reading: grey or BGR."""
    luma, blue, red = planes
    return (
        luma.copy() if is_grey else cv2.cvtColor(np.dstack((luma, red, blue)), cv2.COLOR_YCrCb2BGR)
    )


@lru_cache(64)
def _boxes(source: int, target: int, step: int, longest: int) -> tuple[Indices, int]:
    """Where along one axis the box of each target byte starts, and how many pixels it spans."""
    span = min(max(round(source / target), 1), longest)
    starts = np.floor((np.arange(target) + 0.5) * source / target - span / 2 + 0.5)
    starts = starts.clip(0, source - span).astype(np.int64)
    return (starts[:, None] * step + np.arange(step)).ravel(), span


def _flat(image: Image) -> Image:
    """The image's memory, with any padding between rows, as one read-only row."""
    if image.flags.c_contiguous:
        row = image.ravel()
        row.flags.writeable = False
        return row
    length = (len(image) - 1) * image.strides[0] + image[0].size
    return as_strided(image, (length,), (1,), writeable=False)
