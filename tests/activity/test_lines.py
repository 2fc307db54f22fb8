import math

import numpy as np
import pytest
from pytest import approx

from tests.support.stage import play, thing
from whatmoved.activity import totals_per_interval
from whatmoved.geometry import Line
from whatmoved.records.activity import Crossing

GATE = Line("gate", (160, 50), (160, 150))


def counted(place_at, seconds=4, line=GATE, **settings):
    activity, _ = play(lambda t: [thing(1, *place_at(t))], seconds, lines=[line], **settings)
    return tuple(activity.counts[line.name][way] for way in ("forward", "backward"))


@pytest.mark.parametrize(
    "start, end, heading, expected",
    [
        ((160, 0), (160, 240), (1, 0), (1, 0)),
        ((160, 0), (160, 240), (-1, 0), (0, 1)),
        ((160, 240), (160, 0), (1, 0), (0, 1)),
        ((0, 100), (320, 100), (0, -1), (1, 0)),
        ((60, 0), (260, 200), (1, -1), (1, 0)),
    ],
)
def test_forward_is_from_the_lines_right_to_its_left(start, end, heading, expected):
    def place(t):
        return 160 + heading[0] * 20 * (t - 2), 100 + heading[1] * 20 * (t - 2)

    assert counted(place, line=Line("a", start, end)) == expected


@pytest.mark.parametrize("fps", [5, 60])
def test_a_crossing_has_its_track_time_and_place(fps):
    _, happenings = play(lambda t: [thing(4, 55 + 100 * t)], 2, fps, lines=[GATE])
    speed = approx(100, rel=0.05)
    assert happenings["crossing"] == [
        Crossing(approx(1.05, abs=0.005), "gate", "forward", 4, (160, 100), speed, "forward")
    ]


@pytest.mark.parametrize("leaves, expected", [(40, (1, 0)), (-40, (0, 0))])
def test_an_object_that_waits_on_the_line_counts_once_or_not_at_all(leaves, expected):
    def place(t):
        return (np.interp(t, [0, 1, 9, 10], [120, 160, 160, 160 + leaves]) + 2 * math.sin(9 * t),)

    assert counted(place, 10) == expected


def test_an_object_that_only_ever_wavers_on_the_line_is_not_counted():
    assert counted(lambda t: (158 + 4 * (int(t * 3) % 2),)) == (0, 0)


def test_passing_beyond_the_end_is_not_counted_but_coming_back_through_is():
    assert counted(lambda t: (100 + 30 * t, 160)) == (0, 0)
    xs, ys = [120, 200, 200, 120], [180, 180, 100, 100]
    assert counted(lambda t: [np.interp(t, range(4), each) for each in (xs, ys)]) == (0, 1)


def test_there_and_back_counts_both_ways():
    assert counted(lambda t: (200 - 40 * abs(t - 2),)) == (1, 1)


def test_an_object_that_vanishes_just_past_the_line_is_counted():
    assert counted(lambda t: (min(100 + 30 * t, 162),)) == (1, 0)


def test_the_anchor_can_be_the_foot():
    def place(t):
        return 100 + 30 * t, 45

    assert (counted(place), counted(place, anchor="bottom")) == ((0, 0), (1, 0))


def test_totals_cover_every_interval():
    crossings = [
        Crossing(time, "a", way, 1, (0, 0))
        for time, way in [(0, "forward"), (59.9, "forward"), (120, "backward"), (130, "forward")]
    ]
    totals = totals_per_interval(crossings, ["a", "b"], interval=60, end=130)
    assert [(t.line, t.start, t.end, t.forward, t.backward) for t in totals[:4]] == [
        ("a", 0, 60, 2, 0),
        ("a", 60, 120, 0, 0),
        ("a", 120, 130, 1, 1),
        ("b", 0, 60, 0, 0),
    ]
