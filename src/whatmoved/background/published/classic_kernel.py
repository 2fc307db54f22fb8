"""The classic mixture's update (Stauffer and Grimson 1999; Sun 2024, equations 4 to 11)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.mixture import (
    fetch_ahead,
    load_shape,
    put_last,
    scale_weights,
    store_shape,
    swap,
)
from whatmoved.background.published.single_kernel import begin, mean_square, moved
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import Lanes, all_of, any_of, maximum, no_flags, spread, where
from whatmoved.simd.memory import WIDTH, Bytes, Channels, Floats, load, load_pixels, store

# A component that fades below this is dropped, before its weight's square turns denormal and slow.
_LIGHTEST = 1e-12


@kernel
def update_classic(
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

    `rule` holds α, D², T, a new component's variance and weight, and the least variance.
    """
    rate, near, share, initial, new_weight, least = rule
    ranks, groups = weights.shape[:2]
    keep = np.float32(1) - rate
    for group in range(first, last):
        value = load_pixels(pixels, group * WIDTH * len(channels), channels)
        count: Any = np.int64(counts[group])
        fetch_ahead(weights, shapes, counts, group, channels, 1)
        if count == 0:
            begin(weights, shapes, counts, group, channels, initial, value)
            store(mask, group * WIDTH, 0)
            continue

        variance, mean = load_shape(shapes, group, channels)
        offset = value - mean
        distance = mean_square(offset, channels)
        if all_of(distance < near * variance):  # The usual case: the best component fits them all.
            store(mask, group * WIDTH, 0)
            if rate > 0:
                weight = 1 - _fade_others(weights, group, count, keep)
                store(weights, group * WIDTH, weight)
                variance = _learn(
                    shapes, group, channels, variance, mean, offset, distance, rate / weight, least
                )
                if count > 1:
                    rival = load(weights, (groups + group) * WIDTH)
                    rival_variance = load_shape(shapes, groups + group, channels)[0]
                    if any_of(rival * rival * variance > weight * weight * rival_variance):
                        _sort(weights, shapes, group, count, channels)
            continue

        matched = background = overtaken = no_flags()
        ahead, weight_sum, previous = spread(0), spread(0), spread(np.inf)
        for rank in range(count):
            slot = rank * groups + group
            before = load(weights, slot * WIDTH)
            weight = before * keep
            candidate = (before > 0) & ~matched
            if any_of(candidate):
                variance, mean = load_shape(shapes, slot, channels)
                offset = value - mean
                distance = mean_square(offset, channels)
                fits = candidate & (distance < near * variance)
                background |= fits & (ahead <= share)
                matched |= fits
                if rate > 0:
                    weight = where(fits, weight + rate, weight)
                    step = where(fits, rate / weight, 0)
                    _learn(shapes, slot, channels, variance, mean, offset, distance, step, least)
            weight = _unless_spent(weight)
            store(weights, slot * WIDTH, weight)
            fitness = _fitness(weights, shapes, slot, channels)
            overtaken |= fitness > previous
            ahead, weight_sum, previous = ahead + before, weight_sum + weight, fitness
        store(mask, group * WIDTH, where(background, 0, 255))
        if rate == 0:
            continue

        if not all_of(matched):
            # Ranks are filled in order, so the last is either free or the lowest-ranked.
            if count < ranks and any_of(~matched & (previous > 0)):
                count += 1
                counts[group] = count
            replaced = load(weights, ((count - 1) * groups + group) * WIDTH)
            weight_sum = where(matched, weight_sum, weight_sum - replaced + new_weight)
            put_last(weights, shapes, group, count, channels, ~matched, new_weight, initial, value)
        scale_weights(weights, group, count, 1 / weight_sum)
        if any_of(overtaken | ~matched):
            _sort(weights, shapes, group, count, channels)


@inlined
def _fade_others(weights: Floats, group: int, count: int, keep: float) -> Lanes:
    """ω ← (1 − α)ω for all but the first rank. Returns their sum."""
    weight_sum = spread(0)
    for rank in range(1, count):
        at = (rank * weights.shape[1] + group) * WIDTH
        weight = _unless_spent(load(weights, at) * keep)
        store(weights, at, weight)
        weight_sum += weight
    return weight_sum


@inlined
def _unless_spent(weight: Lanes) -> Lanes:
    return where(weight < _LIGHTEST, 0, weight)


@inlined
def _learn(
    shapes: Floats,
    slot: int,
    channels: Channels,
    variance: Lanes,
    mean: Lanes,
    offset: Lanes,
    distance: Lanes,
    step: Lanes,
    least: float,
) -> Lanes:
    """Move a component towards X by the share ρ = `step`. Returns its new variance."""
    remaining = distance * ((1 - step) * (1 - step))  # ‖X − μ_new‖²
    variance = maximum(variance + step * (remaining - variance), least)
    store_shape(shapes, slot, channels, variance, moved(mean, offset, step))
    return variance


@inlined
def _fitness(weights: Floats, shapes: Floats, slot: int, channels: Channels) -> Lanes:
    """(ω / σ)², by which components are ranked; 0 for an unused one."""
    weight = load(weights, slot * WIDTH)
    return weight * weight / maximum(load_shape(shapes, slot, channels)[0], 1e-20)


@inlined
def _sort(weights: Floats, shapes: Floats, group: int, count: int, channels: Channels) -> None:
    """Restore rank order by insertion: a match can rise, or sink as its variance grows."""
    groups = weights.shape[1]
    for newest in range(1, count):
        for rank in range(newest, 0, -1):
            lower = rank * groups + group
            upper = lower - groups
            fitness = _fitness(weights, shapes, lower, channels)
            rises = fitness > _fitness(weights, shapes, upper, channels)
            if not any_of(rises):
                break
            swap(weights, shapes, upper, lower, channels, rises)
