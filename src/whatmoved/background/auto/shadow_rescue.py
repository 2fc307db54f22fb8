"""Grey objects, which pass for shadow but for the crisp edge all round them."""

from typing import Any

import numpy as np

from whatmoved.background.auto.blobs_kernel import Sums
from whatmoved.background.auto.maps import CANDIDATE, DIM, EVIDENCE, LEFT, TOP, layout
from whatmoved.parameters import Parameters
from whatmoved.regions.components import LABEL, ROW, START, STOP, Table
from whatmoved.simd.compiler import kernel
from whatmoved.simd.memory import Bytes


@kernel
def rescue_from_shadow(
    runs: Table, blobs: Any, maps: Bytes, flat: Bytes, width: int, rims: Sums, p: Parameters
) -> bool:
    """Make candidates of the rimmed blobs of `DIM`, and say whether there were any.

    `rims` starts as zeros: a row for the places on each outline, and one for those with a rim.
    """
    stride, size, _ = layout(maps)
    for run in range(len(runs)):
        y, x1, x2, blob = runs[run, ROW], runs[run, START], runs[run, STOP], runs[run, LABEL]
        if blobs[blob].area < p.rescue_area:
            continue
        for side in range(4):
            outwards = (-1, 1, -stride, stride)[side]
            in_view = (x1 > LEFT, x2 < LEFT + width, y > TOP, y < maps.shape[1] - TOP - 1)[side]
            first, last = x2 - 1 if side == 1 else x1, x1 + 1 if side == 0 else x2
            for x in range(first, last if in_view else first):
                at = y * stride + x + outwards
                if not flat[np.uint64(DIM * size + at)]:
                    at += EVIDENCE * size
                    rims[0, blob] += 1
                    rims[1, blob] += max(flat[at], flat[at + outwards]) > p.rescue_evidence
    found = False
    for run in range(len(runs)):
        y, blob = runs[run, ROW], runs[run, LABEL]
        if rims[1, blob] > p.rescue_rim * rims[0, blob]:
            found = True
            for x in range(runs[run, START] - 1, runs[run, STOP] + 1):
                for row in range(max(y - 1, TOP), min(y + 2, maps.shape[1] - TOP)):
                    maps[CANDIDATE, row, min(max(x, LEFT), LEFT + width - 1)] = 255
    return found
