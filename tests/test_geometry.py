import subprocess
import sys

import cv2
import numpy as np
import pytest

from whatmoved.errors import SettingsError
from whatmoved.geometry import Line, Zone
from whatmoved.settings.activity import ActivitySettings

SQUARE = [(0, 0, 0, 0), (9, 0, 1, 0), (9, 9, 1, 1), (0, 9, 0, 1)]


@pytest.mark.parametrize("points", [(1, 2, 5, 8), [(1, 2), (5, 8)], np.array([[1, 2], [5, 8]])])
def test_two_corners_are_a_rectangle(points):
    assert Zone("a", points).points == ((1, 2), (5, 2), (5, 8), (1, 8))


@pytest.mark.parametrize("seed", range(10))
def test_contains_agrees_with_opencv(seed):
    random = np.random.default_rng(seed)
    corners = random.integers(0, 100, (7, 2)).astype(np.float32)
    zone = Zone("a", corners)
    for point in random.uniform(0, 100, (50, 2)).tolist():
        assert zone.contains(point) == (cv2.pointPolygonTest(corners, point, False) > 0)


def test_shapes_that_overhang_the_picture_are_within_it():
    Zone("a", (-50, -50, 900, 900)).check_within((320, 240))
    Line("a", (-50, 100), (900, 100)).check_within((320, 240))
    with pytest.raises(SettingsError):
        Line("a", (300, -50), (400, 50)).check_within((320, 240))


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: Line("a", (1, 1), (1, 1)), "same point"),
        (lambda: Line(" ", (1, 1), (2, 2)), "needs a name"),
        (lambda: Line("a", (1, float("nan")), (2, 2)), "coordinates within"),
        (lambda: Line("a", 1, 2), "pairs of numbers"),
        (lambda: Zone("a", (1, 2, 3)), "pairs of numbers"),
        (lambda: Zone("a", ()), "no area"),
        (lambda: Zone("a", (0, 0, 1, 1, 2, 2)), "no area"),
        (lambda: ActivitySettings(zones=[Zone("a", (0, 0, 1, 1))] * 2), "'a' is used 2 times"),
        (lambda: ActivitySettings(ground=SQUARE, metres_per_pixel=1), "not both"),
        (lambda: ActivitySettings(ground=[*SQUARE[:3], (4, 0, 0, 1)]), "in line"),
        (lambda: ActivitySettings(ground=[*SQUARE[:2], (9, 9, 0, 1), (0, 9, 1, 1)]), "order"),
    ],
)
def test_a_bad_shape_is_refused_with_its_cause(make, cause):
    with pytest.raises(SettingsError, match=cause):
        make()


def test_settings_load_without_numpy():
    code = "import sys, whatmoved.settings.activity; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
