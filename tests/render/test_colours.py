import numpy as np
import pytest

from whatmoved.render.colours import main_colours

ROAD, SHADE = np.array([70, 70, 70]), np.array([1, 0.82, 0.66])
PAINTS = {"white": (220, 220, 220), "red": (50, 30, 130), "blue": (170, 60, 20), "black": (40,) * 3}


def named(paint, ground):
    crop = np.full((40, 40, 3), ground, np.uint8)
    crop[8:32, 8:32] = paint
    return main_colours(crop, (8, 8, 32, 32), np.full((24, 24), 255, np.uint8))


@pytest.mark.parametrize("name", PAINTS)
def test_a_colour_keeps_its_name_in_shade_and_on_coloured_ground(name):
    paint = np.array(PAINTS[name])
    assert named(paint, ROAD) == named(paint * SHADE, ROAD * SHADE) == (name,)
    for ground in (150, 120, 100), (200, 90, 30), (40, 130, 70):
        assert named(paint, ground) == (name,)
