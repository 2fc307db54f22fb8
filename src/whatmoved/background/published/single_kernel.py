"""The update of one Gaussian a pixel (Sun 2024, equations 1 to 3)."""

from typing import Any

from numpy.typing import NDArray

from whatmoved.background.mixture import load_shape, store_shape
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import Lanes, maximum, total, where
from whatmoved.simd.memory import WIDTH, Bytes, Channels, Floats, load_pixels, store

# A black pixel's mean would sink into denormal numbers, which are slow.
_DARKEST = 1e-6


@inlined
def mean_square(offset: Lanes, channels: Channels) -> Lanes:
    """‖X − μ‖² for one channel on average, which is what σ² in σ²I stands for."""
    return total(offset * offset) * (1 / len(channels))


@inlined
def moved(mean: Lanes, offset: Lanes, step: Lanes) -> Lanes:
    """μ ← (1 − ρ)μ + ρX, where `offset` is X − μ and `step` is ρ."""
    return maximum(mean + step * offset, _DARKEST)


@inlined
def begin(
    weights: Floats,
    shapes: Floats,
    counts: Bytes,
    group: int,
    channels: Channels,
    variance: float,
    value: Lanes,
) -> None:
    """Take a group's first values as its only component."""
    store(weights, group * WIDTH, 1)
    store_shape(shapes, group, channels, variance, maximum(value, _DARKEST))
    counts[group] = 1


@kernel
def update_single(
    first: int,
    last: int,
    pixels: NDArray[Any],
    channels: Channels,
    weights: Floats,
    shapes: Floats,
    counts: Bytes,
    mask: Bytes,
    rule: Floats,
) -> None:
    """Label groups `first` to `last` in `mask`, and learn from them.

    `rule` holds ρ, D², the initial variance and the least variance.
    """
    rate, near, initial, least = rule
    for group in range(first, last):
        value = load_pixels(pixels, group * WIDTH * len(channels), channels)
        if counts[group] == 0:
            begin(weights, shapes, counts, group, channels, initial, value)
            store(mask, group * WIDTH, 0)
            continue
        variance, mean = load_shape(shapes, group, channels)
        offset = value - mean
        distance = mean_square(offset, channels)
        store(mask, group * WIDTH, where(distance < near * variance, 0, 255))
        if rate > 0:
            variance = maximum(variance + rate * (distance - variance), least)
            store_shape(shapes, group, channels, variance, moved(mean, offset, rate))
