"""Giving each of the model's findings to a subject, so that objects in one blob come apart."""

from collections.abc import Sequence

import lap
import numpy as np

from whatmoved.labels.boxes import (
    Corners,
    grown,
    inside,
    is_cut,
    mask_within,
    overlap,
    shared,
    size_of,
)
from whatmoved.labels.names import Finding, best_for, kind_of
from whatmoved.labels.parameters import LABELS as p
from whatmoved.labels.roster import Roster
from whatmoved.labels.subjects import Subject, colours_in
from whatmoved.labels.timeline import Timeline
from whatmoved.labels.windows import Window
from whatmoved.parameters import DEFAULTS
from whatmoved.records.moment import Moment, MovingObject

_NEVER = 1e6


class Parting:
    """One answer of the model's, applied to the frame that it is about: the timeline's newest.

    Sure findings are paired first, and weak ones then only continue parted subjects, as in
    ByteTrack (Zhang et al., 2022).
    """

    def __init__(self, roster: Roster, timeline: Timeline, windows: Sequence[Window]) -> None:
        self._roster, self._timeline, self._windows = roster, timeline, windows
        self._moment = moment = timeline.slots[-1].moment
        self._time, self._size, self._image = moment.time, moment.picture.size, roster.image(moment)
        self._shown = roster.shown(moment)
        self._blobs = [each.blob for each in self._shown if each.blob]

    def apply(self, findings: Sequence[Finding], asked: Sequence[Subject]) -> None:
        """`asked` are the subjects for whose sake the model was shown these windows."""
        whole = [each for each in findings if self._is_in_view(each.box)]
        self._sure = sure = [each for each in whole if each.score >= p.sure_score]
        self._active = [each for each in sure if self._is_in_mask(each)]
        known = [each for each in self._roster.subjects if each in self._shown or each.hits]
        pairs = self._pair(known, sure, p.least_overlap)
        unpaired = [each for each in known if each.parted and each not in pairs]
        weak = [each for each in whole if each.score < p.sure_score]
        pairs |= self._pair(unpaired, weak, p.weak_overlap)
        for finding in sure:
            is_new = not any(finding is each for each in pairs.values())
            if is_new and (subject := self._subject_for(finding, pairs)):
                pairs[subject] = finding
        for subject in unpaired:
            if subject not in pairs and self._is_in_view(subject.box):
                self._miss(subject)
        if any(self._has_company(each, each.box) for each in self._active):
            self._roster.crowded_at = self._time
        for subject, finding in pairs.items():
            self._take(subject, finding)
        for subject in known:
            if subject.blob and subject.hits and subject not in pairs and self._hides(subject.box):
                self._roster.part(subject, self._time)
                subject.lost = True
        for subject in asked:
            is_in_crowd = any(shared(subject.box, each.box) for each in pairs if each.parted)
            was_suspect = subject.crowded_at > subject.asked_at
            subject.fruitless = 0 if is_in_crowd else subject.fruitless + was_suspect
            if subject not in pairs and not subject.parted:
                own = None if is_in_crowd else best_for(subject.box, findings)
                subject.ballot.add(own, is_cut=is_cut(subject.box, self._size))
        for subject, finding in pairs.items():
            if subject.parted:
                self._rejoin(subject, finding)

    def _pair(
        self, subjects: list[Subject], findings: list[Finding], least: float
    ) -> dict[Subject, Finding]:
        if not (subjects and findings):
            return {}
        colours = [colours_in(self._image, each.box) for each in findings]
        costs = np.full((len(subjects), len(findings)), _NEVER)
        for row, subject in enumerate(subjects):
            unseen = 0 if subject.resting else min(self._time - subject.anchored_at, 1.5)
            buffer = p.buffer * (1 + 2 * unseen * (not subject.blob))
            places = [grown(box, buffer) for box in self._places_of(subject)]
            handicap = p.unseen_cost * unseen + p.newcomer_cost * max(2 - subject.hits, 0)
            label = subject.ballot.label if subject.ballot.is_decided else None
            for column, finding in enumerate(findings):
                fit = max(overlap(place, grown(finding.box, buffer)) for place in places)
                if fit > least and not (label and kind_of(label) != kind_of(finding.label)):
                    cost = 1 - fit + p.appearance_weight * subject.unlikeness(colours[column])
                    costs[row, column] = cost + handicap
        columns = lap.lapjv(costs, extend_cost=True, cost_limit=p.most_cost)[1].tolist()
        return {subjects[row]: findings[at] for row, at in enumerate(columns) if at >= 0}

    def _places_of(self, subject: Subject) -> list[Corners]:
        """By texture or its blob, by its velocity, and by the blob that it had last."""
        hinted = [np.array(each.box) for each in self._blobs if each.id == subject.hint]
        return [subject.box, subject.expected(self._time), *hinted[: subject.lost]]

    def _subject_for(self, finding: Finding, pairs: dict[Subject, Finding]) -> Subject | None:
        """That of the blob in which it lies, if that is free; otherwise a new one."""
        if any(inside(finding.box, each.box) > 0.9 > finding.score for each in pairs.values()):
            return None  # Probably a part of that one.
        if any(
            each not in pairs
            and each.ballot.label == finding.label
            and each.parted
            and each.hits >= p.least_hits
            and inside(finding.box, grown(each.expected(self._time), 0.1)) > 0.9
            for each in self._roster.subjects
        ):
            return None  # What shows of one that is half hidden.
        if any(finding is each for each in self._active):
            free = [each for each in self._shown if each.blob and each not in pairs]
            hosts = [each for each in free if best_for(each.box, [finding])]
            if hosts:
                return max(hosts, key=lambda each: overlap(each.box, finding.box))
            if not any(shared(finding.box, blob.box) for blob in self._blobs):
                return None
        if size_of(finding.box) < p.least_size:
            return None
        self._roster.subjects.append(subject := Subject.at(finding.box, self._time))
        return subject

    def _take(self, subject: Subject, finding: Finding) -> None:
        time, box, blob = self._time, finding.box, subject.blob
        subject.ballot.add(finding, is_cut=is_cut(box, self._size))
        subject.hits += 1
        if blob and self._will_do(blob, finding):
            return
        heir = None
        if not subject.parted:
            heir = self._roster.part(subject, time)
            if overlap(subject.expected(time), box) < p.least_overlap:  # That was a group's box.
                subject.anchor, subject.anchored_at, subject.velocity = box, time, None
            subject.origin = None
        is_new, first_seen = subject.velocity is None, subject.anchored_at
        self._timeline.fill_in(subject, box, time, heir)
        subject.set_anchor(box, time)
        is_in_mask = self._is_in_mask(finding)
        if is_in_mask or subject.confirmed or subject.origin is None:
            subject.weigh_travel(time)
        subject.lost = False
        fitting = [each.id for each in self._blobs if overlap(each.box, box) > 0.5]
        subject.hint = fitting[0] if len(fitting) == 1 else subject.hint
        subject.resting = not is_in_mask and time - subject.moved_at > DEFAULTS.pause_seconds
        if is_new and subject.velocity is not None and not subject.resting:
            self._timeline.extend_back(subject, first_seen - p.interval)
        if is_in_mask and subject.hits >= p.least_hits:
            hosts = [each for each in self._blobs if each.moving and inside(box, each.box) > 0.5]
            may_be_parked = kind_of(finding.label) == "vehicle"
            subject.confirmed |= any(each.confirmed or not may_be_parked for each in hosts)
        if self._has_company(finding, box):
            subject.crowded_at = time
        if not any(inside(box, each.box) > 0.3 for each in self._sure if each is not finding):
            subject.learn_colours(colours_in(self._image, box))

    def _miss(self, subject: Subject) -> None:
        """The model may only have overlooked it: then the blob at its place takes over."""
        is_hidden = any(inside(subject.box, each.box) > 0.3 for each in self._sure)
        if subject.resting and is_hidden:
            return
        if subject.lost and subject.hits < 2 and not subject.confirmed:
            self._roster.subjects.remove(subject)
        subject.lost, subject.resting = True, False
        self._timeline.slots[-1].placed.pop(subject, None)
        for other in self._shown if subject.confirmed and not is_hidden else ():
            if not other.blob or other.hits or self._is_explained(other.box):
                continue
            if overlap(other.box, subject.box) > (0.1 if other.blob.id == subject.hint else 0.4):
                self._timeline.fill_in(subject, other.box, self._time, None)
                self._roster.bind(subject, other.blob)
                return

    def _hides(self, box: Corners) -> bool:
        """Whether the box lies in that of an object which another subject stands for."""
        return size_of(box) >= p.least_size and any(inside(box, f.box) > 0.7 for f in self._active)

    def _is_explained(self, box: Corners) -> bool:
        return any(overlap(box, each.box) > 0.3 for each in self._sure)

    def _rejoin(self, subject: Subject, finding: Finding) -> None:
        """Have a subject that is alone again follow its blob, which needs no model."""
        blob = max(self._blobs, key=lambda each: overlap(each.box, finding.box), default=None)
        if blob is None or subject.resting or not self._will_do(blob, finding):
            return
        is_alone = self._time - subject.crowded_at > p.alone_seconds
        hides = any(shared(each.box, blob.box) for each in self._roster.hidden())
        if is_alone and not hides and overlap(blob.box, finding.box) > 0.15:
            self._roster.bind(subject, blob)

    def _will_do(self, blob: MovingObject, finding: Finding) -> bool:
        """Whether the blob can stand for the finding. Crowds leave ghosts, so there it must fit."""
        is_calm = self._time - self._roster.crowded_at > p.calm_seconds
        fits = overlap(blob.box, finding.box) > p.good_overlap or size_of(blob.box) < p.least_size
        pieces = (each for each in self._blobs if each is not blob and each.confirmed)
        if size_of(blob.box) >= p.least_size and any(
            inside(e.box, finding.box) > 0.7 for e in pieces
        ):
            return False
        return (is_calm or fits) and not self._has_company(finding, np.array(blob.box))

    def _has_company(self, finding: Finding, box: Corners) -> bool:
        """Whether another object that moves touches the box or the finding."""
        near = grown(box, 0.05), grown(finding.box, 0.05)
        others = (each for each in self._active if each is not finding)
        return size_of(finding.box) >= p.least_size and any(
            shared(other.box, place) for other in others for place in near
        )

    def _is_in_mask(self, finding: Finding) -> bool:
        """A parked car is not in the mask because someone walks past it."""
        others = [each.box for each in self._sure if each is not finding]
        return is_in_mask(self._moment, finding.box, others)

    def _is_in_view(self, box: Corners) -> bool:
        return any(window.holds(box, self._size) for window in self._windows)


def is_in_mask(moment: Moment, box: Corners, others: Sequence[Corners]) -> bool:
    """Whether the box holds foreground: outside the others, unless they leave little of it."""
    part = mask_within(moment.analysis_mask, moment.picture.size, box, others)
    own = part[part < 2]
    judged = own if own.size > part.size / 4 else part & 1
    return bool(judged.size and judged.mean() > p.foreground)
