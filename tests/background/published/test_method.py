import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.videos import backdrop
from whatmoved.background.published.method import PublishedMethod
from whatmoved.errors import SettingsError
from whatmoved.records.picture import ArrayPicture
from whatmoved.settings.file import read_settings, write_settings
from whatmoved.settings.model import PARAMETERS

METHODS = list(PARAMETERS)
SCENE = backdrop((75, 57))
each_method = pytest.mark.parametrize("method", METHODS)


def shot(x=None, *, lift=100, grey=False):
    frame = SCENE.copy()
    if x is not None:
        frame[20:36, x : x + 12] += np.uint8(lift)
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if grey else frame


def masks(detector, frames):
    return np.array([detector.update(frame).mask for frame in frames])


@each_method
@pytest.mark.parametrize("grey", [False, True])
def test_an_object_is_outlined_and_the_background_known(method, grey):
    detector = wm.Detector(method=method)
    assert not masks(detector, [shot(grey=grey)] * 20).any()
    for x in 10, 24, 38:
        moment = detector.update(shot(x, grey=grey))
    wrong = moment.mask != (shot(38) != SCENE)[..., 0]
    assert wrong.sum() <= (12 if method == "contour" else 0)  # A median rounds corners.
    assert abs(detector.background.astype(int) - shot(grey=grey)).max() <= 5


@each_method
def test_an_empty_scene_finds_objects_from_the_first_frame(method):
    found = masks(wm.Detector(method=method, background=SCENE), [shot(30)] * 20)
    assert found[:, 28, 36].all() and not found[:, :15].any()


@each_method
def test_a_still_object_is_learned_unless_learning_is_off(method):
    frames = [SCENE] + [shot(30)] * 40
    options = {"method": method, "model": {"learning_rate": 0.05}}
    assert not masks(wm.Detector(**options), frames)[-1].any()
    assert masks(wm.Detector(**options, learn=False), frames)[-1, 28, 36]


@each_method
def test_sensitivity_finds_fainter_objects(method):
    def faintest(sensitivity):
        for lift in range(2, 100, 2):
            detector = wm.Detector(method=method, sensitivity=sensitivity, background=SCENE)
            if detector.update(shot(30, lift=lift)).mask[28, 36]:
                return lift

    assert faintest(1) < faintest(0.5) < faintest(0)


@each_method
def test_the_filter_can_be_replaced(method):
    def found(steps):
        return wm.Detector(method=method, morphology=steps, background=SCENE).update(shot(30)).mask

    assert found([]).sum() == 16 * 12 and not found(["area:200"]).any()


@each_method
@pytest.mark.parametrize("grey", [False, True])
def test_a_saved_detector_carries_on(method, grey, tmp_path):
    rng = np.random.default_rng(0)
    frames = [shot(3 * n, lift=30 + n, grey=grey) for n in range(20)]
    frames = [frame + rng.integers(0, 9, frame.shape, np.uint8) for frame in frames]
    detector = wm.Detector(method=method, sensitivity=0.7, model={"learning_rate": 0.02})
    masks(detector, frames[:10])
    detector.save(tmp_path / "saved.npz")
    expected = masks(detector, frames[10:])
    assert expected.any()
    assert np.array_equal(masks(wm.Detector.load(tmp_path / "saved.npz"), frames[10:]), expected)


@each_method
def test_a_scene_that_changed_during_a_gap_is_learned_anew(method):
    detector = wm.Detector(method=method, background=SCENE)
    detector.resume()
    assert detector.update(shot(30)).mask.any()
    detector.resume()
    moment = detector.update(SCENE + np.uint8(90))
    assert moment.scene_changed and not moment.mask.any()
    assert not detector.update(SCENE + np.uint8(90)).mask.any()


def test_gmm_is_the_model_with_the_parameters_given():
    chosen = {"components": 4, "learning_rate": 0.1, "threshold": 2, "background_ratio": 0.6}
    frames = np.random.default_rng(1).integers(90, 160, (30, 9, 9, 3), np.uint8)
    model = wm.GaussianMixture(**chosen)
    expected = [model.apply(frame) == 255 for frame in frames]
    assert np.array_equal(masks(wm.Detector(method="gmm", model=chosen), frames), expected)
    assert not np.array_equal(masks(wm.Detector(method="gmm"), frames), expected)


@each_method
def test_every_listed_parameter_is_taken_or_refused_by_name(method):
    for name in set(PARAMETERS[method]) - {"shadows"}:
        with pytest.raises(SettingsError, match=name.split("_")[-1]):
            wm.Detector(method=method, model={name: -1})


def test_adaptive_leaves_shadows_out_unless_told_not_to():
    shaded = (SCENE * 0.7).astype(np.uint8)
    assert not wm.Detector(method="adaptive", background=SCENE).update(shaded).mask.any()
    plain = wm.Detector(method="adaptive", background=SCENE, model={"shadows": False})
    assert plain.update(shaded).mask.all()


def test_parameters_are_spelled_in_many_ways_and_survive_the_file(tmp_path):
    settings = wm.Settings(method="gmm", model={"components": 5, "learning_rate": 1e-5})
    assert settings.changed(model=["Components = 5, learning-rate=0.00001"]) == settings
    write_settings(settings, tmp_path / "a.toml")
    (tmp_path / "b.toml").write_text(
        'method = "gmm"\n[model]\ncomponents = 5\nlearning_rate = 1e-5'
    )
    assert read_settings(tmp_path / "a.toml") == read_settings(tmp_path / "b.toml") == settings


@pytest.mark.parametrize(
    ("method", "model", "message"),
    [
        ("gmm", {"componets": 5}, "did you mean 'components'"),
        ("gmm", "threshold=high", "needs a number"),
        ("single", {"components": 5}, "single has no components"),
        ("auto", {"components": 5}, "is for the methods"),
    ],
)
def test_a_wrong_parameter_is_explained(method, model, message):
    with pytest.raises(SettingsError, match=message):
        wm.Detector(method=method, model=model)


@each_method
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 5, 3), (7, 1, 3), (2, 3), (33, 35, 3)])
def test_any_size_and_any_view_of_an_array(method, shape):
    frames = np.random.default_rng(0).integers(0, 256, (4, *shape), np.uint8)[:, ::-1, ::-1]
    frames.flags.writeable = False
    detector = wm.Detector(method=method)
    assert np.array_equal(masks(detector, frames), masks(wm.Detector(method=method), frames.copy()))
    assert detector.background.shape == shape


def test_the_tracker_is_given_the_frame_as_planes():
    found = PublishedMethod(wm.Settings(method="gmm")).segment(ArrayPicture(SCENE), 0.04)
    assert np.array_equal(found.planes, np.moveaxis(SCENE, 2, 0))
