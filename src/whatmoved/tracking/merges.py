"""Keeping a box for each of the targets that have merged into one blob."""

import math
from typing import Any

from whatmoved.geometry import Bounds
from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import area_of, bounds_of, grown, shared_area
from whatmoved.regions.components import Table, part_within, whole
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes, Floats
from whatmoved.tracking.appearance import likeness
from whatmoved.tracking.sizes import usual_area
from whatmoved.tracking.targets import (
    GONE,
    HIDDEN,
    begin,
    box_of,
    has_travelled,
    is_parked,
    move_to,
    scale,
    show,
    size_of,
    stands_alone,
)


@kernel
def place_merged(
    targets: Any,
    count: int,
    blobs: Any,
    runs: Table,
    mask: Bytes,
    planes: Bytes,
    sizes: Floats,
    time: float,
    elapsed: float,
    p: Parameters,
) -> int:
    """Place every target that shares its blob. Returns `count` plus the newcomers found."""
    columns, rows = float(mask.shape[1]), float(mask.shape[0])
    for label in range(len(blobs)):
        blob = blobs[label]
        if blob.owner < 0:
            continue
        if targets[blob.owner].next >= 0:
            _turn_away(targets, blobs, label, time - elapsed - p.edge_seconds, p)
            _drop_pieces(targets, blobs, label, usual_area(blob.y2, sizes, p), time, elapsed, p)
        target = targets[blob.owner]
        if target.next < 0:
            is_settled = has_travelled(target) and target.confidence > p.pause_seconds
            if is_settled and blob.area > p.engulfed_ratio * target.usual_area:
                begin(targets[count], whole(blob), label, time)
                target.next, targets[count].next, count = count, -1, count + 1
                _show_within(target, runs, columns, rows, time, p)
            continue
        x1, y1, x2, y2, area, members = columns, rows, 0.0, 0.0, 0.0, 0
        index = blob.owner
        while index >= 0:
            target = targets[index]
            if not _lies_beneath(targets, blob.owner, index, time, p):
                _hold_if_stopped(target, mask, planes, elapsed, p)
                _fit_edges(targets, index, blob.owner, runs, columns, rows, elapsed, p)
            _show_within(target, runs, columns, rows, time, p)
            left, top, right, bottom = box_of(target)
            x1, y1, x2, y2 = min(x1, left), min(y1, top), max(x2, right), max(y2, bottom)
            area, members, index = area + target.usual_area, members + 1, target.next
        # A large part that nobody's box explains came in while merged.
        least = p.whole_share * area / members
        for strip in (
            (0.0, 0.0, x1, rows),
            (x2, 0.0, columns, rows),
            (x1, 0.0, x2, y1),
            (x1, y2, x2, rows),
        ):
            if shared_area(strip, bounds_of(blob)) > least:
                rest = part_within(runs, label, strip)
                if rest.area > least:
                    begin(targets[count], rest, label, time)
                    count += 1
    return count


@inlined
def _show_within(
    target: Any, runs: Table, columns: float, rows: float, time: float, p: Parameters
) -> None:
    left, top, right, bottom = box_of(target)
    box = max(left, 0.0), max(top, 0.0), min(right, columns), min(bottom, rows)
    show(target, box, part_within(runs, target.blob, box))
    if target.area:
        move_to(target, target.x, target.y, time, p)


@inlined
def _turn_away(targets: Any, blobs: Any, label: int, recently: float, p: Parameters) -> None:
    """Keep lost targets hidden if they have coasted into a blob that has no room for them."""
    present, index = 0.0, blobs[label].owner
    while index >= 0:
        present += targets[index].usual_area * (targets[index].seen > recently)
        index = targets[index].next
    index = blobs[label].owner
    while present and index >= 0:
        target = targets[index]
        has_room = blobs[label].area > present + p.room_share * target.usual_area
        if target.seen <= recently and not has_room:
            _leave(targets, blobs, index, HIDDEN)
        index = target.next


