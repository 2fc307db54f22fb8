"""Refining objects' outlines: cast shadows go, and the rest is drawn to the contrast."""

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
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import Flags, Lanes, absolute, any_of, clip, spread, where
from whatmoved.simd.memory import WIDTH, Bytes, load, store
from whatmoved.simd.stretches import STRETCH, nonzero_bits, put_any, put_most


@kernel
def find_shadows(maps: Bytes, p: Parameters) -> None:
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
                body += where(_is_shaded(maps, at, stride, size, p), 0, 1) - p.body_share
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
def _is_shaded(maps: Bytes, at: int, stride: int, size: int, p: Parameters) -> Flags:
    frame, scene = FRAME * size + at, BACKGROUND * size + at
    ratio = (load(maps, frame) + p.luma_offset) / (load(maps, scene) + p.luma_offset)
    blue = load(maps, frame + size) - 128 - (load(maps, scene + size) - 128) * ratio
    red = load(maps, frame + 2 * size) - 128 - (load(maps, scene + 2 * size) - 128) * ratio
    blue, red = blue - p.sky_blue * (1 - ratio), red - p.sky_red * (1 - ratio)
    dimmed = (ratio > p.shadow_low) & (ratio < p.shadow_high)
    dimmed &= blue * blue + red * red < p.shadow_colour * p.shadow_colour
    dimmed &= (
        _texture(maps, scene, stride) * ratio
        < 2 * _texture(maps, frame, stride) + p.shadow_smoothing
    )
    return dimmed | (load(maps, CONTRAST * size + at) < p.shadow_contrast)


@inlined
def _texture(maps: Bytes, at: int, stride: int) -> Lanes:
    across = load(maps, at + 1) - load(maps, at - 1)
    return absolute(across) + absolute(load(maps, at + stride) - load(maps, at - stride))


@kernel
def snap(maps: Bytes, threshold: float, p: Parameters) -> None:
    """Turn the blurred mask in `RESULT` into one that follows `CONTRAST`, with a 3 × 3 median."""
    stride, size, _ = layout(maps)
    for start in range((TOP - 2) * stride, size - (TOP - 2) * stride, STRETCH):
        put_any(maps, SPARE * size + start, RESULT * size + start, (0,))
        if nonzero_bits(maps, RESULT * size + start):
            for at in range(start, start + STRETCH, WIDTH):
                contrast = load(maps, CONTRAST * size + at) - threshold
                pull = clip(contrast, -p.snap_range, p.snap_range) * p.snap_pull
                inside = load(maps, RESULT * size + at) + pull > p.snap_level
                store(maps, SPARE * size + at, where(inside, 255, 0))
    for at in range(TOP * stride, size - TOP * stride, STRETCH):
        put_most(maps, RESULT * size + at, SPARE * size + at, square(stride))
