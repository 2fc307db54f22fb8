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
from whatmoved.parameters import Parameters
from whatmoved.regions.components import LABEL, ROW, START, STOP, Table
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes

_SPECK_ROOM = TOP


_MASS, _OLD, _KNOWN, _BOLD, _DARKER, _CLUTTER, _EDGES, _OLD_EDGES, _SHARED = range(9)
MEASURES = 9
VERDICTS = 5
"""Kept, a speck, kept from learning, firmly so, and only lit."""


@kernel
def judge(
    runs: Table,
    blobs: Any,
    maps: Bytes,
    votes: Sums,
    strictness: float,
    sums: Sums,
    verdicts: NDArray[np.bool_],
    p: Parameters,
) -> None:
    """Write the `VERDICTS` on the blobs of `SOLID`. `sums` starts as 0."""
    _measure(runs, maps, sums, p)
    for index in range(len(blobs)):
        area, mass = blobs[index].area, sums[_MASS, index]
        seen, known, outline = votes[0, index], votes[1, index], votes[2, index]
        vote, sharpness = (seen + 1) / (seen + known + 2), seen / (outline + 1)
        is_new, was_object = sums[_OLD, index] < 1, sums[_KNOWN, index] > 0

        grey = (sums[_DARKER, index] > 0) & (
            area * (sharpness - p.crisp_edge) > p.crisp_area * strictness
        )
        owed = max(area - p.soft_area, 0) * p.soft_cost * max(1 - sharpness / p.soft_sharpness, 0)
        # Light changes the brightness and leaves the texture.
        texture = np.sqrt((sums[_EDGES, index] + area) * (sums[_OLD_EDGES, index] + area))
        lit = sums[_SHARED, index] > p.same_texture * texture
        lit &= abs(sums[_DARKER, index]) > p.luma_noise * area
        strong = (grey | (mass > p.core_mass * strictness + owed)) & (not lit)
        outlined = (vote > p.outline_vote) & (sharpness > p.outline_sharpness * min(strictness, 1))
        clear = outlined & (vote > p.likely_vote)
        haunted = (known > p.ghost_edge_share * outline) & (seen + known > p.crisp_share * outline)
        certain = strong & (vote > p.certain_vote) & (sharpness > p.certain_sharpness)
        certain &= (area > p.clump_area) | (sums[_CLUTTER, index] < area)
        speck = (area < p.speck_area) & (sums[_BOLD, index] > p.speck_contrast * strictness)
        speck = speck & (clear | was_object) & (not is_new) and _is_alone(blobs[index], maps, p)
        kept, guarded = speck | (strong & outlined), speck | (strong & (clear | haunted))
        for row, verdict in enumerate((kept, speck, guarded, certain, lit)):
            verdicts[row, index] = verdict


@inlined
def _measure(runs: Table, maps: Bytes, sums: Sums, p: Parameters) -> None:
    floor = int(p.speck_floor)
    for run in range(len(runs)):
        y, blob = np.uint64(runs[run, ROW]), runs[run, LABEL]
        mass = old = known = bold = darker = clutter = edges = old_edges = shared = 0
        for x in range(np.uint64(runs[run, START]), np.uint64(runs[run, STOP])):
            mass += maps[CORE, y, x]
            old += maps[WAS_SOLID, y, x]
            clutter += maps[CLUTTER, y, x]
            known += maps[OBJECT, y, x]
            bold += max(maps[CONTRAST, y, x] - floor, 0)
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
def _is_alone(blob: Any, maps: Bytes, p: Parameters) -> Any:
    solid = clutter = count = 0
    for y in range(int(blob.y1) - _SPECK_ROOM, int(blob.y2) + _SPECK_ROOM):
        for x in range(int(blob.x1) - _SPECK_ROOM, min(int(blob.x2) + _SPECK_ROOM, maps.shape[2])):
            solid, clutter = solid + maps[SOLID, y, x], clutter + maps[CLUTTER, y, x]
            count += 1
    return (solid == 255 * blob.area) & (clutter < p.speck_clutter * count)
