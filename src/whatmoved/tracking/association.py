"""Deciding which blob each target is in. Targets that have merged share one."""

import math
from typing import Any

from whatmoved.regions.boxes import area_of, bounds_of, grown, shared_area
from whatmoved.regions.components import Table, absorb, blobs_near, part_within
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.tracking.appearance import Pixels, Rivals, locate_look, match_look
from whatmoved.tracking.targets import (
    GONE,
    HIDDEN,
    MIN_CREDIT,
    STUDY_INTERVAL,
    box_of,
    length,
    reach_of,
    size_of,
    stands_alone,
)

# A figure is this many times as tall as it is wide. With a sizeable stranger it makes a squat box,
# which they fill sparsely; an object cut by a pole still fills its box.
UPRIGHT, SQUAT, SPARSE, SIZEABLE = 1.8, 1.6, 0.5, 0.15
TRIFLE_SHARE = 0.12


@kernel
def predict(targets: Any, blobs: Any, elapsed: float) -> bool:
    """Move the targets on by their velocities. Returns whether two of them now meet one blob."""
    crowded = False
    for index in range(len(targets)):
        target = targets[index]
        target.x = target.expected_x = target.x + target.vx * elapsed
        target.y = target.expected_y = target.y + target.vy * elapsed
        target.home, target.area = HIDDEN, 0.0
        first, last = blobs_near(blobs, box_of(target))
        for label in range(first, last):
            if _meets(target, blobs[label]):
                blobs[label].suitors += 1
                crowded |= blobs[label].suitors > 1
    return crowded


@inlined
def _meets(target: Any, blob: Any) -> bool:
    ours, its = box_of(target), bounds_of(blob)
    return shared_area(ours, its) > 0.15 * min(area_of(ours), area_of(its))


@kernel
def locate_crowded(
    targets: Any, blobs: Any, mask: Pixels, planes: Pixels, rivals: Rivals, time: float
) -> None:
    """Find by its look each target that meets a blob which another meets too."""
    for index in range(len(targets)):
        target = targets[index]
        box, crowded = box_of(target), False
        first, last = blobs_near(blobs, box)
        for label in range(first, last):
            crowded |= blobs[label].suitors > 1 and _meets(target, blobs[label])
        if crowded and time - target.studied > STUDY_INTERVAL:
            reach = min(reach_of(target, time + STUDY_INTERVAL / 2), 0.6 * size_of(target))
            nearby = rivals[: _list_rivals(targets, index, reach, rivals)]
            dx, dy = locate_look(target.look, mask, planes, box, nearby, reach)
            target.x += dx
            target.y += dy
            target.studied = time


@inlined
def _list_rivals(targets: Any, index: int, reach: float, rivals: Rivals) -> int:
    """Write the cores of the boxes near a target's into `rivals`, and return their number."""
    around, count = grown(box_of(targets[index]), reach, reach), 0
    credit = min(targets[index].credit, MIN_CREDIT)
    for row in range(len(targets)):
        other = targets[row]
        box = grown(box_of(other), -0.1 * other.width, 0.0)
        near = (shared_area(around, box) > 0) & (row != index) & (other.credit >= credit)
        if near and count < len(rivals):
            rivals[count, 0], rivals[count, 1], rivals[count, 2], rivals[count, 3] = box
            count += 1
    return count


@kernel
def choose_homes(targets: Any, blobs: Any, runs: Table) -> tuple[int, int]:
    """Put each target in the blob that fills most of its box. Counts such targets and blobs."""
    housed = taken = 0
    for index in range(len(targets)):
        target = targets[index]
        box, best = box_of(target), 0.0
        first, last = blobs_near(blobs, box)
        for label in range(first, last):
            blob = blobs[label]
            if _meets(target, blob):
                area = part_within(runs, label, box).area
                score = area**5 / blob.area  # Of two that fill it alike, the closer fit wins.
                if score > best and (blob.suitors < 2 or area > 0.12 * target.usual_area):
                    best, target.home = score, label
        if target.home >= 0:
            blob = blobs[target.home]
            housed, taken = housed + 1, taken + (blob.owner < 0)
            target.next, blob.owner = blob.owner, index
    return housed, taken


