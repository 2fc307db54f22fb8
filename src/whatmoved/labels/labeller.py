"""The stage after the detector: moments in, and the same moments out with their objects named."""

import math
from collections import deque
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from threading import Thread
from time import monotonic

from whatmoved.labels.boxes import Corners, aspect_of, is_cut, size_of
from whatmoved.labels.crowds import Parting, is_in_mask
from whatmoved.labels.model import ask
from whatmoved.labels.names import Finding, best_for, distinct
from whatmoved.labels.parameters import LABELS as p
from whatmoved.labels.roster import Roster
from whatmoved.labels.subjects import Subject
from whatmoved.labels.timeline import Slot, Timeline
from whatmoved.labels.windows import Window, windows_around
from whatmoved.records.moment import Moment
from whatmoved.settings.labels import Label, Model

_ROUNDING = 1e-3


@dataclass
class _Question:
    moment: Moment
    boxes: dict[Subject, Corners]
    windows: list[Window]
    asked_at: float = field(default_factory=monotonic)
    answer: Future[list[list[Finding]]] = field(default_factory=Future)
    took: float = math.inf

    def put_to(self, model: Model) -> None:
        try:
            found = ask(model, self.windows)
        except Exception as error:
            self.answer.set_exception(error)
        else:
            self.took = monotonic() - self.asked_at
            self.answer.set_result(found)


class Labeller:
    """Shows the model what is new or crowded, and gives each moment back a little later.

    Args:
        needs_names: Alerts depend on the names, so a stream's frames wait longer for them.
    """

    def __init__(self, model: Model, *, needs_names: bool = False) -> None:
        self._model = model
        self._name_patience = p.only_patience if needs_names else 0.0
        self._roster, self._timeline = Roster(), Timeline()
        self._waiting: deque[Moment] = deque()
        self._question: _Question | None = None
        self._asked_at, self._took = -math.inf, 0.0
        self._unasked: Label | None = None

    def add(self, moment: Moment, *, live: bool = False) -> list[Moment]:
        """Take the next moment, and return those that are ready.

        Args:
            live: Never wait for the model. It runs on a thread, while moments queue for a second
                at most. An answer that comes later only names objects, and parts none.
        """
        self._waiting.append(moment)
        self._unasked = None if live else "other"
        while self._waiting:
            if self._question and not live:
                wait([self._question.answer])
            self._collect()
            if self._is_awaited(moment.time):
                break
            self._timeline.slots.append(self._roster.follow(self._waiting.popleft()))
            if not (self._question or self._waiting):
                self._ask(self._timeline.slots[-1].moment, live)
        released, slots = [], self._timeline.slots
        while slots and self._is_ready(slots[0], moment, live):
            released.append(self._timeline.release(self._unasked))
        return released

    def flush(self) -> list[Moment]:
        """All that is held, as at the end or at a break. Objects after it are new ones."""
        if self._question:
            wait([self._question.answer], max(p.patience, self._name_patience))
            self._collect()
        while self._waiting:
            self._timeline.slots.append(self._roster.follow(self._waiting.popleft()))
        self._roster.forget()
        return [self._timeline.release(self._unasked) for _ in range(len(self._timeline.slots))]

    def _ask(self, moment: Moment, live: bool) -> None:
        wanted, time = self._roster.wanted(moment), moment.time
        if time - self._asked_at > p.interval - _ROUNDING:
            self._asked_at = time if wanted else self._asked_at
        else:  # A track may last only one frame, so its first look cannot wait.
            wanted = [each for each in wanted if _is_unnamed(each, time)]
        if not wanted:
            return
        boxes = {each: each.box for each in wanted}
        image, aspect = self._roster.image(moment), moment.picture.pixel_aspect
        question = _Question(moment, boxes, windows_around(image, [*boxes.values()], aspect))
        self._question = question
        if live:
            Thread(target=question.put_to, args=[self._model], daemon=True).start()
        else:
            question.put_to(self._model)
            self._collect()

    def _collect(self) -> None:
        """Apply the answer, if it has come."""
        question, slots = self._question, self._timeline.slots
        if question is None or not question.answer.done():
            return
        self._question, self._took, moment = None, question.took, question.moment
        seen = _without_pieces(question)
        findings = distinct(seen, partial(is_in_mask, moment))
        if slots and slots[-1].moment is moment and self._roster.can_part:
            Parting(self._roster, self._timeline, question.windows).apply(
                findings, [*question.boxes]
            )
        else:
            for subject, box in question.boxes.items():
                subject.ballot.add(best_for(box, findings), is_cut=is_cut(box, moment.picture.size))
                subject.lost = subject.parted
        for subject, box in question.boxes.items():
            subject.asked_at = moment.time
            subject.asked_size = max(subject.asked_size, size_of(box))
            subject.widest = max(subject.widest, aspect_of(box))
        found_any = any(each.hits > 0 for each in question.boxes)
        self._roster.note_look(moment.time, found_any=found_any)

    def _is_awaited(self, now: float) -> bool:
        """Whether frames queue for the answer. They do not for a model that is too slow."""
        question = self._question
        is_quick = self._took < p.patience
        return question is not None and is_quick and now - question.moment.time < p.patience

    def _is_ready(self, slot: Slot, newest: Moment, live: bool) -> bool:
        age = newest.time - slot.moment.time
        if not live:
            pixels = len(self._timeline.slots) * math.prod(newest.picture.size)
            return age >= p.hold or pixels > p.hold_pixels
        if (
            self._question
            and self._question.moment is slot.moment
            and self._is_awaited(newest.time)
        ):
            return False
        ballots = (subject.ballot for subject, blob in slot.blobs.items() if blob.confirmed)
        # The first look may have been at a sliver that was coming into view.
        is_known = all(each.is_named or each.looks > 2 for each in ballots)
        return is_known or age >= self._name_patience


def _without_pieces(question: _Question) -> list[Finding]:
    """The findings of all windows, but for pieces of objects that a window's edge cuts off."""
    size, answers = question.moment.picture.size, question.answer.result()
    return [
        finding
        for window, findings in zip(question.windows, answers, strict=True)
        for finding in findings
        if window.holds(finding.box, size)
        or not any(each.holds(finding.box, size) for each in question.windows)
    ]


def _is_unnamed(subject: Subject, time: float) -> bool:
    is_object = subject.blob and subject.blob.confirmed and subject.owns_blob(time)
    return bool(is_object and not subject.ballot.looks)
