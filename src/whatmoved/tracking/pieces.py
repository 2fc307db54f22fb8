"""Joining the blobs that one object has fallen into. A blob that is not joined has split off."""

from typing import Any

from whatmoved.parameters import Parameters
from whatmoved.regions.boxes import area_of, bounds_of, grown, shared_area
from whatmoved.regions.components import Table, absorb, blobs_near, part_within, whole
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Floats
from whatmoved.tracking.sizes import are_two
from whatmoved.tracking.targets import GONE, box_of, has_travelled, stands_alone


@kernel
def join_pieces(targets: Any, blobs: Any, runs: Table, sizes: Floats, p: Parameters) -> None:
    """Give each target the blobs that are pieces of it, ending any target that was only a piece."""
    for index in range(len(targets)):
        target = targets[index]
        if target.blob < 0:
            continue
        body = blobs[target.blob]
        around = grown(box_of(target), target.width / 2, (target.width + target.height) / 2)
        first, last = blobs_near(blobs, around)
        for label in range(first, last):
            piece = blobs[label]
            if label == target.blob or not piece.area or not shared_area(around, bounds_of(piece)):
                continue
            owner = piece.owner
            if owner >= 0 and (
                piece.area > body.area
                or targets[owner].next >= 0
                or stands_alone(targets[owner], target, p)
            ):
                continue
            is_merged = targets[body.owner].next >= 0
            if are_two(whole(piece), whole(body), sizes, p):
                if not is_merged and shared_area(box_of(target), bounds_of(piece)):
                    _shrink_to(target, body)
            elif _is_piece(target, piece, body, is_merged, runs, p):
                absorb(runs, blobs, target.blob, label)
                if owner >= 0:
                    targets[owner].blob = GONE


@inlined
def _shrink_to(target: Any, body: Any) -> None:
    """The target was following two objects, and keeps one."""
    if body.area < target.usual_area:
        target.width, target.height = body.x2 - body.x1, body.y2 - body.y1
        target.expected_x, target.expected_y = (body.x1 + body.x2) / 2, (body.y1 + body.y2) / 2
        target.usual_area = body.area


@inlined
def _is_piece(
    target: Any, piece: Any, body: Any, is_merged: bool, runs: Table, p: Parameters
) -> bool:
    """A piece lies where the target should be, or straight above or below it, and close by."""
    box, width, height = bounds_of(piece), piece.x2 - piece.x1, piece.y2 - piece.y1
    margin = p.piece_gap / 2
    expected = grown(box_of(target), margin * target.width + 1, margin * target.height)
    in_place = shared_area(expected, box) > area_of(box) / 2
    beside = min(body.x2, piece.x2) - max(body.x1, piece.x1)
    stacked = (beside > 0.7 * width) & (width > p.minor_piece * (body.x2 - body.x1))
    if not (in_place or (stacked and not is_merged)):
        return False
    gap = p.piece_gap * max(width, height)
    is_missing = body.area + piece.area < (1 + p.hidden_share) / 2 * target.usual_area
    is_sizeable = piece.area > p.speck_share * body.area
    if in_place and is_sizeable and (is_missing or stacked) and has_travelled(target):
        gap = max(gap, target.height / 2)  # Something stands in front of its middle.
    return part_within(runs, target.blob, grown(box, gap + 1, gap + 1)).area > 0
