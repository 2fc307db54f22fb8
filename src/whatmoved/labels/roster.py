"""The subjects in view, from frame to frame, and which of them the model should be shown."""

import math

import cv2
import numpy as np

from whatmoved.intake import Intake
from whatmoved.labels.boxes import (
    area,
    aspect_of,
    grown,
    inside,
    is_cut,
    mask_within,
    overlap,
    shared,
    size_of,
)
from whatmoved.labels.flow import carried
from whatmoved.labels.parameters import LABELS as p
from whatmoved.labels.subjects import Subject, colours_in
from whatmoved.labels.timeline import Slot
from whatmoved.parameters import DEFAULTS
from whatmoved.records.moment import Moment, MovingObject
from whatmoved.records.picture import Image

_TOUCH = 0.05
"""Boxes this share of their size apart are in contact."""
_ROUNDING = 1e-3


class Roster:
    """Gives each blob a subject, and carries parted subjects between the model's answers.

    Attributes:
        can_part: The last two frames were close enough in time to follow objects in a crowd.
        crowded_at: When the model last found objects that touch.
    """

    def __init__(self) -> None:
        self.subjects: list[Subject] = []
        self.can_part, self.crowded_at = False, -math.inf
        self._owners: dict[int, Subject] = {}
        self._intake = Intake()
        self._last: Moment | None = None
        self._learned_at = -math.inf
        self._wake_at, self._pause = -math.inf, p.first_pause

    def image(self, moment: Moment) -> Image:
        image = self._intake.convert(moment.frame)
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image

    def forget(self) -> None:
        """Drop every subject, as after a break in the video."""
        self.subjects, self._owners, self._last = [], {}, None

    def follow(self, moment: Moment) -> Slot:
        """Take the next frame."""
        if moment.scene_changed or moment.camera_moving:
            self.forget()
        time, slot = moment.time, Slot(moment)
        step = time - self._last.time if self._last else math.inf
        self.can_part = not self._last or step < p.longest_step
        self._carry(slot)
        for subject in self.subjects:
            subject.blob = None
        for blob in moment.objects:
            subject = self._owners.get(blob.id) or self.adopt(blob, time)
            subject.blob, subject.box, subject.seen_at = blob, np.array(blob.box, float), time
            slot.blobs[subject] = blob
        self._expire(time)
        is_due = time - self._learned_at > p.interval
        self._learned_at = time if is_due else self._learned_at
        shown = self.shown(moment)
        others = shown + self.hidden()
        for subject in slot.blobs:
            if subject in shown and self._is_crowded(subject, others, moment, step):
                subject.crowded_at = time
                continue
            subject.set_anchor(subject.box, time)
            if subject.ballot.is_named:
                subject.weigh_travel(time)
            if is_due and subject in shown:
                subject.learn_colours(colours_in(self.image(moment), subject.box))
        self._last = moment
        return slot

    def adopt(self, blob: MovingObject, time: float) -> Subject:
        """A new subject for a blob."""
        self.subjects.append(subject := Subject.at(np.array(blob.box, float), time))
        self.bind(subject, blob)
        return subject

    def bind(self, subject: Subject, blob: MovingObject) -> None:
        """Have the subject follow this blob, in place of any other."""
        if earlier := self._owners.get(blob.id):
            earlier.blob = None
        self.unbind(subject)
        self._owners[blob.id], subject.blob = subject, blob
        subject.parted = subject.resting = subject.lost = False
        subject.usual_area, subject.covered_at = area(blob.box), -math.inf
        subject.widest = subject.hits and aspect_of(blob.box)

    def part(self, subject: Subject, time: float) -> Subject | None:
        """Take the subject off its blob, and return the one that inherits that."""
        blob, subject.parted = subject.blob, True
        self.unbind(subject)
        if blob is None:
            return None
        subject.confirmed |= blob.confirmed and subject.owns_blob(time)
        subject.hint, heir = blob.id, self.adopt(blob, time)
        heir.covered_at = heir.asked_at = time
        return heir

    def unbind(self, subject: Subject) -> None:
        self._owners = {blob: each for blob, each in self._owners.items() if each is not subject}
        subject.blob = None

    def shown(self, moment: Moment) -> list[Subject]:
        """Those in this frame that are, or may well be, objects."""
        least = p.candidate_area * math.prod(moment.picture.size)
        return [
            each
            for each in self.subjects
            if (each.parted and not (each.lost or each.resting))
            or (each.blob and (each.confirmed or each.blob.confirmed))
            or (each.blob and each.blob.area > least and each.blob.doubt != "light")
        ]

    def hidden(self) -> list[Subject]:
        """Objects that the model has lost, and that may come out from behind another."""
        return [each for each in self.subjects if each.lost and each.hits >= p.least_hits]

    def wanted(self, moment: Moment) -> list[Subject]:
        """Those that the model should be shown in this frame."""
        time, shown = moment.time, self.shown(moment)
        if not self._is_awake(shown, moment):
            return []
        blobs = [each for each in moment.objects if each.moving]
        placed = [each.box for each in shown if each.parted]
        wanted = []
        for subject in shown:
            waited, blob = time - subject.asked_at + _ROUNDING, subject.blob
            if not blob:
                is_moving = time - subject.moved_at < DEFAULTS.pause_seconds
                is_wanted = is_moving or any(shared(subject.box, each.box) for each in blobs)
                is_wanted = is_wanted and _may_have_strayed(subject, time)
            elif subject.crowded_at > subject.asked_at and blob.moving and self.can_part:
                is_wanted = waited > min(p.interval * (2**subject.fruitless - 1), p.longest_pause)
            else:
                is_wanted = (blob.moving or blob.confirmed) and _needs_name(subject, waited)
                is_wanted = is_wanted and not any(inside(blob.box, box) > 0.7 for box in placed)
            if is_wanted:
                wanted.append(subject)
        near = [grown(each.box, _TOUCH) for each in wanted]
        others = (each for each in shown if each.parted and each not in wanted)
        return wanted + [each for each in others if any(shared(each.box, box) for box in near)]

    def note_look(self, time: float, *, found_any: bool) -> None:
        """Leaves that keep moving are shown ever more rarely."""
        self._pause = p.first_pause if found_any else min(2 * self._pause, p.longest_pause)
        self._wake_at = -math.inf if found_any else time + self._pause

    def _is_awake(self, shown: list[Subject], moment: Moment) -> bool:
        if any(each.confirmed or (each.blob and each.blob.confirmed) for each in shown):
            return True
        least = p.waking_area * math.prod(moment.picture.size)
        large = (each for each in shown if each.parted or (each.blob and each.blob.area > least))
        return moment.time >= self._wake_at and any(large)

    def _is_crowded(
        self, subject: Subject, shown: list[Subject], moment: Moment, step: float
    ) -> bool:
        """Whether its blob touches another object, or has grown as if one had joined it."""
        box, usual = subject.box, subject.usual_area
        subject.usual_area += min(step, 1) * (area(box) - usual)
        if is_cut(box, moment.picture.size):  # It may be coming into view.
            usual = subject.usual_area = area(box)
        elif 0 < p.widening * subject.widest < aspect_of(box) and size_of(box) >= p.least_size:
            return True
        if size_of(box) < p.least_size:
            return False
        near = grown(box, _TOUCH)
        return area(box) > p.swelling * usual or any(
            shared(near, other.box) and p.least_ratio < area(other.box) / area(box)
            for other in shown
            if other is not subject
        )

    def _carry(self, slot: Slot) -> None:
        moment = slot.moment
        parted = [each for each in self.subjects if each.parted]
        active = [each for each in parted if not (each.lost or each.resting)]
        boxes = {}
        if active and self._last and self.can_part:
            before, after = self._grey(self._last), self._grey(moment)
            moved = carried(before, after, [each.box for each in active])
            boxes = dict(zip(active, moved, strict=True))
        for subject in parted:
            box = boxes.get(subject)
            subject.box = subject.expected(moment.time) if box is None else box
            if subject.lost:
                continue
            part = mask_within(moment.analysis_mask, moment.picture.size, subject.box)
            is_there = part.size and part.mean() > p.foreground / 2
            if is_there and box is not None:
                subject.seen_at = moment.time
            if subject.resting or is_there or box is not None:
                slot.placed[subject] = subject.box

    def _grey(self, moment: Moment) -> Image:
        planes = moment.picture.planes()
        return planes.y if planes else cv2.cvtColor(self.image(moment), cv2.COLOR_BGR2GRAY)

    def _expire(self, time: float) -> None:
        for subject in list(self.subjects):
            is_kept = subject.resting and not subject.lost
            if time - subject.seen_at > (p.resting_seconds if is_kept else DEFAULTS.hidden_seconds):
                self.subjects.remove(subject)
                self.unbind(subject)


def _may_have_strayed(subject: Subject, time: float) -> bool:
    """One that is well known and slow is shown half as often."""
    is_slow = overlap(subject.box, subject.anchor) > p.slow_overlap
    is_fresh = time - subject.anchored_at < 2 * p.interval - _ROUNDING
    return not (is_slow and is_fresh and subject.hits >= p.least_hits)


def _needs_name(subject: Subject, waited: float) -> bool:
    ballot = subject.ballot
    if ballot.is_decided:
        return False
    is_patient = ballot.looks < p.most_looks and waited > p.first_pause * 2 ** (ballot.looks - 1)
    return is_patient or size_of(subject.box) > p.better_view * subject.asked_size
