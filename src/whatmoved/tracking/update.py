"""The track update: lone targets take their blob's box, free blobs start targets, lost ones end."""

import math
from typing import Any

import numpy as np

from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import bounds_of
from whatmoved.regions.components import Part, Table, whole
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes, Floats
from whatmoved.tracking.appearance import learn_template
from whatmoved.tracking.sizes import learn_size
from whatmoved.tracking.splitting import Profile, cut_at_neck
from whatmoved.tracking.targets import (
    GONE,
    begin,
    has_travelled,
    length,
    move_to,
    show,
    size_of,
)

_STUDY_INTERVAL = 0.075
"""Seconds between updates of a target's appearance, which are costly at high frame rates."""

SIGHTING = np.dtype(
    [(name, "i8") for name in ("id", "x1", "y1", "x2", "y2", "area", "label", "doubt")]
    + [("moving", "?"), ("x", "f8"), ("y", "f8")]
)
"""A target as it is reported, in source pixels, with its blob's label and its centroid."""


@kernel
def update_lone(
    targets: Any,
    count: int,
    blobs: Any,
    runs: Table,
    mask: Bytes,
    planes: Bytes,
    sizes: Floats,
    profile: Profile,
    time: float,
    p: Parameters,
) -> int:
    """Update each target that has a blob to itself, and start one in each free blob.

    Returns the new number of targets.
    """
    rows, columns = mask.shape
    for label in range(len(blobs)):
        blob = blobs[label]
        if blob.owner < 0:
            if blob.area:
                begin(targets[count], whole(blob), label, time)
                count += 1
        elif targets[blob.owner].next < 0:
            target = targets[blob.owner]
            inside = (min(blob.x1, blob.y1) > 0) & (blob.x2 < columns) & (blob.y2 < rows)
            complete = _measure(target, whole(blob), inside, columns, rows, time, p)
            if complete and time - target.studied > _STUDY_INTERVAL:
                elapsed = min(time - target.studied, p.neck_seconds)
                if inside and time - target.travelled_at < p.pause_seconds:
                    learn_size(blob.area, blob.y2, elapsed, sizes, p)
                rate = elapsed / (elapsed + min(p.appearance_seconds, (time - target.born) / 2))
                learn_template(target.appearance, mask, planes, bounds_of(target), rate)
                target.studied = time
                twin = targets[count]
                count += cut_at_neck(target, twin, runs, mask, sizes, profile, elapsed, time, p)
    for index in range(count):
        target = targets[index]
        if target.studied == -np.inf and target.area:
            learn_template(target.appearance, mask, planes, bounds_of(target), 1.0)
            target.studied = time
    return count


@inlined
def _measure(
    target: Any, part: Part, inside: bool, columns: int, rows: int, time: float, p: Parameters
) -> bool:
    """Take a sighting of the target by itself. Returns whether all of it shows."""
    x1, y1, x2, y2 = box = part.box
    # Distance changes width and height alike, and what hides a part changes one of them.
    wider, taller = math.log((x2 - x1) / target.width), math.log((y2 - y1) / target.height)
    agreed = max(min(wider, taller), 0.0) + min(max(wider, taller), 0.0)
    factor = math.exp(min(agreed, 0.0))
    if part.area < p.hidden_share * target.usual_area * factor**2 and has_travelled(target):
        x1, x2 = _complete(x1, x2, target.x, target.width * factor, columns, p)
        y1, y2 = _complete(y1, y2, target.y, target.height * factor, rows, p)
    complete = x2 - x1 + y2 - y1 == box[2] - box[0] + box[3] - box[1]
    elapsed = time - target.seen
    # Size is forgotten with time and with travel, which brings perspective and ends occlusion.
    pace = length(target.vx, target.vy) / size_of(target)
    memory = (1 if complete else p.hidden_memory) / (1 + 2 * pace)
    rate = elapsed / (elapsed + min(memory, (target.seen - target.born) / 2) + 1e-9)
    if inside:
        most = p.most_growth * pace
        target.growth = min(max(target.growth + rate * agreed / p.appearance_seconds, -most), most)
    target.width += rate * (box[2] - box[0] - target.width)
    target.height += rate * (box[3] - box[1] - target.height)
    target.usual_area += rate * (part.area - target.usual_area)
    target.confidence = min(target.confidence + elapsed, p.most_confidence)
    move_to(target, (x1 + x2) / 2, (y1 + y2) / 2, time, p)
    show(target, (x1, y1, x2, y2), part)
    return complete


