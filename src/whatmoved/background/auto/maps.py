"""The byte pictures that `auto`'s kernels hand to one another.

They lie in one array, maps × rows × columns, in the model's coordinates. A margin lets kernels read
neighbours without testing for the picture's edge; a row's left margin is the previous one's right.
"""

import numpy as np

from whatmoved.simd.compiler import inlined
from whatmoved.simd.memory import WIDTH, Bytes, aligned_zeros
from whatmoved.simd.stretches import STRETCH

TOP, LEFT = 8, WIDTH

FRAME = 0
"""Three planes: the frame's luma and chroma, moved to undo camera shake."""
BACKGROUND = 3
"""Three planes: each pixel's heaviest component."""
CLUTTER = 6
"""How high `POOLED` is apt to rise with no object there."""
CANDIDATE = 7
"""255 where `POOLED` passes the threshold."""
SOLID = 8
"""Candidates, with their holes filled."""
OBJECT = 9
"""The blobs that were judged to be objects."""
KEPT = slice(BACKGROUND, OBJECT + 1)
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
UPDATE_MASK = 15
"""Where learning is held back, and how firmly."""
LIKELY, CERTAIN = 1, 2
ABSORB = 16
"""255 where the frame is to become the background at once."""
SHADOW = 17
"""255 in the parts of objects that may be their shadows."""
RESULT = 18
"""The mask."""
DIM = 19
"""255 where a clear contrast was put down to light."""
WAS_SOLID = 20
SPARE = 21
"""Scratch, which no step leaves anything in for the next."""


def new_maps(width: int, height: int) -> Bytes:
    columns = max(-(-width // WIDTH) * WIDTH + LEFT, STRETCH)
    return aligned_zeros((SPARE + 1, height + 2 * TOP, columns), np.uint8)


@inlined
def layout(maps: Bytes) -> tuple[int, int, int]:
    """The steps from a row to the next and from a map to the next, and the groups in a row."""
    return maps.shape[2], maps.shape[1] * maps.shape[2], (maps.shape[2] - LEFT) // WIDTH


@inlined
def place(row: int, group: int, stride: int) -> int:
    """Where in a map a row's group of 16 pixels starts."""
    return (row + TOP) * stride + LEFT + group * WIDTH
