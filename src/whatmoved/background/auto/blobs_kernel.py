"""Measuring and painting blobs, and voting on whose their outlines are."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.auto.maps import BACKGROUND, CONTRAST, FRAME, LEFT, SOLID, TOP, layout
from whatmoved.parameters import Parameters
from whatmoved.regions.components import LABEL, ROW, START, STOP, Table
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes

Sums = NDArray[np.float64]

_REACH, _DEPTH = 2, 4
"""How far outside and inside an outline it is probed."""


@kernel
def sum_over(runs: Table, picture: Bytes, sums: Sums) -> None:
    """Add up each blob's pixels."""
    for run in range(len(runs)):
        line, amount = picture[runs[run, ROW], runs[run, START] : runs[run, STOP]], 0
        for x in range(len(line)):
            amount += line[np.uint64(x)]
        sums[runs[run, LABEL]] += amount


@kernel
def paint(runs: Table, chosen: NDArray[np.bool_], value: int, grow: int, picture: Bytes) -> None:
    """Give a value to the pixels of the chosen blobs, grown on every side."""
    for run in range(len(runs)):
        if chosen[runs[run, LABEL]]:
            for y in range(runs[run, ROW] - grow, runs[run, ROW] + grow + 1):
                picture[y, runs[run, START] - grow : runs[run, STOP] + grow] = value


@kernel
def probe_outlines(
    runs: Table, maps: Bytes, flat: Bytes, width: int, votes: Sums, p: Parameters
) -> None:
    """Vote along the blobs' share of the outline of `SOLID`: for, against, and the places asked."""
    stride, size, _ = layout(maps)
    solid, reach = SOLID * size, _REACH
    for run in range(len(runs)):
        y, x1, x2, blob = runs[run, ROW], runs[run, START], runs[run, STOP], runs[run, LABEL]
        row = y * stride
        if y & 1:
            if x1 - reach >= LEFT and not flat[solid + row + x1 - 1]:
                _probe(flat, size, row + x1, -1, stride, votes, blob, p)
            if x2 + reach <= LEFT + width and not flat[solid + row + x2]:
                _probe(flat, size, row + x2 - 1, 1, stride, votes, blob, p)
        for side in (-1, 1):
            if TOP <= y + side * reach < maps.shape[1] - TOP:
                for at in range(row + (x1 | 1), row + x2, 2):
                    if not flat[np.uint64(solid + at + side * stride)]:
                        _probe(flat, size, at, side * stride, 1, votes, blob, p)


@kernel
def _probe(
    flat: Bytes,
    size: int,
    at: int,
    outwards: int,
    along: int,
    votes: Sums,
    blob: int,
    p: Parameters,
) -> None:
    """Compare the step across the outline in the frame with the step in the scene."""
    outside = at + outwards * _REACH
    if flat[SOLID * size + outside]:
        return
    frame, scene = FRAME * size, BACKGROUND * size
    inside, most = at, -1
    for depth in range(_DEPTH):
        here = at - depth * outwards
        if not flat[SOLID * size + here]:
            break
        if flat[CONTRAST * size + here] > most:
            inside, most = here, flat[CONTRAST * size + here]
    seen = _gap(flat, frame + inside, frame + outside, along, size)
    known = min(
        _gap(flat, scene + inside, scene + outside, along, size),
        _gap(flat, scene + inside, frame + outside, along, size),
    )
    vote = (seen - known) / (seen + known + p.half_vote_step)
    votes[0 if vote > 0 else 1, blob] += 2 * abs(vote)
    votes[2, blob] += 2


@inlined
def _gap(flat: Bytes, one: int, other: int, along: int, size: int) -> float:
    """A difference of colour, over three pixels along the outline so that fine texture cancels."""
    gap = 0
    for channel in range(3):
        step = 0
        for side in range(-1, 2):
            at = channel * size + side * along
            step = step + flat[np.uint64(one + at)] - flat[np.uint64(other + at)]
        gap += abs(step) * (2 if channel else 1)
    return gap / 3
