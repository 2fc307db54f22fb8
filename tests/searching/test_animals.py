import csv
import math

import numpy as np
from pytest import approx

import whatmoved as wm
from tests.support.mouse import CENTRE, beside_idtracker
from tests.support.scans import run_command
from tests.support.stage import answered, thing


def test_distance_immobility_and_zones_by_interval():
    def objects(t):
        return [thing(1, np.interp(t, [0, 5, 10, 15], [60, 160, 160, 260]), 120)]

    study = {"animals": 1, "metres_per_pixel": 0.002, "interval": 7.5}
    result = answered(objects, 15, zones="centre=circle:160,120,40", **study)
    (animal,), (anywhere, centre), (bout,) = result.animals, result.measures, result.bouts
    assert (animal.unit, *animal.path[0]) == ("cm", approx(12, abs=0.3), approx(24, abs=0.3))
    assert anywhere.distance == approx(40, rel=0.03)
    assert (bout.start, bout.end) == approx((5, 10), abs=0.2)
    assert (centre.entries, centre.bouts) == (1, 1)
    assert (centre.latency, centre.seconds, centre.distance) == approx((3, 9, 16), abs=0.2)
    halves = [each for each in result.interval_measures if each.zone]
    assert [(each.entries, each.seconds) for each in halves] == [
        (1, approx(4.5, abs=0.1)),
        (0, approx(4.5, abs=0.1)),
    ]


def test_broken_tracks_become_as_many_paths_as_there_are_animals():
    def objects(t):
        upper = [thing(1 + 2 * int(t // 5), 40 + 10 * t, 50)] * (t % 5 < 4)
        lower = [thing(2 if t < 7 else 10, 280 - 10 * t, 190)]
        return upper + lower + [thing(20, 160, 120, side=100)] * (4.2 < t < 4.8)  # A hand.

    result = answered(objects, 14, animals=2)
    assert [set(track.path[:, 1]) for track in result.tracks] == [{50}, {190}]
    assert [each.distance for each in result.measures] == approx([140, 140], rel=0.03)
    assert [each.unseen for each in result.measures] == approx([2, 0], abs=0.1)
    assert [each.split(";")[0] for each in result.warnings] == [
        "animal 1 was seen for only 12 of 14 s"
    ]
    assert "found 0 of the 1 animals" in answered(lambda t: [], 1, animals=1).warnings


def test_a_long_path_is_not_thinned():
    result = answered(lambda t: [thing(1, 160 + 99 * math.sin(t / 9))], 200, animals=1)
    assert len(result.tracks[0].times) == len(result.to_pandas("positions")) == 5000


def test_a_batch_has_one_row_a_trial(archive, capsys):
    study = "--animals", "1", "--zone", "middle=circle:160,170,50", "--metres-per-pixel", "0.01"
    assert run_command(capsys, "scan", "videos", "-o", "out", "-j1", *study).status == 0
    with open("out/summary.csv", encoding="utf-8") as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    assert [(row["unit"], row["middle entries"]) for row in rows] == [("cm", "1")] * 2
    assert float(rows[1]["middle seconds"]) == approx(100 / 120, abs=0.1)


def test_the_mouse_agrees_with_idtracker(data):
    result = wm.scan(data / "animals" / "mouse.mp4", animals=1, zones=[CENTRE], end=100)
    assert len(result.animals[0].times) > 0.99 * result.frames
    assert beside_idtracker(result, data) == approx((1, 1), abs=0.05)
