"""The drop-in, beside the real thing."""

import pickle
from itertools import islice

import cv2
import numpy as np
import pytest

from tests.support import gaussians
from whatmoved.errors import FrameError
from whatmoved.opencv import createBackgroundSubtractorMOG2
from whatmoved.video import open_source

COLOUR = gaussians.switching(0, (37, 53, 3))
SETTERS = {
    "BackgroundRatio": 0.75,
    "ComplexityReductionThreshold": 0.125,
    "DetectShadows": False,
    "History": 30,
    "NMixtures": 3,
    "ShadowThreshold": 0.25,
    "ShadowValue": 90,
    "VarInit": 30.0,
    "VarMax": 40.0,
    "VarMin": 10.0,
    "VarThreshold": 6.0,
    "VarThresholdGen": 20.0,
}


def pair(*arguments, **named):
    return [
        create(*arguments, **named)
        for create in (createBackgroundSubtractorMOG2, cv2.createBackgroundSubtractorMOG2)
    ]


def agreement(ours, theirs, frames, **named):
    return np.mean([ours.apply(frame, **named) == theirs.apply(frame, **named) for frame in frames])


@pytest.mark.parametrize("rate", [-1, 0.01, 0.3, 1])
@pytest.mark.parametrize(
    "frames", [COLOUR, COLOUR[..., 0], COLOUR.astype(np.float32)], ids=["BGR", "grey", "float"]
)
def test_masks_and_background_agree(frames, rate):
    ours, theirs = pair()
    assert agreement(ours, theirs, frames, learningRate=rate) > 0.995
    mine, reference = ours.getBackgroundImage(), theirs.getBackgroundImage()
    assert (mine.shape, mine.dtype) == (reference.shape, reference.dtype)
    assert np.mean(cv2.absdiff(mine, reference) <= 1) > 0.97


@pytest.mark.parametrize("name", SETTERS)
def test_each_setting_reads_and_acts_as_in_opencv(name):
    both = pair(history=100, varThreshold=20)
    assert getattr(both[0], f"get{name}")() == pytest.approx(getattr(both[1], f"get{name}")())
    for subtractor in both:
        getattr(subtractor, f"set{name}")(SETTERS[name])
        assert getattr(subtractor, f"get{name}")() == SETTERS[name]
    assert agreement(*both, COLOUR) > 0.995


def test_rate_zero_freezes_the_model_and_a_new_size_restarts_it():
    ours, theirs = pair()
    agreement(ours, theirs, COLOUR[:30])
    before = ours.getBackgroundImage()
    assert agreement(ours, theirs, COLOUR[30:], learningRate=0) > 0.995
    assert np.array_equal(ours.getBackgroundImage(), before)
    assert agreement(ours, theirs, COLOUR[:, :20]) > 0.995


def test_a_mask_that_is_given_is_filled():
    subtractor, mask = createBackgroundSubtractorMOG2(), np.full((37, 53), 9, np.uint8)
    subtractor.apply(COLOUR[0])
    expected = pickle.loads(pickle.dumps(subtractor)).apply(COLOUR[1])
    assert subtractor.apply(COLOUR[1], mask) is mask
    assert np.array_equal(mask, expected)


def test_threads_and_pickling_change_nothing():
    frames, usual = np.tile(COLOUR[:20], (1, 13, 12, 1)), cv2.getNumThreads()
    one, several = createBackgroundSubtractorMOG2(), createBackgroundSubtractorMOG2()
    for frame in frames:
        cv2.setNumThreads(1)
        expected = one.apply(frame)
        cv2.setNumThreads(3)
        several = pickle.loads(pickle.dumps(several))
        assert np.array_equal(several.apply(frame), expected)
    cv2.setNumThreads(usual)


def test_a_missing_frame_is_named():
    with pytest.raises(FrameError, match="None"):
        createBackgroundSubtractorMOG2().apply(None)


@pytest.mark.parametrize("shadows", [True, False])
def test_masks_agree_on_real_footage(data, shadows):
    with open_source(data / "clips" / "traffic_camera.mp4") as source:
        frames = [frame.picture.array()[::4, ::4].copy() for frame in islice(source.frames(), 200)]
    assert agreement(*pair(detectShadows=shadows), frames) > 0.995
