"""The adaptive mixture against its equations."""

import numpy as np
import pytest

import whatmoved as wm
from tests.support import gaussians


@pytest.mark.parametrize("shape", [(5, 13), (5, 13, 3)])
@pytest.mark.parametrize(("seed", "count", "history"), [(0, 5, 500), (1, 3, 21), (2, 2, 47)])
def test_it_follows_its_equations(seed, count, history, shape):
    video = gaussians.switching(seed, shape)
    model = wm.AdaptiveMixture(
        components=count, history=history, background_ratio=0.87, shadows=True
    )
    masks = np.array([model.apply(frame) for frame in video])
    rates = [1 / min(2 * seen, history) for seen in range(1, len(video) + 1)]
    agreeing = 0
    for y, x in np.ndindex(shape[:2]):
        steps = list(gaussians.adaptive(video[:, y, x].reshape(len(video), -1), count, rates))
        _, weights, means, variances = steps[-1]
        used = model.weights[y, x] > 0
        agreeing += (
            [step[0] for step in steps[1:]] == masks[1:, y, x].tolist()
            and used.sum() == len(weights)
            and np.allclose(model.weights[y, x, used], weights, atol=1e-4)
            and np.allclose(model.means[y, x, used], means, atol=1e-2)
            and np.allclose(model.variances[y, x, used], variances, atol=1e-2)
        )
    assert agreeing >= 63  # Of 65: float32 may tip a value that lies on a threshold.
    assert set(np.unique(masks)) == {0, 127, 255}


def test_black_pixels_leave_no_denormal_number():
    model = wm.AdaptiveMixture(learning_rate=0.1)
    for level in [3] + [0] * 1200:
        model.apply(np.full((1, 16), level, np.uint8))
    assert model.means[..., 0, :].min() > np.finfo(np.float32).tiny


def test_it_takes_no_more_memory_than_mog2():
    model = wm.AdaptiveMixture()
    model.apply(np.zeros((240, 320, 3), np.uint8))
    assert model.nbytes <= 101 * 240 * 320
