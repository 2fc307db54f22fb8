"""The adaptive mixture's update (Zivkovic 2004), with the choices that OpenCV's MOG2 makes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.mixture import (
    AHEAD,
    fetch_shape,
    load_shape,
    put_last,
    ranks_in_use,
    restore_order,
    scale_weights,
    store_shape,
)
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import (
    Flags,
    Lanes,
    all_of,
    any_of,
    clip,
    no_flags,
    spread,
    total,
    where,
)
from whatmoved.simd.memory import WIDTH, Bytes, Channels, Floats, load, load_pixels, prefetch, store


@kernel
def update_adaptive(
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

    `rule` holds the numbers unpacked below; `near` and `match` are squared distances in variances.
    """
    rate, prior, near, match, share, initial, least, most, darkest, shadow_label = rule
    ranks, groups = weights.shape[:2]
    keep, decay = np.float32(1) - rate, rate * prior
    lone_step = rate / (keep - decay + rate)
    for group in range(first, last):
        # The offset keeps a black pixel's mean from sinking into denormal numbers, which are slow.
        value = load_pixels(pixels, group * WIDTH * len(channels), channels) + 1e-9
        count: Any = np.int64(counts[group])

        if count == 1 and match <= near:  # A lone component's weight stays 1: leave it unread.
            fetch_shape(shapes, group + AHEAD, channels)
            variance, mean = load_shape(shapes, group, channels)
            offset = value - mean
            distance = total(offset * offset)
            if all_of(distance < match * variance):
                variance = clip(variance + lone_step * (distance - variance), least, most)
                store_shape(shapes, group, channels, variance, mean + lone_step * offset)
                store(mask, group * WIDTH, 0)
                continue

        matched = background = overtaken = no_flags()
        weight_sum, previous = spread(0), spread(np.inf)
        for rank in range(count):
            slot = rank * groups + group
            prefetch(weights, (slot + AHEAD) * WIDTH)
            weight = load(weights, slot * WIDTH)
            candidate = (weight > 0) & ~matched
            weight = weight * keep - decay
            if any_of(candidate):
                fetch_shape(shapes, slot + AHEAD, channels)
                variance, mean = load_shape(shapes, slot, channels)
                offset = value - mean
                distance = total(offset * offset)
                background |= candidate & (weight_sum < share) & (distance < near * variance)
                fits = candidate & (distance < match * variance)
                if any_of(fits):
                    weight = where(fits, weight + rate, weight)
                    step = where(fits, rate / weight, 0)
                    variance = clip(variance + step * (distance - variance), least, most)
                    store_shape(shapes, slot, channels, variance, mean + step * offset)
                    matched |= fits
                    overtaken |= weight > previous
            weight = where(weight < decay, 0, weight)
            store(weights, slot * WIDTH, weight)
            weight_sum, previous = weight_sum + weight, weight

        if rate > 0:
            scale_weights(weights, group, count, where(weight_sum > 0, 1 / weight_sum, 0))
            if not all_of(matched):
                scale_weights(weights, group, count, where(matched, 1, keep))
                count = min(count + 1, ranks)
                weight = where(weight_sum > 0, rate, 1)
                put_last(weights, shapes, group, count, channels, ~matched, weight, initial, value)
            if any_of(overtaken | ~matched):
                restore_order(weights, shapes, group, count, channels)
            counts[group] = count = ranks_in_use(weights, group, count)

        label = where(background, 0, 255)
        if shadow_label >= 0 and not all_of(background):
            shaded = _shadows(
                weights, shapes, group, count, channels, ~background, value, near, share, darkest
            )
            label = where(shaded, shadow_label, label)
        store(mask, group * WIDTH, label)


@inlined
def _shadows(
    weights: Floats,
    shapes: Floats,
    group: int,
    count: int,
    channels: Channels,
    undecided: Flags,
    value: Lanes,
    near: float,
    share: float,
    darkest: float,
) -> Flags:
    """Lanes whose value is a dimmed copy of a background component (Prati et al. 2003)."""
    shaded, weight_sum = no_flags(), spread(0)
    for rank in range(count):
        slot = rank * weights.shape[1] + group
        weight = load(weights, slot * WIDTH)
        variance, mean = load_shape(shapes, slot, channels)
        along, length = total(value * mean), total(mean * mean)
        undecided &= (weight > 0) & (length > 1e-12)
        dimming = along / length
        offset = dimming * mean - value
        fits = total(offset * offset) < near * variance * dimming * dimming
        shaded |= undecided & fits & (along <= length) & (along >= darkest * length)
        weight_sum += weight
        undecided &= ~shaded & (weight_sum <= share)
        if not any_of(undecided):
            break
    return shaded