@kernel
def join_pieces(targets: Any, blobs: Any, runs: Table) -> int:
    """Give each target the blobs that are pieces of it. Returns how many blobs remain free."""
    for index in range(len(targets)):
        target = targets[index]
        if target.home < 0:
            continue
        around = grown(box_of(target), target.width / 2, (target.width + target.height) / 2)
        first, last = blobs_near(blobs, around)
        for label in range(first, last):
            piece = blobs[label]
            if label == target.home or not piece.area or not shared_area(around, bounds_of(piece)):
                continue
            owner = piece.owner
            if owner >= 0 and (
                piece.area > blobs[target.home].area
                or targets[owner].next >= 0
                or stands_alone(targets[owner], target)
            ):
                continue
            shared = targets[blobs[target.home].owner].next >= 0
            if not shared and _is_other_figure(piece, blobs[target.home]):
                if owner < 0 and _meets(target, piece):  # It has been standing for both.
                    _shrink_to(target, blobs[target.home])
            elif _is_piece(target, piece, blobs[target.home], shared, runs):
                absorb(runs, blobs, target.home, label)
                if owner >= 0:
                    targets[owner].home = GONE
    free = 0
    for label in range(len(blobs)):
        free += (blobs[label].owner < 0) & (blobs[label].area > 0)
    return free


@inlined
def _is_other_figure(piece: Any, body: Any) -> Any:
    """Whether the body is an upright figure alone, and would be none with the piece."""
    width, height = body.x2 - body.x1, body.y2 - body.y1
    joint_width = max(body.x2, piece.x2) - min(body.x1, piece.x1)
    joint_height = max(body.y2, piece.y2) - min(body.y1, piece.y1)
    sparse = body.area + piece.area < SPARSE * joint_width * joint_height
    beside = (joint_height < SQUAT * joint_width) & (piece.area > SIZEABLE * body.area)
    beyond = (piece.y2 - piece.y1 > UPRIGHT * (piece.x2 - piece.x1)) & (
        piece.area > 0.5 * body.area
    )
    beyond &= joint_height > 1.6 * height
    return (height > UPRIGHT * width) & sparse & (beside | beyond)


@inlined
def _shrink_to(target: Any, body: Any) -> None:
    target.width, target.height = body.x2 - body.x1, body.y2 - body.y1
    target.expected_x, target.expected_y = (body.x1 + body.x2) / 2, (body.y1 + body.y2) / 2
    target.usual_area, target.studied = body.area, -math.inf


@inlined
def _is_piece(target: Any, piece: Any, body: Any, shared: bool, runs: Table) -> bool:
    """A piece lies where the target should be, or straight above or below it, and close by."""
    box, width = bounds_of(piece), piece.x2 - piece.x1
    side = max(width, piece.y2 - piece.y1)
    expected = grown(box_of(target), 0.15 * target.width, 0.15 * target.height)
    in_place = shared_area(expected, box) > 0.5 * area_of(box)
    if shared:
        plausible = in_place & (piece.area < 0.6 * target.usual_area)
        across, down = 0.4 * side, side
    else:
        area = body.area + piece.area
        joint_width = max(body.x2, piece.x2) - min(body.x1, piece.x1)
        joint_height = max(body.y2, piece.y2) - min(body.y1, piece.y1)
        body_width = body.x2 - body.x1
        aligned = body_width + width - joint_width > 0.7 * min(body_width, width)
        stacked = aligned & (width > 0.4 * body_width) & (joint_height < 1.8 * joint_width)
        missing = (body.area < 0.85 * target.usual_area) & (area < 1.15 * target.usual_area)
        fits = (joint_width < 1.3 * target.width) & (joint_height < 1.15 * target.height)
        in_place |= missing & fits
        plausible = (in_place | stacked) & (area > 0.2 * joint_width * joint_height)
        across, down = 0.3 * side, 0.3 * width
        # A compact trifle that lies wholly to one side is more likely a small neighbour.
        trifle = (piece.area < TRIFLE_SHARE * body.area) & (side < 0.6 * (body.y2 - body.y1))
        if trifle & (joint_width > body_width + width) & (width > 0.5 * side):
            across = down = 0.15 * side
        elif in_place & missing:
            # It makes up for what the body has just lost, so something may stand between them.
            across, down = 0.5 * side, max(side, min(target.height / 2, 2 * side))
    return plausible and part_within(runs, target.home, grown(box, across + 1, down + 1)).area > 0


