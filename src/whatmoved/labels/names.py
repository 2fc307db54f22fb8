"""From a model's classes to labels, and from several looks at an object to its name."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from whatmoved.labels.boxes import Corners, inside, overlap, size_of, union
from whatmoved.labels.parameters import LABELS as p
from whatmoved.settings.labels import LABELS, VEHICLES, Label

_CLASSES: dict[Label, str] = {
    "person": "people pedestrian human man woman child boy girl rider",
    "bicycle": "bike cyclist",
    "motorcycle": "motorbike motor moped scooter",
    "car": "van suv taxi automobile vehicle",
    "truck": "lorry",
    "bus": "coach",
    "animal": "bird cat dog horse sheep cow elephant bear zebra giraffe deer fox pig goat rabbit",
}
"""The names in COCO, VOC, VisDrone, MegaDetector and the like. COCO's "mouse" is a computer's."""
_LABEL_OF = {name: label for label in LABELS for name in (label, *_CLASSES.get(label, "").split())}
_TWO_WHEELED = "bicycle", "motorcycle"


class Finding(NamedTuple):
    """An object that the model saw, in source pixels."""

    box: Corners
    label: Label
    score: float


def label_of(name: str) -> Label:
    return _LABEL_OF.get(name.strip().lower(), "other")


def kind_of(label: Label) -> str:
    """Labels of one kind are often taken for each other."""
    return "vehicle" if label in VEHICLES else label


def distinct(findings: Iterable[Finding], is_moving: Callable[..., bool]) -> list[Finding]:
    """One finding an object, the surest first. A vehicle that moves includes those on it.

    Args:
        is_moving: Takes a box, and a list of boxes to leave out of it.
    """
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda each: -each.score):
        if finding.label != "other" and not any(_is_same(finding, each) for each in kept):
            kept.append(finding)
    people = [each for each in kept if each.label == "person"]
    things = [each for each in kept if each.label != "person"]
    for number, thing in enumerate(things):
        riders = [each for each in people if _is_aboard(each.box, thing)]
        if riders and is_moving(thing.box, [each.box for each in people]):
            people = [each for each in people if not any(each is rider for rider in riders)]
            for rider in riders:
                things[number] = thing = thing._replace(box=union(thing.box, rider.box))
    return sorted(people + things, key=lambda each: -each.score)


def _is_same(weaker: Finding, other: Finding) -> bool:
    if weaker.score < p.sure_score and kind_of(weaker.label) == kind_of(other.label):
        return (
            overlap(weaker.box, other.box) > p.weak_overlap or inside(weaker.box, other.box) > 0.9
        )
    return overlap(weaker.box, other.box) > p.same_overlap


def _is_aboard(person: Corners, thing: Finding) -> bool:
    x1, y1, x2, y2 = thing.box
    if thing.label not in VEHICLES or thing.score < p.sure_score / 2:
        return False
    if thing.label in _TWO_WHEELED:
        return bool(x1 < (person[0] + person[2]) / 2 < x2 and person[1] < y1 < person[3] < y2)
    # Whoever walks in front of a vehicle has their feet as low as its wheels.
    return bool(inside(person, thing.box) > 0.9 and person[3] < y2 - (y2 - y1) / 4)


def best_for(box: Any, findings: Iterable[Finding]) -> Finding | None:
    """The finding that a blob shows. The blob may have a shadow, or be only a part of it."""

    def fit(finding: Finding) -> float:
        together = overlap(box, finding.box)
        is_within = max(inside(box, finding.box), inside(finding.box, box)) > 0.7
        return together * finding.score * (together > (0.15 if is_within else 0.35))

    best = max(findings, key=fit, default=None)
    return best if best and fit(best) else None


class Ballot:
    """The votes on one object. A large, whole view that the model is sure of counts most."""

    def __init__(self) -> None:
        self.looks = 0
        self._votes: defaultdict[Label, float] = defaultdict(float)

    def add(self, finding: Finding | None, *, is_cut: bool = False) -> None:
        """Take what the model saw in one look, if anything."""
        self.looks += 1
        if finding:
            quality = min(size_of(finding.box) / p.full_vote_size, 1) ** 2
            self._votes[finding.label] += finding.score * quality * (p.cut_vote if is_cut else 1)

    @property
    def label(self) -> Label | None:
        """None before the first look. The kind is voted on first, so car and truck add up."""
        if not self._votes:
            return "other" if self.looks else None
        totals: defaultdict[str, float] = defaultdict(float)
        for label, votes in self._votes.items():
            totals[kind_of(label)] += votes
        return max(self._votes, key=lambda label: (totals[kind_of(label)], self._votes[label]))

    @property
    def is_named(self) -> bool:
        return bool(self._votes)

    @property
    def is_decided(self) -> bool:
        first, second, *_ = *sorted(self._votes.values(), reverse=True), 0, 0
        return first - second >= p.enough_votes
