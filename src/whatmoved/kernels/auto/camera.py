"""What changes a whole picture: the camera's shake, and the light."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.kernels.auto.distance import BLACK
from whatmoved.kernels.auto.maps import *
from whatmoved.kernels.compiler import kernel
from whatmoved.kernels.lanes import *
from whatmoved.kernels.memory import WIDTH, load
from whatmoved.kernels.mixture import Bytes, Floats

TILES = 4
SPAN = 6.0
WORST_DIFFERENCE = 30.0
ALIKE = 0.6
FLAT = 100.0
CALM_VOTE = 0.02


@kernel
def mismatch(luma: Bytes, dx: int, dy: int, maps: Bytes, tiles: Floats) -> float:
    """The mean difference between the scene and the frame read `dx`, `dy` further on."""
    stride, size, _ = layout(maps)
    height, width = luma.shape
    left, top = max(-dx, 0), max(-dy, 0)
    span = int(SPAN)
    groups, rows = (width - abs(dx) - span) // WIDTH, height - abs(dy) - span
    whole = 0.0
    for down in range(TILES):
        for along in range(TILES):
            difference, count = spread(0), 0
            for y in range(top + rows * down // TILES, top + rows * (down + 1) // TILES, 8):
                for group in range(groups * along // TILES, groups * (along + 1) // TILES):
                    x = left + group * WIDTH
                    scene, at = SCENE * size + place(y, 0, stride) + x, (y + dy) * width + x + dx
                    offset = load(luma, at) - load(maps, scene)
                    further = load(luma, at + span * width + span) - load(maps, scene + span * stride + span)
                    difference += minimum(absolute(offset - further), WORST_DIFFERENCE)
                    count += WIDTH
            tiles[down, along] = across(difference) / max(count, 1)
            whole += tiles[down, along]
    return whole / TILES**2


@kernel
def measure_light(maps: Bytes, cells: Floats, votes: NDArray[np.float64]) -> float:
    """The picture's gain over the scene, as a median of the cells whose texture is unchanged.

    A cell is 16 × 8 pixels. Each gets that trust, and its own gain times it.
    """
    stride, size, columns = layout(maps)
    height = maps.shape[1] - 2 * TOP
    votes[:] = 0
    for cell_row in range(len(cells)):
        for column in range(columns):
            lit = known = energy = scene_energy = product = spread(0)
            for row in range(cell_row * 8, min(cell_row * 8 + 8, height), 2):
                frame = FRAME * size + place(row, column, stride)
                scene = frame + (SCENE - FRAME) * size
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
            votes[int(gain / (1 + gain) * (len(votes) - 1) + 0.5)] += trust + CALM_VOTE
    remaining, median = votes.sum() / 2, -1
    while remaining > 0:
        median += 1
        remaining -= votes[median]
    return median / (len(votes) - 1 - median)
