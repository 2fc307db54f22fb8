import pickle

import cv2
import numpy as np
import pytest

from tests.support.stage import SIZE, segmentation
from whatmoved.records.moment import Segmentation
from whatmoved.regions.components import MAX_BLOBS, BlobFinder
from whatmoved.tracking.tracker import Tracker


@pytest.mark.parametrize("seed", range(30))
def test_blobs_are_opencvs_connected_components(seed):
    random = np.random.default_rng(seed)
    width, height = random.integers(1, 90, 2)
    mask = np.uint8(255) * (random.random((height, width)) < random.choice([0.02, 0.4, 0.97]))
    _, blobs = BlobFinder((width, height), 0).find(mask)
    stats = cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:]
    assert sorted(blobs[["x1", "y1", "x2", "y2", "area"]].tolist()) == sorted(
        (x, y, x + w, y + h, area) for x, y, w, h, area in stats.tolist()
    )


def test_min_size_is_the_longer_side_in_source_pixels():
    mask = segmentation([(10, 10, 5, 1, 0), (50, 10, 4, 4, 0), (90, 10, 1, 5, 0)]).mask
    assert BlobFinder((1280, 960), 20).find(mask)[1]["x1"].tolist() == [10, 90]


def test_a_mask_full_of_specks_keeps_its_large_blob():
    mask = np.zeros((200, 200), np.uint8)
    mask[::2, ::2] = mask[181:, 181:] = 255
    _, blobs = BlobFinder((200, 200), 0).find(mask)
    assert len(blobs) <= MAX_BLOBS and blobs["area"].max() > 300


def test_an_object_is_described_in_source_pixels():
    (found,) = Tracker((1280, 720), 4).update(segmentation([(10, 20, 30, 40, 0)]), 0)
    assert (found.box, found.area, found.centroid) == ((40, 60, 160, 180), 14400, (99.5, 119.5))
    assert np.abs(np.subtract(cv2.boundingRect(found.contour), (40, 60, 120, 120))).max() <= 3


def test_the_outline_is_exact_even_when_read_frames_later_or_pickled():
    shape = np.zeros(SIZE[::-1], np.uint8)
    cv2.fillPoly(shape, [np.array([(20, 20), (90, 30), (50, 50), (70, 99)])], 255)
    tracker = Tracker(SIZE, 4)
    (found,) = tracker.update(Segmentation(shape, shape[None]), 0)
    tracker.update(segmentation([(200, 20, 30, 40, 0)]), 1)
    copy = pickle.loads(pickle.dumps(found))
    assert (cv2.fillPoly(np.zeros_like(shape), [copy.contour], 255) == shape).all()
