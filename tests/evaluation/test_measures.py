import math
from collections import Counter

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from tests.support.datasets import palette_png
from whatmoved.errors import InputError
from whatmoved.evaluation.boxes import tally_boxes
from whatmoved.evaluation.labels import read_labels
from whatmoved.evaluation.pixels import PixelTruth
from whatmoved.evaluation.scores import Score, mean_score, measures


def score(labels, mask, tolerance=None):
    return measures(PixelTruth(labels, tolerance).tally(mask))


def blobs(seed, shape=(40, 50)):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2)
    return np.uint8(255) * (field > 0.1)


def test_the_seven_measures_and_psnr():
    labels = np.uint8([[255] * 8 + [0] * 12 + [85] * 3 + [170] * 3])
    mask = np.uint8([[255] * 6 + [0] * 2 + [255] * 3 + [0] * 9 + [255, 0, 255] * 2])
    expected = {
        **{"recall": 6 / 8, "specificity": 9 / 12, "fpr": 3 / 12, "fnr": 2 / 8, "pwc": 25},
        **{"precision": 6 / 9, "f": 12 / 17, "psnr": 10 * math.log10(20 / 5)},
    }
    found = score(labels, mask)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_perfect_and_empty_masks():
    perfect, nothing = score(blobs(0), blobs(0)), score(blobs(0), blobs(0) * 0)
    assert [perfect[name] for name in ("f", "ssim", "boundary_f", "psnr")] == [1, 1, 1, math.inf]
    assert [nothing[name] for name in ("f", "boundary_f", "precision")] == [0, 0, None]
    assert measures(Counter())["f"] is None


@pytest.mark.parametrize("seed", range(4))
def test_ssim_follows_its_definition(seed):
    truth, mask = blobs(seed), blobs(seed) ^ blobs(seed + 9)
    x, y = (sliding_window_view(each * 1.0, (7, 7)).reshape(-1, 49) for each in (truth, mask))
    mx, my = x.mean(axis=1), y.mean(axis=1)
    covariance = ((x - mx[:, None]) * (y - my[:, None])).sum(axis=1) / 48
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    below = (mx**2 + my**2 + c1) * (x.var(axis=1, ddof=1) + y.var(axis=1, ddof=1) + c2)
    expected = np.mean((2 * mx * my + c1) * (2 * covariance + c2) / below)
    assert score(truth, mask)["ssim"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("tolerance", [0, 1, 3])
def test_boundary_f_follows_its_definition(tolerance):
    truth, mask = blobs(1) > 0, blobs(2) > 0
    a, b = (each & ~ndimage.binary_erosion(each, border_value=1) for each in (truth, mask))
    recall = np.mean(ndimage.distance_transform_edt(~b)[a] <= tolerance)
    precision = np.mean(ndimage.distance_transform_edt(~a)[b] <= tolerance)
    expected = 2 * precision * recall / (precision + recall)
    assert score(blobs(1), blobs(2), tolerance)["boundary_f"] == pytest.approx(expected)


def test_what_lies_outside_the_region_changes_no_measure():
    labels = np.zeros((40, 60), np.uint8)
    labels[10:30, 10:40] = 255
    mask = labels.copy()
    labels[:, 30:], mask[2:6, 50:55] = 85, 255
    found = score(labels, mask, 1)
    assert [found[name] for name in ("f", "ssim", "boundary_f", "reported")] == [1, 1, 1, 1]


def test_the_object_table():
    labels, mask = np.zeros((2, 20, 60), np.uint8)
    labels[2:6, 2:6] = labels[2:6, 12:16] = labels[2:6, 22:26] = 255
    mask[2:6, 2:4] = mask[2:6, 12:13] = mask[12:15, 40:44] = 255  # Half, a quarter, and a stray.
    found = score(labels, mask)
    names = "targets", "detected", "errors", "reported", "false_objects", "detection_rate"
    assert [found[name] for name in names] == [3, 1, 2, 3, 1, 1 / 3]


def test_boxes_cover_a_target_together():
    truth = np.array([[1, 0, 0, 10, 10], [2, 20, 0, 30, 10], [3, -10, 20, 5, 30]], float)
    found = np.array(
        [[1, 0, 0, 3, 10], [2, 8, 0, 24, 10], [3, 0, 20, 3, 30], [4, 40, 40, 45, 45]], float
    )
    expected = {"targets": 3, "detected": 2, "reported": 4, "false_objects": 1}
    assert tally_boxes(truth, found, (50, 50)) == expected


def test_a_mean_averages_measures_and_sums_counts():
    mean = mean_score([Score("a", "m", 10, f=0.2, targets=1), Score("b", "m", 90, f=0.6, mota=0.5)])
    assert (mean.frames, mean.targets, mean.f, mean.mota, mean.ssim) == (100, 1, 0.4, 0.5, None)


def test_a_palette_is_read_by_its_colours(tmp_path):
    path = tmp_path / "vérité 100%.png"
    path.write_bytes(
        palette_png(np.array([[0, 1, 2, 3, 4]]), [[v] * 3 for v in (255, 0, 170, 50, 85)])
    )
    assert read_labels(path).tolist() == [[255, 0, 170, 0, 85]]
    path.write_bytes(palette_png(np.array([[0, 1, 2]]), [[0, 0, 0], [128, 0, 0], [0, 128, 0]]))
    assert read_labels(path).tolist() == [[0, 255, 255]]


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("ones.png", lambda mask: mask // 255),
        ("deep.png", lambda mask: mask.astype(np.uint16) * 257),
        ("numbered.png", lambda mask: mask.astype(np.uint16) // 255 * 3),
        ("shadows.png", lambda mask: mask | 127),
        ("alpha.png", lambda mask: np.dstack([mask, mask, mask, mask | 255])),
        ("red.bmp", lambda mask: np.dstack([mask * 0, mask * 0, mask])),
        ("floats.tif", lambda mask: np.float32(mask / 255)),
        ("lossy.jpg", lambda mask: mask),
    ],
)
def test_masks_as_people_save_them(name, convert, tmp_path):
    cv2.imwrite(str(tmp_path / name), convert(blobs(3)))
    assert np.array_equal(read_labels(tmp_path / name), blobs(3))


@pytest.mark.parametrize("content", [b"", b"no picture"])
def test_a_broken_mask_is_named(content, tmp_path):
    (tmp_path / "gt1.png").write_bytes(content)
    with pytest.raises(InputError, match=r"gt1\.png"):
        read_labels(tmp_path / "gt1.png")
