"""A search gives what a fresh scan gives, and what the rules announce frame by frame."""

import random

import pytest

import whatmoved as wm
from whatmoved.activity import Activity
from whatmoved.pipeline.job import scan_path
from whatmoved.records.activity import Crossing, ZoneVisit
from whatmoved.results.rows import to_row

CLIPS = {
    "tracks/PETS09-S2L1/input.avi": 25,
    "clips/traffic_camera.mp4": 8,
    "clips/shop_door.mp4": 20,
}


def random_shapes(rng, size):
    def point():
        return rng.randrange(size[0]), rng.randrange(size[1])

    corners = [wm.Zone(f"zone {n}", [point() for _ in range(n)]) for n in (2, 3, 5)]
    return {
        "lines": [wm.Line(f"line {n}", point(), point()) for n in range(6)],
        "zones": [*corners, wm.Zone.circle("round", point(), size[1] / 3)],
        "anchor": rng.choice(["centre", "bottom", "centroid"]),
        "merge_gap": rng.choice([0.2, 1.5]),
        "metres_per_pixel": 0.03,
    }


def findings(result):
    lists = result.events, result.crossings, result.visits, result.turns, result.tracks
    return [[to_row(each) for each in own] for own in lists], result.traffic, result.zones


class Announced:
    """Applies other settings to a scan's moments, as `watch` would."""

    def __init__(self, shapes, size):
        self.activity, self.found = Activity(wm.Settings(**shapes), size), []

    def add(self, moment, happenings):
        self.found += self.activity.update(moment)

    def finish(self, happenings):
        self.found += self.activity.finish()

    def of(self, kind):
        return [each for each in self.found if isinstance(each, kind)]


def plain(records):
    """Live speeds are from what had been seen by then."""
    rows = [to_row(each) | {"crossing_speed": 0} for each in records]
    rows.sort(key=lambda row: (row["track"], row.get("line", row.get("zone"))))
    return [cell for row in rows for cell in row.values()]


@pytest.mark.parametrize("clip", CLIPS)
def test_a_search_equals_a_fresh_scan(data, clip, tmp_path):
    rng, path, end = random.Random(clip), data / clip, CLIPS[clip]
    size = next(wm.watch(path, look_ahead=False)).picture.size
    questions = [random_shapes(rng, size) for _ in range(3)]
    live = [Announced(shapes, size) for shapes in questions]
    scan_path(path, wm.Settings(end=end), tmp_path / "out" / "clip", sinks=live)
    for shapes, announced in zip(questions, live, strict=True):
        found = wm.search(tmp_path / "out", **shapes)
        assert plain(found.crossings) == pytest.approx(plain(announced.of(Crossing)), abs=0.002)
        assert plain(found.visits) == plain(announced.of(ZoneVisit))
    fresh = wm.scan(path, end=end, **shapes)
    assert fresh.crossings and fresh.visits and fresh.events
    assert findings(found.results[0]) == findings(fresh)
