"""The frames that are held back, so that later answers can still mend them."""

from collections import deque
from dataclasses import dataclass, field, replace
from itertools import count

import cv2
import numpy as np

from whatmoved.labels.boxes import Corners, area, grown, in_pixels, inside, mask_within, shared
from whatmoved.labels.parameters import LABELS as p
from whatmoved.labels.subjects import Subject
from whatmoved.parameters import DEFAULTS
from whatmoved.records.moment import Doubt, Moment, MovingObject
from whatmoved.settings.labels import Label


@dataclass
class Slot:
    """A frame, the subject that follows each of its blobs, and the boxes of parted subjects."""

    moment: Moment
    blobs: dict[Subject, MovingObject] = field(default_factory=dict)
    placed: dict[Subject, Corners] = field(default_factory=dict)


class Timeline:
    """Holds slots, and turns each back into a moment."""

    def __init__(self) -> None:
        self.slots: deque[Slot] = deque()
        self._ids = count(1)

    def fill_in(self, subject: Subject, box: Corners, time: float, heir: Subject | None) -> None:
        """Place a subject on a straight way from its anchor to this box.

        Args:
            heir: Takes over the subject's blob in those frames.
        """
        start = subject.anchored_at
        for slot in self.slots:
            if (now := slot.moment.time) > start or now == time:
                share = (now - start) / (time - start) if now < time else 1
                slot.placed[subject] = subject.anchor + share * (box - subject.anchor)
                if (blob := slot.blobs.pop(subject, None)) and heir:
                    slot.blobs.setdefault(heir, blob)

    def extend_back(self, subject: Subject, since: float) -> None:
        """Place a subject in the frames before it was first found, by its velocity.

        It goes back to `since`, and further for as long as another's blob may have hidden it.
        """
        for slot in reversed(self.slots):
            box = subject.expected(slot.moment.time)
            is_hidden = any(inside(box, blob.box) > 0.7 for blob in slot.blobs.values())
            if slot.moment.time <= since and not is_hidden:
                return
            if subject not in slot.blobs or not subject.owns_blob(slot.moment.time):
                slot.placed.setdefault(subject, box)

    def release(self, unasked: Label | None) -> Moment:
        """The oldest frame, in which parted subjects replace the blobs that they account for.

        Args:
            unasked: The label of a confirmed object that the model has not been shown.
        """
        slot = self.slots.popleft()
        moment, objects = slot.moment, []
        whole = (0, 0, *moment.picture.size)
        placed = {each: box for each, box in slot.placed.items() if inside(box, whole) > 0.4}
        for subject, blob in slot.blobs.items():
            if subject in placed or _is_explained(blob, moment, placed):
                subject.covered_at = moment.time
                continue
            subject.confirmed |= blob.confirmed and subject.owns_blob(moment.time)
            if subject.confirmed or not blob.doubt:
                blob.doubt = None if subject.confirmed else "brief"
            objects.append(self._named(blob, subject, moment.time))
        for subject, box in placed.items():
            if found := _as_object(subject, box, slot):
                objects.append(self._named(found, subject, moment.time))
        for found in objects:
            found.label = found.label or (None if found.doubt else unasked)
        return replace(moment, objects=objects)

    def _named(self, found: MovingObject, subject: Subject, time: float) -> MovingObject:
        if time - subject.shown_at > DEFAULTS.hidden_seconds:  # Any track that it had has ended.
            subject.id = next(self._ids)
        found.id, found.label, subject.shown_at = subject.id, subject.ballot.label, time
        return found


def _is_explained(blob: MovingObject, moment: Moment, placed: dict[Subject, Corners]) -> bool:
    """A candidate never explains a confirmed blob away: that would be a silent miss."""
    boxes = [
        grown(box, 0.05)
        for subject, box in placed.items()
        if shared(box, blob.box) and (subject.confirmed or blob.doubt)
    ]
    if not boxes:
        return False
    part = mask_within(moment.analysis_mask, moment.picture.size, blob.box, boxes)
    return bool(np.count_nonzero(part == 3) >= p.explained * np.count_nonzero(part & 1))


def _as_object(subject: Subject, corners: Corners, slot: Slot) -> MovingObject | None:
    """The box's share of the mask, or the whole box where the mask has none of it."""
    moment = slot.moment
    x1, y1, x2, y2 = box = in_pixels(corners, moment.picture.size)
    if not area(box):
        return None
    part = mask_within(moment.analysis_mask, moment.picture.size, box)
    if not part.any():
        part = np.ones((8, 8), np.uint8)
    scale, spots = np.divide((x2 - x1, y2 - y1), part.shape[::-1]), cv2.findNonZero(part)
    x, y = (spots.reshape(-1, 2).mean(axis=0) + 0.5) * scale + (x1, y1) - 0.5
    outline = (cv2.convexHull(spots).reshape(-1, 2) + 0.5) * scale + (x1, y1)
    stirring = (blob for blob in moment.objects if blob.moving and shared(blob.box, box))
    has_moved = abs(moment.time - subject.moved_at) < DEFAULTS.pause_seconds
    is_moving = has_moved or (not subject.resting and any(stirring))
    pixels = round(len(spots) * scale.prod())
    doubt: Doubt = "still" if subject.resting else "brief"
    found = MovingObject(0, box, pixels, (float(x), float(y)), outline.astype(np.int32))
    found.doubt, found.moving = None if subject.confirmed else doubt, is_moving
    return found
