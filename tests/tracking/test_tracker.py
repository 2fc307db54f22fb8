import cv2
import numpy as np
import pytest

from tests.support.stage import SIZE, follow, segmentation
from whatmoved.records.moment import Segmentation
from whatmoved.tracking.tracker import Tracker

RATES = pytest.mark.parametrize("fps", [5, 12, 25, 60])


def ids(frames):
    return {found.id for _, objects in frames for found in objects}


def assert_each_keeps_its_box(frames, bodies_at, tolerance):
    owners = {}
    for time, objects in frames:
        assert len(objects) == len(bodies_at(time)), time
        for found in objects:
            errors = [
                np.abs(np.subtract(found.box, (x, y, x + width, y + height))).max()
                for x, y, width, height, _ in bodies_at(time)
            ]
            assert errors[owners.setdefault(found.id, np.argmin(errors))] <= tolerance, time
    assert len(owners) == len(bodies_at(0))


@RATES
def test_a_lone_object_has_its_exact_box_and_one_id(fps):
    def bodies(t):
        return [(10 + 60 * t, 50 + 20 * t, 20, 40, 200)]

    assert_each_keeps_its_box(follow(bodies, 4, fps), bodies, 0.5)


def test_a_small_fast_object_that_never_overlaps_itself_keeps_its_id():
    assert ids(follow(lambda t: [(5 + 100 * t, 90, 10, 10, 200)], 2.8, fps=5)) == {1}


@RATES
def test_an_object_keeps_its_id_behind_a_wall(fps):
    frames = follow(lambda t: [(20 + 60 * t, 80, 20, 40, 200)], 4, fps, [(130, 0, 200, 240)])
    assert ids(frames) == {1}
    assert sum(not objects for _, objects in frames) >= 0.6 * fps


@RATES
@pytest.mark.parametrize("width, height", [(90, 36), (24, 60), (50, 50)])
def test_a_body_split_by_a_pole_is_one_object(fps, width, height):
    pole = [(150, 0, 158, 240)]
    frames = follow(lambda t: [(10 + 40 * t, 80, width, height, 200)], 5, fps, pole)
    assert ids(frames) == {1}
    assert {len(objects) for _, objects in frames} == {1}


def test_head_and_legs_on_either_side_of_a_sign_are_one_object():
    def bodies(t):
        return [(60 + 40 * min(t, 2.2), 80, 20, 60, 200)]

    frames = follow(bodies, 8, hidden=[(130, 95, 190, 120)])
    assert_each_keeps_its_box(frames, bodies, 1)


@RATES
def test_objects_that_cross_keep_their_ids_and_their_own_boxes(fps):
    def bodies(t):
        return [(40 + 40 * t, 80, 24, 60, 60), (240 - 40 * t, 92, 24, 60, 200)]

    assert_each_keeps_its_box(follow(bodies, 5, fps), bodies, 6)


@RATES
def test_objects_that_meet_and_turn_back_are_told_apart_by_their_looks(fps):
    def bodies(t):
        away = 40 * max(abs(t - 2.5) - 0.5, 0)
        return [(140 - away, 80, 24, 60, 60), (154 + away, 86, 24, 60, 200)]

    assert_each_keeps_its_box(follow(bodies, 5, fps), bodies, 9)


def test_an_object_that_waits_keeps_its_id_while_another_passes_in_front():
    def bodies(t):
        return [(110 + 40 * min(t, 1), 80, 24, 60, 60), (10 + 50 * t, 95, 26, 66, 200)]

    assert_each_keeps_its_box(follow(bodies, 5), bodies, 6)


@RATES
def test_two_figures_that_touch_from_the_start_become_two_objects(fps):
    def bodies(t):
        x = 40 + 30 * t
        figures = [(x + dx, 92, 20, 50, 90) for dx in (0, 24)]
        heads = [(x + dx + 6, 80, 8, 12, 150) for dx in (0, 24)]
        return [*figures, *heads, (x + 18, 105, 8, 6, 90)]

    frames = follow(bodies, 5, fps)
    assert ids(frames) == {1, 2}
    assert all(len(objects) == 2 for time, objects in frames if time > 1)


def test_a_four_legged_animal_stays_one_object():
    def bodies(t):
        x = 40 + 30 * t
        return [(x, 90, 56, 24, 90), *((x + dx, 114, 10, 26, 90) for dx in (0, 46))]

    assert ids(follow(bodies, 5)) == {1}


