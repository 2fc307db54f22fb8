"""Which candidates become objects, and what the tracker does once they have."""

import math

import numpy as np
import pytest

from tests.support.stage import SIZE, follow, segmentation
from whatmoved.tracking.tracker import Tracker

RATES = pytest.mark.parametrize("fps", [5, 25, 60])


def confirmed_at(frames):
    return next((t for t, objects in frames if any(o.confirmed for o in objects)), None)


@RATES
def test_a_walker_is_listed_at_once_and_confirmed_within_a_second(fps):
    frames = follow(lambda t: [(20 + 40 * t, 80, 20, 50, 200)], 2, fps)
    assert [(found.id, found.confirmed) for found in frames[0][1]] == [(1, False)]
    assert confirmed_at(frames) < 1


def test_a_crawl_is_travel_in_the_end():
    assert confirmed_at(follow(lambda t: [(20 + t, 80, 12, 12, 200)], 20, 5)) < 10


@RATES
@pytest.mark.parametrize(
    "bodies",
    [
        lambda t: [(100 + 4 * math.sin(6 * t), 80, 24, 30, 200)],
        lambda t: [(100, 80, 30 + round(15 * math.sin(3 * t)), 30, 200)],
        lambda t: [(100 + 14 * (int(3 * t) % 2), 80, 14, 14, 200)],
    ],
    ids=["sways", "swells", "hops"],
)
def test_what_keeps_moving_on_the_spot_is_never_confirmed(bodies, fps):
    frames = follow(bodies, 12, fps)
    assert confirmed_at(frames) is None


def test_a_door_that_swings_in_a_calm_place_is_confirmed_without_travel():
    frames = follow(lambda t: [(100, 60, round(8 + 25 * (t - 5)), 90, 200)] * int(5 < t < 7), 8)
    assert 5 < confirmed_at(frames) < 6.2


@pytest.mark.parametrize(
    ("bodies", "doubt"),
    [
        (lambda t: [(100, 80, 30, 30, 200)] * int(t > 3.8), "brief"),
        (lambda t: [(100, 80, 10, 10, 200)] * int(t > 1), "faint"),
        (lambda t: [(100 + 4 * math.sin(6 * t), 80, 24, 30, 200)], "restless"),
        (lambda t: [(100, 80, 30, 30, 200)], "still"),
        (lambda t: [(100, 80, 30, 30, 200)] * int(t > 2.5), "light"),
    ],
)
def test_a_candidate_says_why_it_is_not_confirmed(bodies, doubt):
    assert [found.doubt for found in follow(bodies, 4)[-1][1]] == [doubt]


def test_what_stops_dead_is_at_rest_within_a_second_and_a_half():
    frames = follow(lambda t: [(20 + 60 * min(t, 2), 80, 30, 20, 200)], 6)
    assert all(o[0].moving for t, o in frames if t < 2)
    assert {(o[0].id, o[0].moving, o[0].box) for t, o in frames if t > 3.5} == {
        (1, False, (140, 80, 170, 100))
    }


@RATES
def test_a_resting_animal_is_kept_while_something_large_passes_over_it(fps):
    def bodies(t):
        return [(110 + 20 * min(t, 2), 100, 14, 10, 60), (60 * (t - 4) - 90, 70, 90, 70, 200)]

    frames = follow(bodies, 10, fps)
    for time, objects in frames[2 * fps + 1 :]:
        (animal,) = [found for found in objects if found.id == 1]
        assert np.abs(np.subtract(animal.box, (150, 100, 164, 110))).max() <= 4, time


@RATES
def test_a_box_shrinks_with_what_recedes(fps):
    def bodies(t):
        scale = 1 / (1 + 1.5 * t)
        return [(160 + 60 * scale, 20 + 130 * scale, round(80 * scale), round(60 * scale), 200)]

    for time, (found,) in follow(bodies, 3, fps):
        assert found.id == 1
        assert found.box[2] - found.box[0] == pytest.approx(bodies(time)[0][2], abs=2)


def test_a_body_that_an_ignored_strip_cuts_in_two_is_one_object():
    tracker = Tracker(SIZE, 4)
    for index in range(50):
        bodies = [(20 + 3 * index, 40, 24, 120, 200)]
        cut = segmentation(bodies, hidden=[(0, 70, 320, 130)])
        objects = tracker.update(cut, index / 25, segmentation(bodies).mask)
        assert [(o.id, o.box[1], o.box[3]) for o in objects] == [(1, 40, 160)]


def test_what_sways_widely_on_the_spot_soon_stops_counting_as_moving():
    frames = follow(lambda t: [(120 + 18 * math.sin(2 * t - 1.5), 80, 44, 44, 200)], 16)
    assert confirmed_at(frames) < 3
    assert {found.moving for time, objects in frames for found in objects if time > 12} == {False}
