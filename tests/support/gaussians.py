"""The papers' equations in plain NumPy, one pixel at a time, sharing nothing with the kernels."""

import numpy as np


def single(values, rate, threshold, initial_variance, min_variance):
    """Yield (moved, mean, variance) after each of a pixel's values (frames × channels)."""
    mean, variance = values[0].astype(float), initial_variance
    yield False, mean, variance
    for x in values[1:]:
        distance = np.mean((x - mean) ** 2)
        moved = np.sqrt(distance) >= threshold * np.sqrt(variance)
        mean = (1 - rate) * mean + rate * x
        variance = max((1 - rate) * variance + rate * distance, min_variance)
        yield moved, mean, variance


def classic(values, count, rate, threshold, ratio, initial_variance, initial_weight, min_variance):
    """Yield (moved, weights, means, variances), in rank order, after each of a pixel's values."""
    w, mean, variance = np.ones(1), values[:1].astype(float), np.array([initial_variance], float)
    yield False, w, mean.copy(), variance.copy()
    for x in values[1:]:
        matches = np.sqrt(np.mean((x - mean) ** 2, axis=1)) < threshold * np.sqrt(variance)
        best = np.argmax(matches) if matches.any() else None
        background = np.searchsorted(np.cumsum(w), ratio, side="right") + 1
        moved = best is None or best >= background
        w = (1 - rate) * w + rate * (np.arange(len(w)) == best)
        if best is None:
            w = np.append(w[: count - 1], initial_weight)
            mean = np.vstack([mean[: count - 1], x])
            variance = np.append(variance[: count - 1], initial_variance)
        else:
            rho = rate / w[best]
            mean[best] = (1 - rho) * mean[best] + rho * x
            spread = np.mean((x - mean[best]) ** 2)
            variance[best] = max((1 - rho) * variance[best] + rho * spread, min_variance)
        order = np.argsort(-w / np.sqrt(variance), kind="stable")
        w, mean, variance = w[order] / w.sum(), mean[order], variance[order]
        yield moved, w, mean.copy(), variance.copy()


def switching(seed, shape, frames=70):
    """Frames whose pixels are noisy, and jump among a few values: some rarely, some never."""
    rng = np.random.default_rng(seed)
    levels = rng.uniform(0, 255, (5, *shape))
    restless = rng.uniform(0, 0.6, shape[:2])
    restless.flat[:16] = 0  # A whole group that stays on the kernel's short path.
    video = []
    for _ in range(frames):
        choice = np.where(rng.random(shape[:2]) < restless, rng.integers(0, 5, shape[:2]), 0)
        index = choice.reshape(1, *shape[:2], *[1] * (len(shape) - 2))
        video.append(np.take_along_axis(levels, index, 0)[0] + rng.normal(0, 3, shape))
    return np.clip(video, 0, 255).astype(np.uint8)


def adaptive(values, count, rates):
    """MOG2's rule and constants, but T = 0.87: yield (label, weights, means, variances)."""
    w, mean, variance = np.zeros(0), np.zeros((0, values.shape[1])), np.zeros(0)
    for x, rate in zip(values.astype(float), rates, strict=True):
        distance = ((x - mean) ** 2).sum(axis=1)
        matches = np.flatnonzero(distance < 9 * variance)[:1]
        w = (1 - rate) * w - 0.05 * rate
        tried = np.arange(len(w)) <= matches.min(initial=len(w))
        is_background = (tried & (w.cumsum() - w < 0.87) & (distance < 16 * variance)).any()
        for k in matches:
            w[k] += rate
            mean[k] += rate / w[k] * (x - mean[k])
            variance[k] = np.clip(variance[k] + rate / w[k] * (distance[k] - variance[k]), 4, 75)
        kept = w >= 0.05 * rate
        w, mean, variance = w[kept] / w[kept].sum(), mean[kept], variance[kept]
        if not len(matches):
            w = np.append(w[: count - 1] * (1 - rate), rate if len(w) else 1)
            mean = np.vstack([mean[: count - 1], x])
            variance = np.append(variance[: count - 1], 15)
        order = np.argsort(-w, kind="stable")
        w, mean, variance = w[order], mean[order], variance[order]
        dimming = mean @ x / np.maximum((mean**2).sum(axis=1), 1e-9)
        fits = ((dimming[:, None] * mean - x) ** 2).sum(axis=1) < 16 * variance * dimming**2
        is_shadow = (fits & (dimming >= 0.5) & (dimming <= 1) & (w.cumsum() - w <= 0.87)).any()
        yield 0 if is_background else 127 if is_shadow else 255, w, mean.copy(), variance.copy()