def test_a_newcomer_does_not_inherit_the_id_of_one_that_left():
    def bodies(t):
        return [(240 + 80 * t if t < 1.6 else 320 - 80 * (t - 1.6), 80, 20, 40, 200)]

    assert ids(follow(bodies, 3)) == {1, 2}


def test_an_object_that_stays_at_the_very_edge_is_reported():
    frames = follow(lambda t: [(-16, 80, 20, 60, 200)], 1)
    assert [found.box for found in frames[-1][1]] == [(0, 80, 4, 140)]


def test_a_scene_change_ends_every_track():
    tracker, seen = Tracker(SIZE, 4), segmentation([(50, 50, 20, 20, 9)])
    assert tracker.update(seen, 0)[0].id == 1
    assert tracker.update(Segmentation(seen.mask, seen.planes, True), 0.04)[0].id == 2


def test_hundreds_of_objects_keep_their_ids():
    def bodies(t):
        return [(4 + 12 * i + 8 * t, 4 + 11 * j, 5, 5, 99) for i in range(25) for j in range(20)]

    frames = follow(bodies, 1)
    assert len(ids(frames)) == len(frames[-1][1]) == 500


def turmoil(seed):
    """Masks whose shapes keep merging, parting and vanishing, at uneven times."""
    random = np.random.default_rng(seed)
    width, height = random.integers(1, 120, 2)
    field, time = random.normal(size=(3, 14, 14)), 0.0
    for _ in range(80):
        field = 0.97 * field + 0.24 * random.normal(size=field.shape)
        time += random.choice([0, 0.02, 0.1, 0.1, 0.1, 3], p=[0.05, 0.2, 0.3, 0.2, 0.23, 0.02])
        planes = np.array([cv2.resize(plane, (width, height)) for plane in field])
        mask = np.uint8(255) * (planes[0] > 0.6)
        yield Segmentation(mask, (planes * 40 + 128).clip(0, 255).astype(np.uint8)), time


@pytest.mark.parametrize("seed", range(12))
def test_objects_are_sound_and_a_restored_tracker_agrees_exactly(seed):
    size = (333, 251)
    tracker = Tracker(size, 3)
    for seen, time in turmoil(seed):
        copy = Tracker(size, 3)
        copy.restore(tracker.state())
        objects, again = tracker.update(seen, time), copy.update(seen, time)
        assert [(o.id, o.box, o.centroid) for o in objects] == [
            (o.id, o.box, o.centroid) for o in again
        ]
        assert len({found.id for found in objects}) == len(objects)
        for found in objects:
            x1, y1, x2, y2 = found.box
            assert 0 <= x1 < x2 <= size[0] and 0 <= y1 < y2 <= size[1]
            assert x1 - 1 <= found.centroid[0] <= x2 and y1 - 1 <= found.centroid[1] <= y2
            assert found.area > 0
            assert ((found.contour >= (x1, y1)) & (found.contour < (x2, y2))).all()


def test_figures_that_were_taken_for_one_are_parted_as_they_drift_apart():
    def bodies(t):
        gap = max(8 * (t - 1), 0)
        return [(100, 100, 14, 44, 200), (114 + gap, 100 + 1.5 * gap, 14, 44, 200)]

    def slowly(t):
        gap = min(max(3 * (t - 1), 0), 16)
        return [(100, 100, 14, 44, 200), (114 + gap, 100, 10, 40, 200)]

    assert len(follow(bodies, 3.5)[-1][1]) == 2
    assert len(follow(slowly, 7)[-1][1]) == 2


def test_a_vanished_object_does_not_ride_on_one_that_passes_its_way():
    def bodies(t):
        vanishing = [(40 + 40 * t, 100, 20, 20, 200)] * int(t < 1.5)
        return [*vanishing, (130, 10 + 40 * t, 20, 20, 200)]

    assert {len(objects) for t, objects in follow(bodies, 4) if t > 1.6} == {1}


@RATES
def test_vehicles_that_arrive_touching_are_parted_once_their_size_is_known(fps):
    def bodies(t):
        lone = [(80 * t - 40, y, 40, 24, 200) for y in (90, 130)] if t < 4.5 else []
        x = 60 * (t - 5) - 70
        return lone or [(x, 92, 40, 24, 200), (x + 30, 112, 40, 24, 90)]

    last = follow(bodies, 9, fps)[-1][1]
    assert [found.confirmed for found in last] == [True, True]
    assert [found.box[2] - found.box[0] for found in last] == pytest.approx([40, 40], abs=6)
