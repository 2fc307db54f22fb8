"""How large objects usually are at each height in the picture, learned from clean tracks."""

import math
from typing import Any

import numpy as np

from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined
from whatmoved.simd.memory import Floats

BAND = 16
"""Rows of the mask that share one estimate."""


def new_sizes(height: int) -> Floats:
    """For each band of rows: the log of the usual area, and the seconds of tracks behind it."""
    return np.zeros((height // BAND + 2, 2), np.float32)


@inlined
def learn_size(area: float, foot: float, elapsed: float, sizes: Floats, p: Parameters) -> None:
    """A running estimate that leans to the small side, since large blobs are often two objects."""
    for band in range(int(foot / BAND), int(foot / BAND) + 2):
        sizes[band, 1] = min(sizes[band, 1] + elapsed, p.restless_seconds)
        error = math.log(area) - sizes[band, 0]
        rate = elapsed / (sizes[band, 1] + 1e-6)
        sizes[band, 0] += rate * (error if error < 0 or rate > 0.5 else min(error, 0.5))


@inlined
def usual_area(foot: float, sizes: Floats, p: Parameters) -> float:
    """That of an object which stands at this height; infinite while it is unknown."""
    band = int(foot / BAND + 0.5)
    return math.exp(sizes[band, 0]) if sizes[band, 1] > p.least_confidence else math.inf


@inlined
def are_two(one: Any, other: Any, sizes: Floats, p: Parameters) -> Any:
    """Whether each part is enough for an object where it stands, and both are too much for one."""
    first = one.area / usual_area(one.box[3], sizes, p)
    second = other.area / usual_area(other.box[3], sizes, p)
    return (min(first, second) > p.whole_share) & (first + second > p.room_for_two)
