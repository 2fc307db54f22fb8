import colorsys

import numpy as np

from whatmoved.background.published.hsv import from_solid, to_solid

COLOURS = np.random.default_rng(0).integers(0, 256, (13, 11, 3), np.uint8)


def gap(first, second):
    points = to_solid(np.uint8([[first, second]])).astype(float)[:, 0]
    return np.linalg.norm(points[:, 0] - points[:, 1])


def test_points_follow_hsv():
    hue, saturation, value = np.array(
        [colorsys.rgb_to_hsv(*(bgr[::-1] / 255)) for bgr in COLOURS.reshape(-1, 3)]
    ).T
    across, along, half = to_solid(COLOURS).reshape(3, -1).astype(float)
    expected = 127 * saturation * np.sqrt(value) * np.exp(2j * np.pi * hue)
    # The hexagonal hue of colorsys is up to 1.2° from the true angle.
    assert (abs(across - 128 + 1j * (along - 128) - expected) < 0.75 + 0.021 * abs(expected)).all()
    assert abs(half - 127.5 * value).max() < 0.51


def test_hue_is_circular_and_counts_only_where_there_is_colour():
    assert gap((4, 0, 250), (0, 4, 250)) < 5  # Hues of 359° and 1°.
    assert gap((0, 0, 250), (250, 250, 0)) > 240  # Opposite hues, saturated...
    assert gap((198, 198, 200), (200, 200, 198)) < 3  # ...and nearly grey.


def test_colours_come_back():
    assert abs(from_solid(np.moveaxis(to_solid(COLOURS), 0, 2)).astype(int) - COLOURS).max() <= 3


def test_grey_lies_on_the_axis():
    assert np.array_equal(to_solid(COLOURS[..., 0]), to_solid(COLOURS[..., [0, 0, 0]]))
