"""Pairing targets with blobs by one cost over place, size and appearance."""

import math
from typing import Any

import numpy as np

from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import bounds_of, grown, shared_area
from whatmoved.regions.components import Table, blobs_near, part_within
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes
from whatmoved.tracking.appearance import likeness
from whatmoved.tracking.targets import HIDDEN, box_of, length, predict, size_of

_LEAST_OVERLAP = 0.12
"""A blob hosts a target if this share of the smaller of the two lies in the predicted box."""


@kernel
def associate(
    targets: Any,
    blobs: Any,
    runs: Table,
    mask: Bytes,
    planes: Bytes,
    time: float,
    elapsed: float,
    p: Parameters,
) -> None:
    """Give each target its cheapest blob, by deferred acceptance. The rest merge, or are hidden."""
    for index in range(len(targets)):
        target = targets[index]
        predict(target, elapsed, p)
        target.blob, target.next, target.area = HIDDEN, -1, 0.0
        target.host, target.stay_cost = _host(target, blobs, runs, p), p.most_cost
        if target.host >= 0:
            misfit = 1 - likeness(target.appearance, mask, planes, box_of(target), p)
            target.stay_cost = p.merge_cost + p.appearance_weight * misfit
    for first in range(len(targets)):
        index = first
        while index >= 0:  # Whoever is outbid chooses again.
            label, cost = _cheapest(targets[index], blobs, mask, planes, time, p)
            targets[index].blob = label
            if label < 0:
                break
            blob = blobs[label]
            blob.cost, blob.owner, index = cost, index, blob.owner
    for index in range(len(targets)):
        target = targets[index]
        if target.blob < 0 and target.host >= 0:
            blob = blobs[target.host]
            target.blob, target.next, blob.owner = target.host, blob.owner, index


@inlined
def _host(target: Any, blobs: Any, runs: Table, p: Parameters) -> int:
    box, most, host = box_of(target), 0.0, HIDDEN
    first, last = blobs_near(blobs, box)
    for label in range(first, last):
        is_speck = blobs[label].area < p.speck_share * target.usual_area
        if not is_speck and shared_area(box, bounds_of(blobs[label])) > most:
            area = part_within(runs, label, box).area
            if area > max(most, _LEAST_OVERLAP * min(target.usual_area, blobs[label].area)):
                most, host = area, label
    return host


@inlined
def _cheapest(
    target: Any, blobs: Any, mask: Bytes, planes: Bytes, time: float, p: Parameters
) -> tuple[int, float]:
    """The blob that costs least, of those for which no other target has a better claim."""
    reach = _reach(target, time, p)
    choice, least = HIDDEN, target.stay_cost
    first, last = blobs_near(blobs, grown(box_of(target), reach, reach))
    for label in range(first, last):
        blob = blobs[label]
        limit = min(least, blob.cost if blob.owner >= 0 else np.inf)
        away = length((blob.x1 + blob.x2) / 2 - target.x, (blob.y1 + blob.y2) / 2 - target.y)
        cost = (away / reach) ** 2
        if cost < limit and blob.area > p.speck_share * target.usual_area:
            cost += p.size_weight * min(abs(math.log(blob.area / target.usual_area)), p.most_resize)
            misfit = 1 - likeness(target.appearance, mask, planes, bounds_of(blob), p)
            cost += p.appearance_weight * misfit
            if cost < limit:
                choice, least = label, cost
    return choice, least


@inlined
def _reach(target: Any, time: float, p: Parameters) -> float:
    """How far from its predicted place the target may be."""
    unseen: float = min(time - target.seen, 1.0)
    if target.sightings < 2:
        return size_of(target) * min(p.reach + p.first_reach * unseen, 3.0)
    return size_of(target) * (p.reach + unseen) + length(target.vx, target.vy) * unseen / 2
