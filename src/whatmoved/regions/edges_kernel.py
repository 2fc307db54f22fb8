"""Local contrast, and how much of it lies along outlines, for the `contour` method."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes


@kernel
def measure_contrast(planes: Bytes, width: int, contrast: Bytes) -> None:
    """Raise `contrast` to each 3 × 3 neighbourhood's range, in every plane.

    Planes and result are flat, so that one long loop of bytes is left for LLVM to vectorise. The
    first and last rows are not written, and the first and last columns wrap around.
    """
    inner = contrast[width + 1 :]
    for channel in range(len(planes)):
        above, level, below = planes[channel], planes[channel, width:], planes[channel, 2 * width :]
        for at in range(len(below) - 2):
            (a, b), (c, d), (e, f) = _span(above, at), _span(level, at), _span(below, at)
            inner[at] = max(inner[at], np.uint8(max(b, d, f) - min(a, c, e)))


@inlined
def _span(row: Bytes, at: int) -> tuple[int, int]:
    left, middle, right = row[at], row[at + 1], row[at + 2]
    return min(left, middle, right), max(left, middle, right)


@kernel
def sum_along(
    points: NDArray[np.int32], ends: NDArray[np.int64], image: Bytes, sums: NDArray[np.int64]
) -> None:
    """For each outline, sum the greatest value within one pixel of each of its points (x, y)."""
    height, width = image.shape
    start = 0
    for outline in range(len(ends)):
        sums[outline] = 0
        for point in range(start, ends[outline]):
            x, y = points[point, 0], points[point, 1]
            left, right, greatest = max(x - 1, 0), min(x + 1, width - 1), np.uint8(0)
            for row in max(y - 1, 0), np.int64(y), min(y + 1, height - 1):
                greatest = max(greatest, image[row, left], image[row, x], image[row, right])
            sums[outline] += greatest
        start = ends[outline]
