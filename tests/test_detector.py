"""Frames of every kind, and detectors that are stored."""

import copy
import pickle
import zipfile

import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.scenes import film, run, walk, with_box, yard
from whatmoved.errors import FrameError, InputError

FRAMES = walk()
METHODS = ["auto", "single", "gmm", "adaptive", "morph", "contour"]


def box(t):
    return (x := round(100 * t - 74), 100, x + 24, 140)


def read_only(frame):
    frame = frame.copy()
    frame.flags.writeable = False
    return frame


FORMS = {
    "grey": lambda frame: frame[..., 1].copy(),
    "one channel": lambda frame: frame[..., 1:2],
    "BGRA": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
    "16 bits": lambda frame: frame.astype(np.uint16) * 257,
    "12 bits": lambda frame: frame.astype(np.uint16) * 16,
    "thermal": lambda frame: frame[..., 1].astype(np.uint16) * 2 + 29_000,
    "Celsius": lambda frame: frame[..., 1] / 25 + 18,
    "Kelvin": lambda frame: frame[..., 1].astype(np.float32) / 25 + 290,
    "float 0-1": lambda frame: frame.astype(np.float32) / 255,
    "float 0-255": lambda frame: frame.astype(np.float64),
    "sliced": lambda frame: np.pad(frame, ((3, 3), (5, 5), (0, 0)))[3:-3, 5:-5],
    "flipped": lambda frame: frame[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "by columns": np.asfortranarray,
    "read-only": read_only,
}


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_frame_gives_the_same_object_and_is_untouched(form, scale):
    frames = [form(cv2.resize(frame, None, fx=scale, fy=scale)) for frame in FRAMES]
    before = copy.deepcopy(frames)
    assert run(frames).follows(lambda t: np.multiply(box(t), scale), 0.9, slack=2 * scale) == 1
    assert all(map(np.array_equal, frames, before, strict=True))


def test_rgb_gives_what_bgr_gives():
    bgr, rgb = wm.Detector(), wm.Detector(rgb=True)
    assert run(FRAMES, bgr).boxes == run((frame[..., ::-1] for frame in FRAMES), rgb).boxes
    assert np.array_equal(bgr.background, rgb.background[..., ::-1])


@pytest.mark.parametrize("method", ["auto", "morph"])
def test_any_small_size_works(method):
    random = np.random.default_rng(0)
    for size in [(1, 1), (2, 900), (900, 2), (15, 7), (17, 33), *random.integers(1, 90, (20, 2))]:
        shape = (*size, 3) if sum(size) % 2 else tuple(size)
        detector, still = wm.Detector(method=method), random.integers(0, 255, shape, np.uint8)
        detector.prime([still, still])
        assert not detector.update(still).mask.any()
        for _ in range(30):
            frame = np.where(random.random(shape) < random.random(), 255 - still, still)
            moment = detector.update(np.roll(frame, random.integers(3), axis=0))
            assert moment.mask.shape == shape[:2]
            for x1, y1, x2, y2 in (found.box for found in moment.objects):
                assert 0 <= x1 < x2 <= size[1] and 0 <= y1 < y2 <= size[0]
        assert detector.background.shape == shape


@pytest.mark.parametrize("size", [(333, 251), (1283, 721), (7680, 4320)])
def test_odd_and_huge_sizes_give_boxes_in_their_own_pixels(size):
    ground, side = cv2.resize(yard().astype(np.uint8), size), size[1] // 6
    x, y = size[0] - side, size[1] - side
    found = run([ground, ground, with_box(ground, x, y, (side, side))])
    assert found.follows(lambda t: (x, y, *size), 0.07, slack=size[1] / 100) == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (FRAMES[0][:200], "size changed from 320×240 to 320×200"),
        (np.full((240, 320, 3), np.nan), "NaN"),
        (None, "None"),
        (np.zeros((0, 0, 3), np.uint8), "empty"),
        ("frame.png", "NumPy array"),
        (np.zeros((240, 320, 2), np.uint8), "2 channels"),
    ],
    ids=["size", "NaN", "None", "empty", "text", "channels"],
)
def test_a_bad_frame_is_named_and_harms_nothing(bad, cause):
    detector = wm.Detector()
    run(FRAMES[:30], detector)
    with pytest.raises(FrameError, match=cause):
        detector.update(bad)
    assert run(FRAMES[30:], detector).boxes == run(FRAMES).boxes[30:]