@inlined
def _drop_pieces(
    targets: Any, blobs: Any, label: int, usual: float, time: float, elapsed: float, p: Parameters
) -> None:
    """Let the leading target absorb those that never stood alone, or have long been inside it.

    `usual` is the area that an object has at this place.
    """
    leader, best = 0, -1.0
    index = blobs[label].owner
    while index >= 0:
        target = targets[index]
        proven = (target.confidence >= p.least_confidence) & has_travelled(target)
        if target.usual_area + 1e12 * proven > best:
            leader, best = index, target.usual_area + 1e12 * proven
        index = target.next
    index = blobs[label].owner
    while index >= 0:
        target, host = targets[index], targets[leader]
        larger = max(host.usual_area, target.usual_area)
        is_passing = target.usual_area > p.engulfed_ratio * host.usual_area
        if index != leader and not is_passing and not is_parked(target, time, p):
            covered = _covered(
                targets, blobs[label].owner, index, box_of(target), target.usual_area
            )
            is_half = target.usual_area < p.hidden_share * min(usual, blobs[label].area)
            if is_half and blobs[label].area < p.room_for_two * usual < math.inf:
                target.confidence -= p.most_confidence * elapsed
            elif covered > p.hidden_share:
                target.confidence -= elapsed * larger / target.usual_area
            elif blobs[label].area < p.room_for_two * (
                larger if covered > p.minor_piece else min(larger, usual)
            ):
                target.confidence -= 2 * elapsed
            if not stands_alone(target, host, p):
                _leave(targets, blobs, index, GONE)
        index = target.next


@inlined
def _leave(targets: Any, blobs: Any, index: int, mark: int) -> None:
    """Take a target off its blob's list."""
    blob, after = blobs[targets[index].blob], targets[index].next
    row = blob.owner
    if row == index:
        blob.owner = after
    while row >= 0:
        if targets[row].next == index:
            targets[row].next = after
        row = targets[row].next
    targets[index].blob = mark


@inlined
def _lies_beneath(targets: Any, first: int, index: int, time: float, p: Parameters) -> Any:
    """Whether it is at rest with something larger over it, whose edges are not its own."""
    target = targets[index]
    return is_parked(target, time, p) and _covered(
        targets, first, index, box_of(target), target.usual_area
    )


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
def _hold_if_stopped(
    target: Any, mask: Bytes, planes: Bytes, elapsed: float, p: Parameters
) -> None:
    """Undo the prediction if the target's appearance fits clearly better where it was."""
    x1, y1, x2, y2 = box = box_of(target)
    dx, dy = target.vx * elapsed, target.vy * elapsed
    stayed = likeness(target.appearance, mask, planes, (x1 - dx, y1 - dy, x2 - dx, y2 - dy), p)
    if stayed > likeness(target.appearance, mask, planes, box, p) + p.clearly_alike:
        target.x -= dx
        target.y -= dy


@inlined
def _fit_edges(
    targets: Any,
    index: int,
    first: int,
    runs: Table,
    columns: float,
    rows: float,
    elapsed: float,
    p: Parameters,
) -> None:
    """Draw the target's box towards the blob's outline, on the sides where that is its own."""
    target = targets[index]
    x1, y1, x2, y2 = box = box_of(target)
    margin = p.edge_margin * size_of(target)
    part = part_within(runs, target.blob, grown(box, margin, margin))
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
            is_free = _covered(targets, first, index, strip, 0.0) < 1 - p.hidden_share
            most, sticks_out = p.edge_error * extent, error * outward < 0
            if in_view & (sticks_out | (is_free & (abs(error) < most))):
                error = min(max(error, -most), most)
                shift, growth, sides = shift + error, growth + error * outward, sides + 1
        shift *= elapsed / (elapsed + p.edge_seconds) / max(float(sides), 1.0)
        rate = elapsed / (elapsed + p.appearance_seconds) * (sides == 2)
        factor = 1 + rate * growth / extent
        if axis:  # Height changes with distance, and width with it.
            target.y += shift
            scale(target, factor)
        else:
            target.x += shift
            target.width *= factor
            target.usual_area *= factor
