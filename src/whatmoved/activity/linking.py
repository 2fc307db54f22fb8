"""Joining tracks into a known number of animals.

An animal that hides or rests comes back as a new track, and a hand or a reflection has a track
too. The tracks with the most evidence are taken first, as far as an animal is free for them.
"""

import math
from bisect import bisect_left, insort
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from whatmoved.activity.sightings import Rows

_SIZE_RATIO = 8
"""A track with this many times more or less area than the main one is something else."""

_BLIP = 0.2
"""Seconds. A shorter leftover of a track fills no gap."""


class Linked(NamedTuple):
    """An animal's sightings, and the tracks that they came from, the longest first."""

    sightings: Rows
    tracks: list[int]


class _Stretch(NamedTuple):
    start: float
    end: float
    track: int
    rows: Rows


def link_animals(tracks: Mapping[int, Rows], count: int) -> list[Linked]:
    """Up to `count` animals, in the order in which they were first seen."""
    animals: list[list[_Stretch]] = []
    for stretch in sorted(_select(tracks, count), key=lambda each: each[:3]):
        free = [each for each in animals if each[-1].end < stretch.start]
        nearest = min(free, key=lambda each: _jump(each[-1], stretch), default=None)
        # While an animal is yet to be seen, only one that is close by can be the same.
        if nearest is None or (len(animals) < count and _jump(nearest[-1], stretch) > 3):
            animals.append([stretch])
        else:
            nearest.append(stretch)
    return [
        Linked(
            np.concatenate([each.rows for each in animal]),
            [each.track for each in sorted(animal, key=lambda each: -len(each.rows))],
        )
        for animal in animals
    ]


def _select(tracks: Mapping[int, Rows], count: int) -> list[_Stretch]:
    """The parts of tracks to keep, of which no more than `count` are ever in view at once."""
    if not tracks:
        return []
    order = sorted(tracks, key=lambda track: -float(np.sqrt(tracks[track]["area"]).sum()))
    usual = float(np.median(tracks[order[0]]["area"]))
    starts: list[float] = []
    ends: list[float] = []
    chosen = []
    for track in order:
        rows = tracks[track]
        if not usual / _SIZE_RATIO <= np.median(rows["area"]) <= usual * _SIZE_RATIO:
            continue
        times = rows["time"]
        # It is cut wherever all the animals are accounted for, even between its sightings.
        edges = starts[bisect_left(starts, times[0]) : bisect_left(starts, times[-1])]
        probes = np.concatenate([times, edges])
        busy = np.searchsorted(starts, probes, "right") - np.searchsorted(ends, probes) >= count
        parts = np.searchsorted(np.sort(probes[busy]), times)
        rows, parts = rows[~busy[: len(times)]], parts[~busy[: len(times)]]
        for part in np.split(rows, np.flatnonzero(np.diff(parts)) + 1):
            if len(part) and part["time"][-1] - part["time"][0] >= _BLIP:
                chosen.append(_Stretch(part["time"][0], part["time"][-1], track, part))
                insort(starts, chosen[-1].start)
                insort(ends, chosen[-1].end)
    return chosen


def _jump(before: _Stretch, after: _Stretch) -> float:
    """From the end of one to the start of the other, in the animal's own sizes."""
    distance = math.dist(before.rows["centroid"][-1], after.rows["centroid"][0])
    return distance / math.sqrt(max(float(np.median(after.rows["area"])), 1))
