"""The byte pictures that `auto`'s kernels hand to one another.

They lie in one array, maps × rows × columns, in the model's coordinates. A margin lets kernels read
neighbours without testing for the picture's edge; a row's left margin is the previous one's right.
"""

import numpy as np

from whatmoved.kernels.compiler import inlined, kernel
from whatmoved.kernels.lanes import Lanes
from whatmoved.kernels.memory import WIDTH, aligned_zeros, load, store
from whatmoved.kernels.mixture import Bytes

TOP, LEFT = 8, WIDTH

FRAME = 0
"""Three planes: the frame's luma and chroma, moved to undo camera shake."""
SCENE = 3
"""Three planes: each pixel's heaviest component."""
CLUTTER = 6
"""How high `POOLED` is apt to rise with no object there."""
CANDIDATE = 7
"""255 where `POOLED` passes the threshold."""
SOLID = 8
"""Candidates, closed and filled."""
OBJECT = 9
"""The blobs that were judged to be objects."""
KEPT = slice(SCENE, OBJECT + 1)
"""The maps that last from frame to frame."""

EVIDENCE = 10
"""16 log₂(1 + squared distance) to the background, with likely shadows discounted."""
CONTRAST = 11
"""The same without gradients or discount, which is sharp at an object's outline."""
POOLED = 12
"""`EVIDENCE`, blurred."""
CORE = 13
"""How far `POOLED` passes a second, higher threshold."""
STILL = 14
"""For candidates: 0 while the pixel changes, and then a level that says how long it has rested."""
RESTING, LONG_RESTING, EXPIRED = 1, 3, 7
GUARD = 15
"""Where learning is held back, and how firmly."""
LIKELY, CERTAIN = 1, 2
ABSORB = 16
"""255 where the frame is to become the background at once."""
SHADE = 17
"""255 in the parts of objects that may be their shadows."""
RESULT = 18
"""The mask."""
WAS_SOLID = 19
SPARE = 20
"""Scratch, which no step leaves anything in for the next."""


def new_maps(width: int, height: int) -> Bytes:
    columns = -(-width // WIDTH) * WIDTH + LEFT
    return aligned_zeros((SPARE + 1, height + 2 * TOP, columns), np.uint8)


@inlined
def layout(maps: Bytes) -> tuple[int, int, int]:
    """The steps from a row to the next and from a map to the next, and the groups in a row."""
    return maps.shape[2], maps.shape[1] * maps.shape[2], (maps.shape[2] - LEFT) // WIDTH


@inlined
def place(row: int, group: int, stride: int) -> int:
    """Where in a map a row's group of 16 pixels starts."""
    return (row + TOP) * stride + LEFT + group * WIDTH


@kernel
def extend(flat: Bytes, stride: int, width: int) -> None:
    """Repeat a map's outermost pixels into the margin, so that the picture has no edge there."""
    bottom = len(flat) // stride - TOP
    for y in range(TOP, bottom):
        first = y * stride + LEFT
        for x in range(1, 4):
            flat[first - x] = flat[first]
        for x in range(width, stride - LEFT + 3):
            flat[first + x] = flat[first + width - 1]
    for y in range(3):
        for x in range(0, stride, WIDTH):
            store(flat, (TOP - 1 - y) * stride + x, load(flat, TOP * stride + x))
            store(flat, (bottom + y) * stride + x, load(flat, (bottom - 1) * stride + x))


@kernel
def blur(maps: Bytes, source: int, target: int) -> None:
    """A Gaussian blur of about 1.2 pixels. The target may be the source."""
    stride, size, _ = layout(maps)
    for at in range(TOP * stride, size - (TOP - 1) * stride, WIDTH):
        store(maps, SPARE * size + at, _smoothed(maps, source * size + at, stride))
    store(maps, SPARE * size + TOP * stride - WIDTH, 0)
    for at in range(TOP * stride, size - TOP * stride, WIDTH):
        store(maps, target * size + at, _smoothed(maps, SPARE * size + at, 1))


@inlined
def _smoothed(maps: Bytes, at: int, step: int) -> Lanes:
    near = load(maps, at - step) + load(maps, at + step)
    far = load(maps, at - 2 * step) + load(maps, at + 2 * step)
    return load(maps, at) * 0.28 + near * 0.24 + far * 0.12 + 0.5
