"""Which blobs are objects, and under which ones learning must wait."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.auto.blobs_kernel import Sums
from whatmoved.background.auto.maps import (
    BACKGROUND,
    CLUTTER,
    CONTRAST,
    CORE,
    FRAME,
    OBJECT,
    SOLID,
    TOP,
    WAS_SOLID,
)
from whatmoved.regions.components import LABEL, ROW, START, STOP, Table
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes

# An object has this much core, and this share of the votes along an outline this sharp.
MASS, VOTE, SHARPNESS = 200.0, 0.35, 0.14
LIKELY_VOTE = 0.45
CERTAIN_VOTE, CERTAIN_SHARPNESS = 0.85, 0.25
CLUMP_AREA, CLUMP_CLUTTER = 800.0, 1.0
"""A blob this small, over this much clutter, may be leaves, and is never guarded firmly."""

# A large blob with a soft outline may be sunlight, so its further pixels each owe some core.
SOFT_AREA, SOFT, SOFT_COST = 1000.0, 0.35, 12.0

SAME_TEXTURE = 0.6
"""Where frame and scene have gradients that correlate this well, only the light has changed."""

# A grey object passes for shadow and has little core, but is large within a crisp outline.
CRISP_EDGE, CRISP_AREA = 0.3, 60.0

# A speck is too small for a core, but stands out sharply, alone in a calm place.
SPECK_AREA, SPECK_CONTRAST, SPECK_CLUTTER = 40.0, 30.0, 0.5
_SPECK_FLOOR, _SPECK_ROOM = 56, TOP

# More is asked of every blob while small ones keep appearing, as in snow.
FLAKE_MASS, FLAKE_AREA, MOST_FLURRY = 120.0, 150.0, 10.0
OVERLAP = 0.2
"""A blob is new if less than this share of it was in one a frame ago."""

# A ghost must last until it can be absorbed whole, even while its object still touches it.
HAUNTED, CRISP = 0.2, 0.5

_MASS, _OLD, _KNOWN, _BOLD, _DARKER, _CLUTTER, _EDGES, _OLD_EDGES, _SHARED = range(9)
MEASURES = 9
VERDICTS = 5
"""Kept, a speck, guarded, guarded firmly, and not an object a frame ago."""


@kernel
def judge(
    runs: Table,
    blobs: Any,
    maps: Bytes,
    votes: Sums,
    strictness: float,
    flurry: float,
    sums: Sums,
    verdicts: NDArray[np.bool_],
) -> int:
    """Write the `VERDICTS` on the blobs of `SOLID`, and count the flakes. `sums` starts as 0."""
    _measure(runs, maps, sums)
    flakes, doubt = 0, strictness * min(max(flurry, 1), 1 + MOST_FLURRY)
    for index in range(len(blobs)):
        area, mass = blobs[index].area, sums[_MASS, index]
        seen, known, outline = votes[0, index], votes[1, index], votes[2, index]
        vote, sharpness = (seen + 1) / (seen + known + 2), seen / (outline + 1)
        is_new, was_object = sums[_OLD, index] < OVERLAP * 255 * area, sums[_KNOWN, index] > 0
        flakes += is_new & (mass > FLAKE_MASS) & (area < FLAKE_AREA)

        grey = (sums[_DARKER, index] > 0) & (area * (sharpness - CRISP_EDGE) > CRISP_AREA * doubt)
        owed = max(area - SOFT_AREA, 0) * SOFT_COST * max(1 - sharpness / SOFT, 0)
        shared = sums[_SHARED, index] * abs(sums[_SHARED, index])
        lit = shared > SAME_TEXTURE**2 * (sums[_EDGES, index] + area) * (
            sums[_OLD_EDGES, index] + area
        )
        strong = (grey | (mass > MASS * doubt + owed)) & (not lit)
        outlined = (vote > VOTE) & (sharpness > SHARPNESS * min(strictness, 1))
        clear = outlined & (vote > LIKELY_VOTE)
        haunted = (known > HAUNTED * outline) & (seen + known > CRISP * outline)
        certain = strong & (vote > CERTAIN_VOTE) & (sharpness > CERTAIN_SHARPNESS)
        certain &= (area > CLUMP_AREA) | (sums[_CLUTTER, index] < CLUMP_CLUTTER * area)
        speck = (area < SPECK_AREA) & (sums[_BOLD, index] > SPECK_CONTRAST * doubt)
        speck = speck & (clear | was_object) & (not is_new) and _is_alone(blobs[index], maps)
        kept, guarded = speck | (strong & outlined), speck | (strong & (clear | haunted))
        fresh = (kept | guarded) & (not was_object)
        for row, verdict in enumerate((kept, speck, guarded, certain, fresh)):
            verdicts[row, index] = verdict
    return flakes


@inlined
def _measure(runs: Table, maps: Bytes, sums: Sums) -> None:
    for run in range(len(runs)):
        y, blob = np.uint64(runs[run, ROW]), runs[run, LABEL]
        mass = old = known = bold = darker = clutter = edges = old_edges = shared = 0
        for x in range(np.uint64(runs[run, START]), np.uint64(runs[run, STOP])):
            mass += maps[CORE, y, x]
            old += maps[WAS_SOLID, y, x]
            clutter += maps[CLUTTER, y, x]
            known += maps[OBJECT, y, x]
            bold += max(maps[CONTRAST, y, x] - _SPECK_FLOOR, 0)
            darker = darker + maps[BACKGROUND, y, x] - maps[FRAME, y, x]
            step, old_step = _slope(maps[FRAME], y, x), _slope(maps[BACKGROUND], y, x)
            edges, old_edges = edges + step * step, old_edges + old_step * old_step
            shared += step * old_step
        for row, amount in enumerate(
            (mass, old, known, bold, darker, clutter, edges, old_edges, shared)
        ):
            sums[row, blob] += amount


@inlined
def _slope(luma: Bytes, y: Any, x: Any) -> Any:
    one = np.uint64(1)
    return np.int32(luma[y + one, x + one]) - np.int32(luma[y, x])


@inlined
def _is_alone(blob: Any, maps: Bytes) -> Any:
    solid = clutter = count = 0
    for y in range(int(blob.y1) - _SPECK_ROOM, int(blob.y2) + _SPECK_ROOM):
        for x in range(int(blob.x1) - _SPECK_ROOM, min(int(blob.x2) + _SPECK_ROOM, maps.shape[2])):
            solid, clutter = solid + maps[SOLID, y, x], clutter + maps[CLUTTER, y, x]
            count += 1
    return (solid == 255 * blob.area) & (clutter < SPECK_CLUTTER * count)
