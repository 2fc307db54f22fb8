"""Keeping a box for each of the targets that share a blob."""

from typing import Any

from whatmoved.geometry import Bounds
from whatmoved.regions.boxes import area_of, grown, shared_area
from whatmoved.regions.components import Table, part_within
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.tracking.appearance import Pixels
from whatmoved.tracking.association import leave_home
from whatmoved.tracking.targets import (
    HIDDEN,
    MIN_CREDIT,
    begin,
    box_of,
    move_to,
    show,
    size_of,
    stands_alone,
)

ABSENCE, SPARE_ROOM = 0.15, 0.7
"""A target unseen for these seconds joins others only if this share of its area is unexplained."""

ROOM_FOR_TWO = 1.3
"""A blob less than this many times one target's size is unlikely to hold another."""


@kernel
def settle_groups(
    targets: Any, count: int, blobs: Any, runs: Table, mask: Pixels, time: float, elapsed: float
) -> int:
    """Place every target that shares its blob. Returns `count` plus the newcomers found."""
    columns, rows = float(mask.shape[1]), float(mask.shape[0])
    for label in range(len(blobs)):
        blob = blobs[label]
        if blob.owner >= 0 and targets[blob.owner].next >= 0:
            _turn_away(targets, blobs, label, time - elapsed - ABSENCE)
            _drop_pieces(targets, blobs, label, elapsed)
        if blob.owner < 0 or targets[blob.owner].next < 0:
            continue
        x1, y1, x2, y2, area, members = columns, rows, 0.0, 0.0, 0.0, 0
        index = blob.owner
        while index >= 0:
            target = targets[index]
            _fit_edges(targets, index, blob.owner, runs, columns, rows, elapsed)
            left, top, right, bottom = box_of(target)
            box = max(left, 0.0), max(top, 0.0), min(right, columns), min(bottom, rows)
            show(target, box, part_within(runs, label, box))
            if target.area:
                move_to(target, target.x, target.y, time)
            x1, y1, x2, y2 = min(x1, left), min(y1, top), max(x2, right), max(y2, bottom)
            area, members, index = area + target.usual_area, members + 1, target.next
        # A large part that nobody's box explains came in while merged.
        for strip in (
            (0.0, 0.0, x1, rows),
            (x2, 0.0, columns, rows),
            (x1, 0.0, x2, y1),
            (x1, y2, x2, rows),
        ):
            if shared_area(strip, (blob.x1, blob.y1, blob.x2, blob.y2)) > 0.5 * area / members:
                rest = part_within(runs, label, strip)
                if rest.area > 0.5 * area / members:
                    begin(targets[count], rest, label, time)
                    count += 1
    return count


@inlined
def _turn_away(targets: Any, blobs: Any, label: int, recently: float) -> None:
    """Keep lost targets hidden if they have coasted into a blob that has no room for them."""
    present, index = 0.0, blobs[label].owner
    while index >= 0:
        present += targets[index].usual_area * (targets[index].seen > recently)
        index = targets[index].next
    index = blobs[label].owner
    while present and index >= 0:
        target = targets[index]
        if (target.seen <= recently) & (
            blobs[label].area < present + SPARE_ROOM * target.usual_area
        ):
            leave_home(targets, blobs, index)
            target.home = HIDDEN
        index = target.next


@inlined
def _drop_pieces(targets: Any, blobs: Any, label: int, elapsed: float) -> None:
    """Let the leading target absorb those that never stood alone, or have long been inside it."""
    leader, best = 0, -1.0
    index = blobs[label].owner
    while index >= 0:
        target = targets[index]
        proven = (target.credit >= MIN_CREDIT) & (target.travelled != 0)
        if target.usual_area + 1e12 * proven > best:
            leader, best = index, target.usual_area + 1e12 * proven
        index = target.next
    index = blobs[label].owner
    while index >= 0:
        target, host = targets[index], targets[leader]
        if index != leader:
            box = box_of(target)
            if _covered(targets, blobs[label].owner, index, box, target.usual_area) > 0.8:
                target.credit -= elapsed * max(1.0, host.usual_area / target.usual_area)
            elif blobs[label].area < ROOM_FOR_TWO * max(host.usual_area, target.usual_area):
                target.credit -= 2 * elapsed
            if not stands_alone(target, host):
                leave_home(targets, blobs, index)
        index = target.next


@inlined
def _covered(targets: Any, first: int, index: int, box: Bounds, least_area: float) -> float:
    """The greatest share of the box that another member of at least this area covers."""
    most = 0.0
    while first >= 0:
        if first != index and targets[first].usual_area >= least_area:
            most = max(most, shared_area(box, box_of(targets[first])))
        first = targets[first].next
    return most / area_of(box)


@inlined
def _fit_edges(
    targets: Any, index: int, first: int, runs: Table, columns: float, rows: float, elapsed: float
) -> None:
    """Draw the target's box towards the blob's outline, on the sides where that is its own."""
    target = targets[index]
    x1, y1, x2, y2 = box = box_of(target)
    margin = 0.2 * size_of(target)
    part = part_within(runs, target.home, grown(box, margin, margin))
    if not part.area:
        return
    for axis in range(2):
        extent = box[axis + 2] - box[axis]
        shift, growth, sides = 0.0, 0.0, 0
        for side in (axis, axis + 2):
            error, outward = part.box[side] - box[side], 1.0 if side > 1 else -1.0
            low, high = box[side] - margin / 2, box[side] + margin / 2
            strip = (x1, low, x2, high) if axis else (low, y1, high, y2)
            in_view = (part.box[side] > 0) & (part.box[side] < (rows if axis else columns))
            own = error * outward < 0 or _covered(targets, first, index, strip, 0.0) < 0.2
            if in_view & own & (abs(error) < 0.35 * extent):
                shift, growth, sides = shift + error, growth + error * outward, sides + 1
        shift *= elapsed / (elapsed + 0.13) / max(float(sides), 1.0)
        scale = 1 + growth / extent * elapsed / (elapsed + 0.7) if sides == 2 else 1.0
        if axis:  # Height changes with distance, and width with it.
            target.y += shift
            target.height *= scale
            target.usual_area *= scale
        else:
            target.x += shift
        target.width *= scale
        target.usual_area *= scale
