"""The single Gaussian and the classic mixture, held to their equations."""

import math
import pickle

import cv2
import numpy as np
import pytest

from tests.support import gaussians
from whatmoved import AdaptiveMixture, GaussianMixture, SingleGaussian
from whatmoved.errors import FrameError, SettingsError

SHAPES = [(5, 7), (5, 7, 3)]
MODELS = [SingleGaussian, GaussianMixture]


def run(model, video):
    """Masks, weights, means and variances, each as pixels × frames × the rest."""
    steps = [(model.apply(f), model.weights, model.means, model.variances) for f in video]
    stacks = (np.moveaxis(np.array(each), 0, 2) for each in zip(*steps, strict=True))
    return [stack.reshape(-1, *stack.shape[2:]) for stack in stacks]


def by_pixel(video):
    return np.moveaxis(video, 0, 2).reshape(video.shape[1] * video.shape[2], len(video), -1)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_single_follows_its_equations(seed, shape):
    video = gaussians.switching(seed, shape)
    model = SingleGaussian(learning_rate=0.07, threshold=2.1, initial_variance=50, min_variance=7)
    masks, _, means, variances = run(model, video)
    assert 0 < masks.mean() < 128
    for pixel, values in enumerate(by_pixel(video)):
        moved, mean, variance = zip(*gaussians.single(values, 0.07, 2.1, 50, 7), strict=True)
        assert np.array_equal(masks[pixel] == 255, moved)
        assert np.allclose(means[pixel, :, 0], mean, atol=1e-3)
        assert np.allclose(variances[pixel, :, 0], variance, rtol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("seed", "count", "rate"), [(0, 3, 0.05), (1, 5, 0.21), (2, 2, 0.003), (3, 1, 0.1)]
)
def test_the_mixture_follows_its_equations(seed, count, rate, shape):
    video = gaussians.switching(seed, shape)
    model = GaussianMixture(
        components=count,
        learning_rate=rate,
        threshold=2.4,
        background_ratio=0.7,
        initial_variance=90,
        initial_weight=0.03,
        min_variance=6,
    )
    masks, weights, means, variances = run(model, video)
    assert 0 < masks.mean() < 128
    for pixel, values in enumerate(by_pixel(video)):
        steps = gaussians.classic(values, count, rate, 2.4, 0.7, 90, 0.03, 6)
        for frame, (moved, w, mean, variance) in enumerate(steps):
            at = pixel, frame, slice(len(w))
            assert (masks[pixel, frame] == 255) == moved
            assert abs(weights[at] - w).max() < 1e-5 and not weights[pixel, frame, len(w) :].any()
            assert abs(means[at] - mean).max() < 2e-3
            assert abs(variances[at] / variance - 1).max() < 1e-3


def test_a_worked_example():
    """The one in docs/methods.md."""
    model = GaussianMixture(
        learning_rate=0.1, initial_variance=100, initial_weight=0.1, min_variance=1
    )

    def feed(value):
        return model.apply(np.array([[value]], np.uint8))[0, 0]

    assert feed(100) == 0
    # 110 is within 2.5 × 10 of 100, so ρ = 0.1 / 1, μ = 101 and σ² = 0.9 × 100 + 0.1 × 9².
    assert feed(110) == 0
    assert (model.means.flat[0], model.variances.flat[0]) == pytest.approx((101, 98.1))
    # 200 matches nothing: weights 0.9 and a new 0.1.
    assert feed(200) == 255
    assert model.weights[0, 0] == pytest.approx([0.9, 0.1, 0])
    # 190 matches the second, but the first alone passes T. ω = 0.9 × 0.1 + 0.1, and ρ = 0.1 / ω.
    assert feed(190) == 255
    rho = 0.1 / 0.19
    mean = (1 - rho) * 200 + rho * 190
    variance = (1 - rho) * 100 + rho * (190 - mean) ** 2
    assert model.weights[0, 0] == pytest.approx([0.81, 0.19, 0])
    assert model.means[0, 0, :2, 0] == pytest.approx([101, mean])
    assert model.variances[0, 0, :2] == pytest.approx([98.1, variance])
    density = sum(
        weight * math.exp(-((190 - mu) ** 2) / (2 * var)) / math.sqrt(2 * math.pi * var)
        for weight, mu, var in [(0.81, 101, 98.1), (0.19, mean, variance)]
    )
    assert model.density(np.array([[190]], np.uint8))[0, 0] == pytest.approx(density, rel=1e-4)
    assert model.background[0, 0] == 101


