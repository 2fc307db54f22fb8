"""Refining objects' outlines: cast shadows go, and the rest is drawn to the contrast."""

from whatmoved.kernels.auto.distance import BLACK
from whatmoved.kernels.auto.filters import square
from whatmoved.kernels.auto.maps import (
    CONTRAST,
    FRAME,
    OBJECT,
    RESULT,
    SCENE,
    SHADE,
    SPARE,
    TOP,
    layout,
    place,
)
from whatmoved.kernels.compiler import inlined, kernel
from whatmoved.kernels.lanes import Flags, Lanes, absolute, any_of, clip, spread, where
from whatmoved.kernels.memory import WIDTH, load, store
from whatmoved.kernels.mixture import Bytes
from whatmoved.kernels.stretches import STRETCH, nonzero_bits, put_any, put_most

# Shade is the scene, dimmed to within these ratios, and a little bluer from the sky.
SHADE_LOW, SHADE_HIGH = 0.36, 1.15
SKY_BLUE, SKY_RED = 6.0, -3.6
SHADE_COLOUR = 6.0
SHADE_CONTRAST = 40.0
SMOOTHED = 4.0
"""The texture that a codec may wipe from shade. A surface that hides more is no shade."""
BODY_SHARE = 0.1
"""A column of an object is body, not shade, if more than this share of it is unlike shade."""

# Near its outline, a pixel is pulled into an object or out of it by its own contrast.
SNAP_ABOVE, SNAP_PULL, SNAP_RANGE = 2.0, 4.0, 30.0
SNAP_LEVEL = 190.0


@kernel
def find_shade(maps: Bytes) -> None:
    """Move from `RESULT` to an empty `SHADE` the columns that look like shade from top to bottom.

    A grey coat looks like shade too, but has a head above it or feet below.
    """
    stride, size, columns = layout(maps)
    height = maps.shape[1] - 2 * TOP
    for column in range(columns):
        body, top, bottom = spread(0), height, -1
        for row in range(height):
            at = place(row, column, stride)
            inside = load(maps, OBJECT * size + at) > 0
            if any_of(inside):
                body += where(_is_shaded(maps, at, stride, size), 0, 1) - BODY_SHARE
                store(maps, SHADE * size + at, where(inside, where(body < 1, 255, 1), 0))
                top, bottom = min(top, row), row
            body = where(inside, body, 0)
        below = spread(0)
        for row in range(bottom, top - 1, -1):
            at = place(row, column, stride)
            here = load(maps, SHADE * size + at)
            below = where((here > 0) & (below > 0), below, here)
            store(maps, SHADE * size + at, where(below > 1, 255, 0))
            store(maps, RESULT * size + at, where(below == 1, 255, 0))


@inlined
def _is_shaded(maps: Bytes, at: int, stride: int, size: int) -> Flags:
    frame, scene = FRAME * size + at, SCENE * size + at
    ratio = (load(maps, frame) + BLACK) / (load(maps, scene) + BLACK)
    blue = load(maps, frame + size) - 128 - (load(maps, scene + size) - 128) * ratio
    red = load(maps, frame + 2 * size) - 128 - (load(maps, scene + 2 * size) - 128) * ratio
    blue, red = blue - SKY_BLUE * (1 - ratio), red - SKY_RED * (1 - ratio)
    dimmed = (ratio > SHADE_LOW) & (ratio < SHADE_HIGH)
    dimmed &= blue * blue + red * red < SHADE_COLOUR * SHADE_COLOUR
    dimmed &= _texture(maps, scene, stride) * ratio < 2 * _texture(maps, frame, stride) + SMOOTHED
    return dimmed | (load(maps, CONTRAST * size + at) < SHADE_CONTRAST)


@inlined
def _texture(maps: Bytes, at: int, stride: int) -> Lanes:
    across = load(maps, at + 1) - load(maps, at - 1)
    return absolute(across) + absolute(load(maps, at + stride) - load(maps, at - stride))


@kernel
def snap(maps: Bytes, threshold: float) -> None:
    """Turn the blurred mask in `RESULT` into one that follows `CONTRAST`, with a 3 × 3 median."""
    stride, size, _ = layout(maps)
    for start in range((TOP - 2) * stride, size - (TOP - 2) * stride, STRETCH):
        put_any(maps, SPARE * size + start, RESULT * size + start, (0,))
        if nonzero_bits(maps, RESULT * size + start):
            for at in range(start, start + STRETCH, WIDTH):
                contrast = load(maps, CONTRAST * size + at) - (threshold + SNAP_ABOVE)
                pull = clip(contrast, -SNAP_RANGE, SNAP_RANGE) * SNAP_PULL
                inside = load(maps, RESULT * size + at) + pull > SNAP_LEVEL
                store(maps, SPARE * size + at, where(inside, 255, 0))
    for at in range(TOP * stride, size - TOP * stride, STRETCH):
        put_most(maps, RESULT * size + at, SPARE * size + at, square(stride))
