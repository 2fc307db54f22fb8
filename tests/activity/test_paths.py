import numpy as np
import pytest
from pytest import approx

from tests.support.stage import play, thing
from whatmoved.activity import paths


def track(objects_at, seconds=4, fps=25, **settings):
    (found,) = play(objects_at, seconds, fps, **settings)[1]["track"]
    return found


@pytest.mark.parametrize("fps", [5, 60])
@pytest.mark.parametrize("scale, unit", [(None, "px"), (0.05, "m")])
def test_path_size_and_speed(fps, scale, unit):
    found = track(lambda t: [thing(3, 20 + 40 * t, 50 + 30 * t)], 4, fps, metres_per_pixel=scale)
    assert (found.id, found.unit, len(found.times)) == (3, unit, 4 * fps)
    assert found.path[fps].tolist() == [60, 80]
    assert found.speed == approx(50 * (scale or 1), rel=0.01)
    assert found.size == approx((20 * (scale or 1),) * 2)


@pytest.mark.parametrize("origin", [0, 5_400_000])
def test_ground_points_undo_perspective(origin):
    def pixel(across, away):  # A camera 4 m up.
        return 160 + 200 * across / away, 20 + 800 / away

    corners = [(-2, 5), (2, 5), (2, 12), (-2, 12)]
    ground = [(*pixel(x, y), x + origin, y + origin) for x, y in corners]

    def objects(t):
        x, foot = pixel(1, 5 + 1.5 * t)
        return [thing(1, x, foot - 10)]

    assert track(objects, ground=ground).speed == approx(1.5, rel=0.02)


def test_jitter_is_not_travel():
    jitter = np.random.default_rng(0).integers(-1, 2, 100)
    assert track(lambda t: [thing(1, 100 + jitter[round(t * 25)])]).distance <= 2


def test_a_long_track_is_thinned_and_keeps_its_ends_and_its_distance(monkeypatch):
    monkeypatch.setattr(paths, "MAX_SAMPLES", 16)
    found = track(lambda t: [thing(1, 20 + 25 * t)], 10)
    assert 8 <= len(found.times) <= 16 and (np.diff(found.times) > 0).all()
    assert (found.start, found.end, found.distance) == approx((0, 9.96, 249))


def test_a_short_absence_does_not_end_a_track():
    assert track(lambda t: [thing(1, 100)] * (not 1 < t < 2.9)).duration == approx(3.96)
