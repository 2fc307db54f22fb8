import math

import numpy as np
import pytest
from pytest import approx

from tests.support.stage import play, thing
from whatmoved.errors import SettingsError
from whatmoved.geometry import Line, Zone
from whatmoved.records.activity import ZoneTotals

DOOR = Zone("door", (100, 50, 200, 150))


def walker(t):
    return [thing(1, 20 + 50 * t)]


@pytest.mark.parametrize("fps", [5, 60])
def test_a_visit_has_an_entry_an_exit_and_a_dwell_time(fps):
    activity, happenings = play(walker, 5, fps, zones=[DOOR])
    (visit,) = happenings["visit"]
    assert (visit.start, visit.end) == approx((1.6, 3.6), abs=0.6 / fps)
    assert activity.zone_totals == {"door": ZoneTotals(1, 1, 1, approx(2))}


def test_an_object_that_is_only_ever_inside_neither_enters_nor_exits():
    (visit,) = play(lambda t: [thing(1, 150)], 3, zones=[DOOR])[1]["visit"]
    assert (visit.entered, visit.exited, visit.dwell) == (False, False, approx(3, abs=0.05))


def test_wavering_on_the_edge_is_one_visit():
    _, happenings = play(lambda t: [thing(1, 100 + 2 * math.sin(9 * t))], 5, zones=[DOOR])
    assert len(happenings["visit"]) == 1


def test_leaving_and_returning_is_two_visits():
    _, happenings = play(lambda t: [thing(1, 100 - 40 * math.cos(math.pi * t))], 4, zones=[DOOR])
    assert [visit.dwell for visit in happenings["visit"]] == approx([1, 1], abs=0.05)


def test_each_zone_has_its_own_events_and_the_rest_raises_none():
    zones = [DOOR, Zone("far", (240, 50, 300, 150)), Zone("sky", (0, 0, 320, 60))]
    found = play(walker, 6, zones=zones)[1]["event"]
    assert [(event.id, event.zone) for event in found] == [(1, "door"), (2, "far")]
    assert (found[0].start, found[0].end) == approx((1.4, 3.8), abs=0.05)


def test_an_object_in_the_bend_of_a_zone_is_outside():
    bend = Zone("l", [(0, 0), (40, 0), (40, 200), (300, 200), (300, 240), (0, 240)])
    _, happenings = play(lambda t: [thing(1, 150)], 2, zones=[bend])
    assert not happenings["event"] and not happenings["visit"]


def test_a_zone_smaller_than_the_object_still_raises_an_event():
    assert len(play(walker, 5, zones=[Zone("bell", (150, 92, 153, 95))])[1]["event"]) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_smaller_zone_has_no_event_that_the_larger_one_lacks(seed):
    places = np.random.default_rng(seed).uniform((20, 20), (300, 220), (12, 2))

    def objects(t):
        return [thing(int(t / 3) + 1, *places[int(t / 3)])] * (t % 3 < 1)

    zones = [Zone("large", (40, 30, 280, 210)), Zone("small", (100, 60, 220, 160))]
    found = play(objects, 36, 5, zones=zones)[1]["event"]
    large, small = ({e.start for e in found if e.zone == zone.name} for zone in zones)
    assert small < large


@pytest.mark.parametrize(
    "shapes",
    [{"zones": [Zone("lost", (320, 0, 400, 99))]}, {"lines": [Line("lost", (0, 300), (99, 241))]}],
)
def test_a_shape_outside_the_picture_is_named_before_any_work(shapes):
    with pytest.raises(SettingsError, match="'lost' lies outside the 320×240 picture"):
        play(walker, 0, **shapes)
