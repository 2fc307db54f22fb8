import numpy as np
import pytest

from whatmoved.labels.names import Ballot, Finding, distinct, label_of


def finding(label, box=(0, 0, 60, 60), score=0.9):
    return Finding(np.array(box, float), label, score)


def vote(*findings):
    ballot = Ballot()
    for each in findings:
        ballot.add(each)
    return ballot.label


@pytest.mark.parametrize(
    ("name", "label"),
    [("Person", "person"), ("motorbike", "motorcycle"), ("dog", "animal"), ("broccoli", "other")],
)
def test_class_names_become_labels(name, label):
    assert label_of(name) == label


def test_votes():
    assert (vote(), vote(None), vote(None, finding("animal"))) == (None, "other", "animal")
    tiny = finding("person", (0, 0, 10, 20))
    assert vote(tiny, tiny, finding("animal")) == "animal"
    split = finding("car", score=0.6), finding("truck", score=0.5), finding("person")
    assert vote(*split) == "car"


@pytest.mark.parametrize(
    ("vehicle", "person", "moves", "expected"),
    [
        (("bicycle", (0, 40, 60, 90)), (15, 0, 45, 80), True, ["bicycle"]),
        (("bicycle", (0, 40, 60, 90)), (15, 0, 45, 80), False, ["person", "bicycle"]),
        (("bus", (0, 0, 200, 100)), (20, 10, 40, 50), True, ["bus"]),
        (("bus", (0, 0, 200, 100)), (20, 40, 40, 99), True, ["person", "bus"]),
    ],
)
def test_riders_belong_to_their_vehicle_and_passers_by_do_not(vehicle, person, moves, expected):
    found = distinct([finding(*vehicle), finding("person", person)], lambda *_: moves)
    assert [each.label for each in found] == expected


def test_one_object_under_two_names_is_one():
    assert len(distinct([finding("car"), finding("truck", (1, 1, 60, 60))], lambda *_: True)) == 1
