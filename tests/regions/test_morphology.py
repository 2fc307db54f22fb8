import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from whatmoved.errors import FrameError, SettingsError
from whatmoved.regions.morphology import Morphology


def noise(seed, grey):
    rng = np.random.default_rng(seed)
    if grey:
        return rng.integers(0, 256, (19, 23), np.uint8)
    return np.where(rng.random((19, 23)) < 0.55, 255, 0).astype(np.uint8)


def by_definition(image, element, sign, pick, outside):
    """min of f(x + b) for erosion, max of f(x − b) for dilation, over the element's offsets."""
    padded = np.pad(image, 8, constant_values=outside)
    offsets = np.argwhere(element) - np.array(element.shape) // 2
    shifted = [np.roll(padded, -sign * offset, (0, 1)) for offset in offsets]
    return pick(shifted, axis=0)[8:-8, 8:-8]


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_any_element_follows_the_definitions(seed, grey):
    rng = np.random.default_rng(seed)
    element = rng.random(rng.integers(1, 6, 2)) < 0.6
    element.flat[rng.integers(element.size)] = True
    image = noise(seed, grey)

    def erode(image):
        return by_definition(image, element, 1, np.min, 255)

    def dilate(image):
        return by_definition(image, element, -1, np.max, 0)

    expected = {
        "erode": erode(image),
        "dilate": dilate(image),
        "open": dilate(erode(image)),
        "close": erode(dilate(image)),
    }
    for name, result in expected.items():
        assert np.array_equal(Morphology([(name, element)])(image), result), name
    assert (expected["open"] <= image).all() and (expected["close"] >= image).all()


@pytest.mark.parametrize(
    ("text", "element"),
    [
        ("dilate:3", np.ones((3, 3))),
        (" Dilate : 5x2 ", np.ones((2, 5))),
        ("dilate:3:cross", [[0, 1, 0], [1, 1, 1], [0, 1, 0]]),
        ("dilate:10/01", np.eye(2)),
    ],
)
def test_texts_name_elements(text, element):
    image = noise(0, grey=True)
    assert np.array_equal(Morphology(text)(image), Morphology([("dilate", element)])(image))


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("side", [3, 5, 9, 15, 17])
def test_median(side, grey):
    image = noise(side, grey)
    expected = ndimage.median_filter(image, side, mode="nearest")
    assert np.array_equal(Morphology(f"median:{side}")(image), expected)


@pytest.mark.parametrize("seed", range(5))
def test_fill_and_area_on_boolean_masks(seed):
    mask = noise(seed, grey=False) > 0
    assert np.array_equal(Morphology("fill")(mask), ndimage.binary_fill_holes(mask))
    labels, _ = ndimage.label(~mask, np.ones((3, 3)))
    large = ~mask & (np.bincount(labels.ravel())[labels] >= 4)
    assert np.array_equal(Morphology("area:4")(~mask), large)


def test_fill_and_area_on_grey_level_pits_and_peaks():
    image = np.full((12, 12), 100, np.uint8)
    image[2, 2], image[2:5, 6:9] = 10, 20
    image[8, 2], image[7:10, 6:9] = 200, 210
    spots = ([2, 3, 8, 8], [2, 7, 2, 7])
    assert Morphology("fill")(image)[spots].tolist() == [100, 100, 200, 210]
    assert Morphology("fill:8")(image)[spots].tolist() == [100, 20, 200, 210]
    assert Morphology("area:9")(image)[spots].tolist() == [10, 20, 100, 210]


def test_steps_run_in_order_on_any_view_and_survive_pickling():
    image = noise(1, grey=False)[::-1, ::2]
    image.flags.writeable = False
    chain = pickle.loads(pickle.dumps(Morphology("fill, erode:2, area:3")))
    expected = Morphology("area:3")(Morphology("erode:2")(Morphology("fill")(image.copy())))
    assert expected.any() and np.array_equal(chain(image), expected)
    assert np.array_equal(Morphology("none")(image), image)


@pytest.mark.parametrize(
    "step",
    ["opne:3", "open", "open:0", "open:3:star", "open:01/1", "open:00/00", "open:999", "median:4",
     "area", "fill:-1", 3, ("open", [1, 1]), ("median", np.ones((3, 3)))],
)  # fmt: skip
def test_a_wrong_step_is_refused(step):
    with pytest.raises(SettingsError):
        Morphology([step])


@pytest.mark.parametrize("image", [None, np.zeros((4, 4, 3), np.uint8), np.zeros((4, 4), int)])
def test_a_wrong_image_is_refused(image):
    with pytest.raises(FrameError):
        Morphology("open:3")(image)


def test_steps_are_checked_without_opencv():
    code = "import sys, whatmoved.settings.morphology; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