@pytest.mark.parametrize("method", METHODS)
def test_a_frozen_detector_keeps_its_background_and_its_objects(method):
    ground = yard()
    detector = wm.Detector(method=method, learn=False, hold=1, background=FRAMES[0], fps=5)
    before = detector.background
    found = run(film(lambda t: with_box(ground, 100), 20, fps=5), detector)
    assert found.follows(lambda t: (100, 100, 124, 140), 0) == 1
    assert np.array_equal(detector.background, before)


def through_file(detector, folder):
    detector.save(folder / "yard.npz")
    return wm.Detector.load(folder / "yard.npz")


COPIERS = {
    "file": through_file,
    "pickle": lambda detector, _: pickle.loads(pickle.dumps(detector)),
    "copy": lambda detector, _: copy.deepcopy(detector),
}


def outcome(detector, frame):
    moment = detector.update(frame)
    objects = [(found.id, found.box, found.area) for found in moment.objects]
    return moment.time, moment.index, moment.scene_changed, objects, moment.mask.tobytes()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_stored_detector_carries_on_identically(copier, method, tmp_path):
    knocked = [np.roll(frame, 9, axis=1) for frame in FRAMES[::-1]]
    frames = FRAMES + knocked + [255 - frame for frame in FRAMES[:25]]
    original, twin = wm.Detector(method=method, hold=0.5), wm.Detector(method=method, hold=0.5)
    for index, frame in enumerate(frames):
        if index % 17 < 2:
            twin = copier(twin, tmp_path)
        assert outcome(twin, frame) == outcome(original, frame), index
    assert np.array_equal(twin.background, original.background)


def test_results_do_not_depend_on_the_number_of_threads():
    frames, results, usual = (
        [cv2.resize(f, (1920, 1080)) for f in FRAMES[5:35]],
        [],
        cv2.getNumThreads(),
    )
    for threads in 1, 3:
        cv2.setNumThreads(threads)
        detector = wm.Detector(min_size=4)
        results.append([outcome(detector, frame) for frame in frames])
    cv2.setNumThreads(usual)
    assert results[0] == results[1]
    assert results[0][-1][3]


@pytest.fixture
def saved(tmp_path):
    detector = wm.Detector()
    run(FRAMES, detector)
    detector.save(tmp_path / "yard.npz")
    return tmp_path / "yard.npz"


def test_a_saved_file_has_a_version_and_no_pickle(saved):
    with np.load(saved, allow_pickle=False) as archive:
        assert dict(archive)["format"] == 2
    assert list(saved.parent.iterdir()) == [saved]


def test_a_damaged_file_is_refused(saved):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    with zipfile.ZipFile(saved) as archive:
        start = archive.getinfo("method.shapes.npy").header_offset
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]
        for at in start + random.integers(200, 100_000, 5)
    ]
    for content in [b"", b"not a model", whole[: len(whole) // 2], whole[:-9], *flipped]:
        saved.write_bytes(content)
        with pytest.raises(InputError, match=r"yard\.npz is damaged"):
            wm.Detector.load(saved)


def test_a_file_with_any_array_cut_short_or_missing_is_refused(saved):
    with np.load(saved) as archive:
        state = dict(archive)
    for name, array in state.items():
        spoilt = [{key: value for key, value in state.items() if key != name}]
        spoilt += [state | {name: array[:-1]}] if array.size > 1 else []
        for arrays in spoilt:
            np.savez(saved, **arrays)
            with pytest.raises(InputError, match="damaged"):
                wm.Detector.load(saved)


def test_a_file_from_a_later_release_says_so(saved):
    np.savez(saved, format=3)
    with pytest.raises(InputError, match=r"format 3.*upgrade"):
        wm.Detector.load(saved)