@kernel
def regain(
    targets: Any, blobs: Any, mask: Pixels, planes: Pixels, rivals: Rivals, time: float
) -> bool:
    """Offer free blobs to the targets that are hidden or merged. Returns whether any was taken."""
    for label in range(len(blobs)):
        blobs[label].offer, blobs[label].suitors = 0.0, -1
    for index in range(len(targets)):
        target = targets[index]
        merged = target.home >= 0 and targets[blobs[target.home].owner].next >= 0
        if not merged and target.home != HIDDEN:
            continue
        reach = reach_of(target, time)
        around, best, choice = grown(box_of(target), reach, reach), 0.0, -1
        first, last = blobs_near(blobs, around)
        for label in range(first, last):
            blob = blobs[label]
            if blob.owner < 0 and blob.area and shared_area(around, bounds_of(blob)):
                score = _claim(targets, index, blob, reach, mask, planes, rivals)
                if score > best:
                    best, choice = score, label
        if choice >= 0 and best > blobs[choice].offer:
            blobs[choice].offer, blobs[choice].suitors = best, index
    taken = False
    for label in range(len(blobs)):
        if blobs[label].suitors >= 0:
            taken |= _move_in(targets, blobs, blobs[label].suitors, label)
    return taken


@inlined
def _claim(
    targets: Any, index: int, blob: Any, reach: float, mask: Pixels, planes: Pixels, rivals: Rivals
) -> float:
    """Above 0 if the blob is likely to be the target; the higher, the likelier."""
    target = targets[index]
    ratio: float = min(blob.area / target.usual_area, target.usual_area / blob.area)
    away = length((blob.x1 + blob.x2) / 2 - target.x, (blob.y1 + blob.y2) / 2 - target.y)
    away /= reach + size_of(target) / 2
    fit = match_look(target.look, mask, planes, bounds_of(blob), rivals[:0])
    score: float = fit * ratio**0.5 - 0.3 * away * away
    if target.home == HIDDEN:
        return max(score - 0.2, 0.01 * (0.6 - away) * (ratio > 0.15))
    nearby = rivals[: _list_rivals(targets, index, 0.0, rivals)]
    staying = match_look(target.look, mask, planes, box_of(target), nearby)
    return (score - 0.7 * staying) * (ratio > 0.4)


@inlined
def _move_in(targets: Any, blobs: Any, index: int, label: int) -> bool:
    target, blob = targets[index], blobs[label]
    if target.home >= 0:
        if targets[blobs[target.home].owner].next < 0:
            return False  # The others have left already, so its blob is its own.
        leave_home(targets, blobs, index)
        # The jump mends a wrong guess, and says nothing of its velocity.
        target.expected_x, target.expected_y = (blob.x1 + blob.x2) / 2, (blob.y1 + blob.y2) / 2
    target.home, target.next, blob.owner = label, -1, index
    return True


@inlined
def leave_home(targets: Any, blobs: Any, index: int) -> None:
    """Take a target off its blob's list."""
    blob, after = blobs[targets[index].home], targets[index].next
    row = blob.owner
    if row == index:
        blob.owner = after
    while row >= 0:
        if targets[row].next == index:
            targets[row].next = after
        row = targets[row].next
    targets[index].home = GONE
