"""Refining objects' outlines: cast shadows go, and the rest is drawn to the contrast."""

from whatmoved.background.auto.distance import BLACK
from whatmoved.background.auto.filters import square
from whatmoved.background.auto.maps import (
    BACKGROUND,
    CONTRAST,
    FRAME,
    OBJECT,
    RESULT,
    SHADOW,
    SPARE,
    TOP,
    layout,
    place,
)
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import Flags, Lanes, absolute, any_of, clip, spread, where
from whatmoved.simd.memory import WIDTH, Bytes, load, store
from whatmoved.simd.stretches import STRETCH, nonzero_bits, put_any, put_most

# Shade is the scene, dimmed to within these ratios, and a little bluer from the sky.
SHADOW_LOW, SHADOW_HIGH = 0.36, 1.15
SKY_BLUE, SKY_RED = 6.0, -3.6
SHADOW_COLOUR = 6.0
SHADOW_CONTRAST = 40.0
SMOOTHED = 4.0
"""The texture that a codec may wipe from shadow. A surface that hides more is no shadow."""
BODY_SHARE = 0.1
"""A column of an object is body, not shadow, if more than this share of it is unlike shadow."""

# Near its outline, a pixel is pulled into an object or out of it by its own contrast.
SNAP_ABOVE, SNAP_PULL, SNAP_RANGE = 2.0, 4.0, 30.0
SNAP_LEVEL = 190.0


@kernel
def find_shadows(maps: Bytes) -> None:
    """Move from `RESULT` to an empty `SHADOW` the columns that look like shadow from top to bottom.

    A grey coat looks like shadow too, but has a head above it or feet below.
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
                store(maps, SHADOW * size + at, where(inside, where(body < 1, 255, 1), 0))
                top, bottom = min(top, row), row
            body = where(inside, body, 0)
        below = spread(0)
        for row in range(bottom, top - 1, -1):
            at = place(row, column, stride)
            here = load(maps, SHADOW * size + at)
            below = where((here > 0) & (below > 0), below, here)
            store(maps, SHADOW * size + at, where(below > 1, 255, 0))
            store(maps, RESULT * size + at, where(below == 1, 255, 0))


@inlined
def _is_shaded(maps: Bytes, at: int, stride: int, size: int) -> Flags:
    frame, scene = FRAME * size + at, BACKGROUND * size + at
    ratio = (load(maps, frame) + BLACK) / (load(maps, scene) + BLACK)
    blue = load(maps, frame + size) - 128 - (load(maps, scene + size) - 128) * ratio
    red = load(maps, frame + 2 * size) - 128 - (load(maps, scene + 2 * size) - 128) * ratio
    blue, red = blue - SKY_BLUE * (1 - ratio), red - SKY_RED * (1 - ratio)
    dimmed = (ratio > SHADOW_LOW) & (ratio < SHADOW_HIGH)
    dimmed &= blue * blue + red * red < SHADOW_COLOUR * SHADOW_COLOUR
    dimmed &= _texture(maps, scene, stride) * ratio < 2 * _texture(maps, frame, stride) + SMOOTHED
    return dimmed | (load(maps, CONTRAST * size + at) < SHADOW_CONTRAST)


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
