"""The drop-in, beside the real thing."""

import pickle
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import gaussians
from whatmoved.errors import FrameError
from whatmoved.opencv import createBackgroundSubtractorMOG2
from whatmoved.video import open_source

COLOUR = gaussians.switching(0, (37, 53, 3))
SETTERS = {
    "BackgroundRatio": 0.8125,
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


KEYWORDS = {name: name[0].lower() + name[1:] for name in SETTERS} | {
    "BackgroundRatio": "ratio",
    "ComplexityReductionThreshold": "ct",
    "NMixtures": "nmixtures",
    "ShadowThreshold": "threshold",
    "ShadowValue": "value",
}
FORMS = ["", "out", "out, rate", "learningRate=rate", "fgmask=out", "out, learningRate=rate"]
if "knownForegroundMask" in cv2.BackgroundSubtractorMOG2.apply.__doc__:
    FORMS += ["known, out", "known, out, rate", "known, fgmask=out", "knownForegroundMask=known"]
    FORMS += ["known, out, learningRate=rate", "knownForegroundMask=known, learningRate=rate"]
WRAPPERS = [np.copy, cv2.UMat, lambda mask: mask[..., None].copy(), lambda mask: None]
APPLY = st.tuples(
    st.just("apply"),
    st.sampled_from(FORMS),
    st.sampled_from([np.copy, cv2.UMat]),
    st.sampled_from(WRAPPERS),
    st.sampled_from(WRAPPERS),
    st.sampled_from([-1, None, 0, 0.02, 0.3, 1]),
)
# cv2 reads past the end of its model if the number of components changes after the first frame.
SET = st.tuples(
    st.just("set"), st.sampled_from(sorted(SETTERS.keys() - {"NMixtures"})), st.booleans()
)
BACKGROUND = st.tuples(st.just("background"), st.sampled_from([np.copy, cv2.UMat, WRAPPERS[-1]]))


def call(subtractor, frame, kind, *how):
    """The call's result, and what it left in the array that it was given to fill."""
    if kind == "set":
        name, by_keyword = how
        setter = getattr(subtractor, f"set{name}")
        setter(**{KEYWORDS[name]: SETTERS[name]}) if by_keyword else setter(SETTERS[name])
        return np.array([getattr(subtractor, f"get{name}")() for name in SETTERS], "f4"), None
    if kind == "background":
        out = how[0](np.zeros_like(frame))
        return subtractor.getBackgroundImage(out), out
    form, wrap_frame, wrap_known, wrap_out, rate = how
    known, out = np.zeros((2, *frame.shape[:2]), np.uint8)
    known[5:20, 10:30], out[:9] = 1, 9
    values = {"image": wrap_frame(frame), "known": wrap_known(known), "out": wrap_out(out)}
    mask = eval(f"apply(image, {form})", {"apply": subtractor.apply, "rate": rate} | values)
    return mask, values["out"] if isinstance(values["out"], type(mask)) else None


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(APPLY | SET | BACKGROUND, min_size=4, max_size=20), st.booleans())
def test_any_sequence_of_calls_gives_what_cv2_gives(calls, is_grey):
    both, frames = pair(), COLOUR[..., 0].copy() if is_grey else COLOUR
    for one in both:  # The default, 0.9, is exactly what the fifth frame leaves: a tie.
        one.setBackgroundRatio(0.89)
    agreement(*both, frames[:5])
    for frame, each in zip(frames[5:], calls, strict=False):
        for ours, theirs in zip(*(call(one, frame, *each) for one in both), strict=True):
            assert type(ours) is type(theirs)
            if isinstance(ours, cv2.UMat):
                ours, theirs = ours.get(), theirs.get()
            if ours is not None:
                assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
                tolerance = 1 if each[0] == "background" else 1e-5
                assert np.isclose(ours, theirs, rtol=0, atol=tolerance).mean() > 0.97


def test_a_history_of_zero_remembers_only_the_last_frame():
    subtractor = createBackgroundSubtractorMOG2(None, None, None)
    subtractor.setHistory(0)
    masks = [subtractor.apply(frame) for frame in (COLOUR[0], ~COLOUR[0], ~COLOUR[0])]
    assert subtractor.getHistory() == 0
    assert masks[1].mean() > 100 and not masks[2].any()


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
