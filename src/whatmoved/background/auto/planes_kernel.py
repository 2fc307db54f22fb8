"""Bringing a picture to the analysis size, as planes of luma and chroma."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.simd.compiler import kernel
from whatmoved.simd.lanes import clip, plane
from whatmoved.simd.memory import WIDTH, Bytes, load, load_pixels, store

Indices = NDArray[np.int64]


@kernel
def shrink(
    first: int,
    last: int,
    source: Bytes,
    stride: int,
    rows: Indices,
    columns: Indices,
    box: tuple[int, int, int],
    levels: tuple[float, float],
    sums: NDArray[np.uint16],
    target: Bytes,
) -> None:
    """Average boxes of a flat source into rows `first` to `last` of a target.

    Args:
        rows, columns: Where each box starts in the source; columns count bytes.
        box: Its height and width in pixels, and the bytes from one pixel to the next.
        levels: A gain and an offset for the averages.
        sums: Scratch: a row for each target row, longer than a source row by a box and 16.
    """
    height, width, step = box
    length = columns[-1] + (width - 1) * step + 1
    gain, offset = levels[0] / (height * width), levels[1] + 0.5
    line = sums[first]
    for y in range(first, last):
        line[:length] = 0
        for row in range(rows[y], rows[y] + height):
            pixels = source[row * stride : row * stride + length]
            for x in range(length):
                line[np.uint64(x)] += pixels[np.uint64(x)]
        for x in range(0, columns[-1] + 1, WIDTH):
            boxes = load(line, x)
            for column in range(1, width):
                boxes += load(line, x + column * step)
            store(line, x, clip(boxes * gain + offset, 0, 255))
        out = target[y]
        for x in range(len(columns)):
            out[np.uint64(x)] = line[np.uint64(columns[np.uint64(x)])]


@kernel
def split_colour(pixels: Bytes, planes: Bytes) -> None:
    """A row of at least 16 BGR pixels to planes of full-range luma and chroma."""
    size = len(pixels) // 3
    for start in range(0, size, WIDTH):
        at = min(start, size - WIDTH)
        colour = load_pixels(pixels, 3 * at, (0, 0, 0))
        blue, red = plane(colour, 0), plane(colour, 2)
        luma = 0.114 * blue + 0.587 * plane(colour, 1) + 0.299 * red
        store(planes, at, luma + 0.5)
        store(planes, at + size, (blue - luma) * 0.564 + 128.5)
        store(planes, at + 2 * size, (red - luma) * 0.713 + 128.5)
