"""Which of two pieces' tracks are one object, from the frames that both have seen."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from whatmoved.activity.sightings import Rows
from whatmoved.parameters import DEFAULTS as p

WINDOW = 10.0
"""Seconds before a seam over which tracks are compared."""

_MEMORY = 0.5
"""Seconds. Either piece may have swapped two ids earlier on, so the last frames decide."""

_SAME, _INSIDE = 0.2, 0.5


class Matching(NamedTuple):
    """By the later piece's ids.

    Attributes:
        continued: The earlier track that it carries on.
        covered: The earlier track that holds most of it before the seam, if any does.
    """

    continued: dict[int, int]
    covered: dict[int, int]


def match_tracks(earlier: Mapping[int, Rows], later: Mapping[int, Rows], seam: float) -> Matching:
    """`earlier` holds each track's sightings in the `WINDOW`."""
    pairs, covered = [], {}
    for new, rows in later.items():
        if rows["time"][0] > seam or rows["time"][-1] < seam - WINDOW:
            continue
        most = _INSIDE
        for old, known in earlier.items():
            times, same, inside = _compare(known, rows)
            if not len(times):
                continue
            weights = np.exp((times - times[-1]) / _MEMORY)
            if (share := np.average(inside, weights=weights)) > most:
                covered[new], most = old, share
            is_open = known["time"][-1] >= seam - p.hidden_seconds and rows["time"][-1] > seam
            if is_open and max(np.average(same, weights=weights), share - _INSIDE) > _SAME:
                pairs.append((-float(same @ np.exp((times - seam) / _MEMORY)), new, old))
    continued: dict[int, int] = {}
    for _, new, old in sorted(pairs):
        if new not in continued and old not in continued.values():
            continued[new] = old
    return Matching(continued, covered)


def _compare(one: Rows, other: Rows) -> tuple[Rows, Rows, Rows]:
    """The frames with both: their times, and the boxes' intersection over union and smaller."""
    times, here, there = np.intersect1d(one["time"], other["time"], return_indices=True)
    a, b = one["box"][here].astype(float), other["box"][there].astype(float)
    both = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
    areas = np.array([(each[:, 2:] - each[:, :2]).prod(axis=1) for each in (a, b)]).clip(1)
    return times, both / (areas.sum(axis=0) - both), both / areas.min(axis=0)
