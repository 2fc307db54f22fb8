"""The end of each frame's work: updating lone targets, starting new ones, and listing them all."""

from typing import Any

import numpy as np

from whatmoved.regions.components import Table, part_within, whole
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.tracking.appearance import Pixels
from whatmoved.tracking.splitting import Profile, lasting_seam
from whatmoved.tracking.targets import (
    GONE,
    STUDY_INTERVAL,
    begin,
    length,
    reshape,
    see_alone,
    study,
)

MAX_HIDDEN = 2.0
"""Seconds for which an object that is out of sight keeps its id."""

_MAX_SLIVER = 0.5
"""Seconds for which an object that barely shows at the picture's edge goes unreported."""

_SMALL, _SMALL_PROBATION = 0.0005, 5.0
"""Below this share of the picture, an object must travel, or last these seconds, to be reported."""

SIGHTING = np.dtype(
    [(name, "i8") for name in ("id", "x1", "y1", "x2", "y2", "area", "label")]
    + [("x", "f8"), ("y", "f8")]
)
"""A target as it is reported, in source pixels, with its blob's label and its centroid."""


@kernel
def settle_singles(
    targets: Any,
    count: int,
    blobs: Any,
    runs: Table,
    mask: Pixels,
    planes: Pixels,
    profile: Profile,
    time: float,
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
            complete = see_alone(target, whole(blob), columns, rows, time)
            if complete and time - target.studied > STUDY_INTERVAL:
                seam = lasting_seam(target, blob, mask, profile, min(time - target.studied, 0.2))
                study(target, mask, planes, time)
                if seam:
                    count += _cut(target, targets[count], blob, runs, seam, time)
    for index in range(count):
        if targets[index].studied == -np.inf:
            study(targets[index], mask, planes, time)
    return count


@inlined
def _cut(target: Any, twin: Any, blob: Any, runs: Table, x: float, time: float) -> bool:
    """Make two targets of one. The larger side keeps the id."""
    left = part_within(runs, target.home, (blob.x1, blob.y1, x, blob.y2))
    right = part_within(runs, target.home, (x, blob.y1, blob.x2, blob.y2))
    larger, smaller = (left, right) if left.area > right.area else (right, left)
    if not smaller.area:
        return False
    reshape(target, larger, time)
    begin(twin, smaller, target.home, time)
    twin.vx, twin.vy, twin.born = target.vx, target.vy, target.born
    twin.travelled, twin.credit = target.travelled, 2.0
    target.credit = max(target.credit, twin.credit)
    return True


@kernel
def list_sightings(
    targets: Any,
    sightings: Any,
    mask: Pixels,
    size: tuple[int, int],
    time: float,
    elapsed: float,
    next_id: int,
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
        patience = min(MAX_HIDDEN, 2 * (elapsed + target.seen - target.born))
        inside = (target.x > 0) & (target.x < columns) & (target.y > 0) & (target.y < rows)
        hopeful = inside & (time - target.seen <= patience)
        if target.home == GONE or not (target.area or hopeful):
            continue
        shows = target.area and not _is_sliver(target, columns, rows, elapsed)
        if shows and (target.id or not _is_flutter(target, columns * rows, time)):
            if not target.id:
                target.id, next_id = next_id, next_id + 1
            seen = sightings[shown]
            seen.id, seen.label = target.id, target.home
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
def _is_flutter(target: Any, pixels: int, time: float) -> Any:
    """Whether it may be a leaf or a flag: small, and still about where it appeared."""
    side = max(target.x2 - target.x1, target.y2 - target.y1)
    stays = length(target.x - target.first_x, target.y - target.first_y) < 0.7 * side
    return (target.area < _SMALL * pixels) & stays & (time - target.born < _SMALL_PROBATION)


@inlined
def _is_sliver(target: Any, columns: int, rows: int, elapsed: float) -> Any:
    """Whether it is just entering or leaving, so that its box says little about the object."""
    width, height = target.x2 - target.x1, target.y2 - target.y1
    thin = ((target.x1 <= 0) | (target.x2 >= columns)) & (width < 0.25 * height)
    flat = ((target.y1 <= 0) | (target.y2 >= rows)) & (height < 0.25 * width)
    target.sliver = target.sliver + elapsed if thin | flat else 0.0
    return (thin | flat) & (target.sliver <= _MAX_SLIVER)