def test_a_worked_example_of_one_gaussian():
    model = SingleGaussian(learning_rate=0.5, threshold=2, initial_variance=100)
    masks = [model.apply(np.array([[100, 100]], np.uint8)), model.apply(np.uint8([[119, 120]]))]
    assert np.array_equal(masks, [[[0, 0]], [[0, 255]]])  # Exactly Dσ away has moved.
    assert model.means.ravel().tolist() == [109.5, 110]
    assert model.variances.ravel().tolist() == [(100 + 19**2) / 2, (100 + 20**2) / 2]


@pytest.mark.parametrize("kind", MODELS)
def test_grey_is_colour_with_equal_channels(kind):
    grey, colour = kind(learning_rate=0.05), kind(learning_rate=0.05)
    for frame in gaussians.switching(0, (5, 7)):
        assert np.array_equal(grey.apply(frame), colour.apply(np.dstack([frame] * 3)))


@pytest.mark.parametrize("kind", MODELS)
def test_rate_zero_changes_nothing_and_a_copy_carries_on(kind):
    video, model = gaussians.switching(1, (5, 7, 3)), kind(learning_rate=0.05)
    run(model, video[:30])
    copy = pickle.loads(pickle.dumps(model))
    assert any(model.apply(frame, learning_rate=0).any() for frame in video[30:])
    for ours, theirs in zip(run(model, video[30:]), run(copy, video[30:]), strict=True):
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("kind", MODELS)
def test_threads_do_not_change_the_result(kind):
    video, results, threads = gaussians.switching(2, (301, 333), 5), [], cv2.getNumThreads()
    try:
        for count in 1, 3:
            cv2.setNumThreads(count)
            results.append(run(kind(), video))
    finally:
        cv2.setNumThreads(threads)
    assert all(map(np.array_equal, *results, strict=True))


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("rate", [0.3, 1])
def test_long_stillness_leaves_no_denormal_or_broken_number(kind, rate):
    model = kind(learning_rate=rate)
    for value in [200, 10] + [0] * 400:
        model.apply(np.full((1, 16), value, np.uint8))
    for numbers in model.weights, model.means, model.variances:
        assert ((numbers == 0) | (numbers > 1e-15)).all()
    assert model.weights.sum(axis=-1) == pytest.approx(1)


@pytest.mark.parametrize(
    "wrong",
    [{"components": 0}, {"learning_rate": 2}, {"threshold": math.nan}, {"background_ratio": 0},
     {"initial_variance": 0}, {"min_variance": 999}, {"initial_weight": 0}],
)  # fmt: skip
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(SettingsError, match=next(iter(wrong))):
        GaussianMixture(**wrong)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", [*MODELS, AdaptiveMixture])
def test_one_pixel_is_followed_and_plotted(kind, shape):
    video, model = gaussians.switching(3, shape, 30), kind()
    video[-5, 3, 6] = video[0, 3, 6] ^ 128
    history = model.follow(video, x=6, y=3)
    masks, weights, means, variances = (each[3 * 7 + 6] for each in run(kind(), video))
    assert np.array_equal(history.values, by_pixel(video)[3 * 7 + 6])
    assert np.array_equal(history.moved, masks == 255) and history.moved.any()
    assert np.array_equal(history.weights, weights) and np.array_equal(history.means, means)
    assert np.array_equal(history.variances, variances)
    assert abs(np.moveaxis(model.best_means(), 0, 2) - model.means[:, :, 0]).max() <= 0.5

    chart = history.plot().astype(int)[40:371, 50:771]
    for frame in np.flatnonzero(history.moved):  # Foreground values are red dots.
        level = history.values[frame].mean()
        blue, _, red = chart[round(330 - level * 330 / 255), round(frame * 720 / 29)]
        assert red > blue + 100
    with pytest.raises(SettingsError, match="inside 7×5"):
        model.follow(video, x=7, y=0)
    with pytest.raises(FrameError):
        model.follow([], x=0, y=0)