@inlined
def _complete(
    low: float, high: float, centre: float, usual: float, limit: int, p: Parameters
) -> tuple[float, float]:
    """A visible span, or if it is cut short, the usual one that holds it nearest the centre."""
    if (high - low >= p.hidden_share * usual) | (low <= 0) | (high >= limit):
        return low, high
    start = min(max(centre - usual / 2, high - usual), low)
    return max(start, 0.0), min(start + usual, float(limit))


@kernel
def list_sightings(
    targets: Any,
    sightings: Any,
    mask: Bytes,
    size: tuple[int, int],
    time: float,
    elapsed: float,
    next_id: int,
    p: Parameters,
) -> tuple[int, int, int]:
    """Drop the targets that are gone, and list those in view for a source of this size.

    Returns the numbers of targets and of sightings, and the next free id.
    """
    rows, columns = mask.shape
    across, down = size[0] / columns, size[1] / rows
    kept = shown = 0
    for index in range(len(targets)):
        target = targets[index]
        # One that was barely seen is soon given up.
        patience = min(p.hidden_seconds, 2 * (elapsed + target.seen - target.born))
        inside = (target.x > 0) & (target.x < columns) & (target.y > 0) & (target.y < rows)
        was_sliver = target.seen - target.clear_at <= p.sliver_seconds
        hopeful = inside & (time - (target.clear_at if was_sliver else target.seen) <= patience)
        if target.blob == GONE or not (target.area or hopeful):
            continue
        if target.area and _is_worth_listing(target, columns, rows, time, p):
            if not target.id:
                target.id, next_id = next_id, next_id + 1
            seen = sightings[shown]
            seen.id, seen.label, seen.doubt = target.id, target.blob, target.doubt
            seen.moving = _is_moving(target, time, p)
            seen.x1, seen.y1 = target.x1 * across + 0.5, target.y1 * down + 0.5
            seen.x2, seen.y2 = target.x2 * across + 0.5, target.y2 * down + 0.5
            seen.area = target.area * across * down + 0.5
            seen.x = target.sum_x / target.area * across - 0.5
            seen.y = target.sum_y / target.area * down - 0.5
            shown += 1
        if kept != index:
            targets[kept] = target
        kept += 1
    return kept, shown, next_id


@inlined
def _is_moving(target: Any, time: float, p: Parameters) -> Any:
    """A car stops dead. What has gone on stirring where it stopped is alive, and may pause."""
    fidgeted = p.pause_growth * target.stirred * has_travelled(target)
    return time - target.moved_at <= min(p.pause_seconds + fidgeted, p.nuisance_seconds)


@inlined
def _is_worth_listing(target: Any, columns: int, rows: int, time: float, p: Parameters) -> Any:
    """Not a sliver that is just entering or leaving, nor a speck that may be gone at once."""
    width, height = target.x2 - target.x1, target.y2 - target.y1
    thin = ((target.x1 <= 0) | (target.x2 >= columns)) & (width < p.sliver * height)
    flat = ((target.y1 <= 0) | (target.y2 >= rows)) & (height < p.sliver * width)
    if not (thin | flat):
        target.clear_at = time
    elif time - target.clear_at <= p.sliver_seconds:
        return False
    is_speck = (target.area < p.flutter_area * columns * rows) & (target.doubt != 0)
    is_new = target.sightings < p.flutter_sightings and time - target.born < p.glitch_seconds
    is_leaf = target.restlessness > p.stir_share and time - target.born < p.distinct_seconds
    return target.id or not (is_speck and (is_new or is_leaf))
