"""The frame's gain over the background, cell by cell."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.auto.distance import BLACK
from whatmoved.background.auto.maps import BACKGROUND, FRAME, TOP, layout, place
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import across, spread, stack, total
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load

CELL_ROWS = 8

ALIKE = 0.6
"""The correlation of gradients above which a cell's texture counts as unchanged."""
FLAT = 50.0
"""Gradient energy that is no texture."""
FLAT_VOTE = 0.02
VIVID = 4.0
"""Chroma counts up to this, so that one red car does not colour a grey scene."""


@kernel
def measure_light(
    maps: Bytes, cells: Floats, votes: NDArray[np.float64]
) -> tuple[float, float, float, float]:
    """Compare the frame with the scene in cells of 16 × 8 pixels, using no mask.

    Each cell gets its trust, from 0 to 1 as its texture is unchanged, and its gain times that.

    Returns:
        The trusted cells' median gain, the mean trust, and the mean chroma of frame and scene.
    """
    stride, size, columns = layout(maps)
    height = maps.shape[1] - 2 * TOP
    votes[:] = 0
    trusted = colour = scene_colour = 0.0
    for cell_row in range(len(cells)):
        top = cell_row * CELL_ROWS
        for column in range(columns):
            lit = known = energy = scene_energy = product = spread(0)
            for row in range(top, min(top + CELL_ROWS, height), 4):
                frame = FRAME * size + place(row, column, stride)
                scene = frame + (BACKGROUND - FRAME) * size
                now, before = load(maps, frame), load(maps, scene)
                edges = stack((load(maps, frame + 1), load(maps, frame + stride))) - now
                old_edges = stack((load(maps, scene + 1), load(maps, scene + stride))) - before
                lit, known = lit + now + BLACK, known + before + BLACK
                energy += total(edges * edges)
                scene_energy += total(old_edges * old_edges)
                product += total(edges * old_edges)
            gain = across(lit) / across(known)
            scale = np.sqrt((across(energy) + FLAT) * (across(scene_energy) + FLAT))
            trust = max(across(product) / scale - ALIKE, 0) / (1 - ALIKE)
            cells[cell_row, column, 0], cells[cell_row, column, 1] = trust, trust * gain
            votes[int(gain / (1 + gain) * (len(votes) - 1) + 0.5)] += trust + FLAT_VOTE
            trusted += trust
            for channel in range(1, 3):
                at = channel * size + place(top, column, stride)
                colour += _tint(maps, FRAME * size + at)
                scene_colour += _tint(maps, BACKGROUND * size + at)
    count = len(cells) * columns
    remaining, median = (trusted + FLAT_VOTE * count) / 2, -1
    while remaining > 0:
        median += 1
        remaining -= votes[median]
    return median / (len(votes) - 1 - median), trusted / count, colour / count, scene_colour / count


@inlined
def _tint(maps: Bytes, at: int) -> float:
    """The chroma that 16 pixels share, which noise has little of."""
    return float(min(abs(across(load(maps, at)) / WIDTH - 128), VIVID))
