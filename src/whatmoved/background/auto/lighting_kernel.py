"""The frame's gain over the background, cell by cell."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.auto.maps import BACKGROUND, FRAME, LEFT, OBJECT, TOP, layout, place
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import across, spread, stack, total
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load

CELL_ROWS = 8


@kernel
def measure_light(
    maps: Bytes, cells: Floats, votes: NDArray[np.float64], p: Parameters
) -> tuple[float, float, float, float]:
    """Compare the frame with the scene in cells of 16 × 8 pixels.

    Each cell gets its trust, from 0 to 1 as its texture is unchanged, and its gain times that.

    Returns:
        The trusted cells' median gain, the mean trust, and the mean chroma of frame and scene.
    """
    stride, size, columns = layout(maps)
    height = maps.shape[1] - 2 * TOP
    votes[:] = 0
    trusted = voted = 0.0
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
                lit, known = lit + now + p.luma_offset, known + before + p.luma_offset
                energy += total(edges * edges)
                scene_energy += total(old_edges * old_edges)
                product += total(edges * old_edges)
            gain = across(lit) / across(known)
            scale = np.sqrt(
                (across(energy) + p.flat_energy) * (across(scene_energy) + p.flat_energy)
            )
            trust = max(across(product) / scale - p.same_texture, 0) / (1 - p.same_texture)
            cells[cell_row, column, 0], cells[cell_row, column, 1] = trust, trust * gain
            covered = maps[OBJECT, TOP + top, LEFT + column * WIDTH + WIDTH // 2] > 0
            flat_vote = 0.0 if covered else p.flat_vote
            voted += trust + flat_vote
            votes[int(gain / (1 + gain) * (len(votes) - 1) + 0.5)] += trust + flat_vote
            trusted += trust
    count = len(cells) * columns
    colour, scene_colour = _colour(maps, FRAME, p), _colour(maps, BACKGROUND, p)
    remaining, median = voted / 2, -1 if voted else len(votes) // 2
    while remaining > 0:
        median += 1
        remaining -= votes[median]
    return median / (len(votes) - 1 - median), trusted / count, colour, scene_colour


@inlined
def _colour(maps: Bytes, first: int, p: Parameters) -> float:
    """The mean chroma of runs of 16 pixels, which noise has little of, less any overall tint."""
    stride, size, columns = layout(maps)
    rows = range(0, maps.shape[1] - 2 * TOP, 2 * CELL_ROWS)
    count, colour = len(rows) * columns, 0.0
    for channel in range(first + 1, first + 3):
        sums = spread(0)
        for row in rows:
            for column in range(columns):
                sums += load(maps, channel * size + place(row, column, stride))
        grey = min(max(across(sums) / WIDTH / count, 128 - p.grey_tint), 128 + p.grey_tint)
        for row in rows:
            for column in range(columns):
                chroma = across(load(maps, channel * size + place(row, column, stride))) / WIDTH
                colour += min(abs(chroma - grey), p.vivid_chroma)
    return colour / count
