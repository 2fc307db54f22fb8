"""Block matching of gradients between the frame and the background."""

from whatmoved.background.auto.maps import BACKGROUND, layout, place
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import kernel
from whatmoved.simd.lanes import absolute, across, minimum, spread
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load

TILES = 4

_SPAN = 6
"""Steps between pixels this far apart are compared, since light hardly changes those."""
_ROW_STEP = 7
"""Odd, so that it samples alike the rows that learn in turn."""


@kernel
def mismatch(luma: Bytes, dx: int, dy: int, maps: Bytes, tiles: Floats, p: Parameters) -> float:
    """The mean difference between the scene and the frame read `dx`, `dy` further on.

    `tiles` gets the same for each of 4 × 4 parts of the picture.
    """
    stride, size, _ = layout(maps)
    height, width = luma.shape
    left, top = max(-dx, 0), max(-dy, 0)
    groups, rows = (width - abs(dx) - _SPAN) // WIDTH, height - abs(dy) - _SPAN
    whole = 0.0
    for down in range(TILES):
        for along in range(TILES):
            difference, count = spread(0), 0
            # The same rows of the scene for every shift, or stripes in it would favour some.
            first = -(-(top + rows * down // TILES) // _ROW_STEP) * _ROW_STEP
            for y in range(first, top + rows * (down + 1) // TILES, _ROW_STEP):
                for group in range(groups * along // TILES, groups * (along + 1) // TILES):
                    x = left + group * WIDTH
                    scene, at = (
                        BACKGROUND * size + place(y, 0, stride) + x,
                        (y + dy) * width + x + dx,
                    )
                    step = load(luma, at + _SPAN * (width + 1)) - load(luma, at)
                    known = load(maps, scene + _SPAN * (stride + 1)) - load(maps, scene)
                    difference += minimum(absolute(step - known), p.shift_outlier)
                    count += WIDTH
            tiles[down, along] = across(difference) / max(count, 1)
            whole += tiles[down, along]
    return whole / TILES**2
