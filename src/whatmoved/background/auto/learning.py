"""The mixture's update, which goes slowly under objects and at once under ghosts."""

from typing import Any

import numpy as np

from whatmoved.background.auto.distance import (
    CLUTTER_LEVEL,
    COLOUR_VARIANCE,
    FEATURES,
    GRADIENT_VARIANCE,
    features,
    light_range,
    misfit,
    shared_variances,
    trait,
)
from whatmoved.background.auto.maps import (
    ABSORB,
    BACKGROUND,
    CERTAIN,
    CLUTTER,
    POOLED,
    STILL,
    TOP,
    UPDATE_MASK,
    layout,
    place,
)
from whatmoved.background.mixture import load_shape, ranks_in_use, restore_order, store_shape, swap
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import Lanes, all_of, any_of, clip, maximum, minimum, spread, where
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load, store


@kernel
def learn(
    phase: int,
    phases: int,
    maps: Bytes,
    weights: Floats,
    shapes: Floats,
    counts: Bytes,
    traits: Floats,
    gains: Floats,
    rates: tuple[float, ...],
    p: Parameters,
) -> None:
    """Learn from every `phases`-th row.

    `rates` holds those of the weights, the means, the variances and the clutter.
    """
    stride, size, columns = layout(maps)
    weight_rate, mean_rate, variance_rate, clutter_rate = rates
    for row in range(phase, maps.shape[1] - 2 * TOP, phases):
        for column in range(columns):
            group, at = row * columns + column, place(row, column, stride)
            value, gain = features(maps, at, stride, size), gains[row >> 3, column]
            light, shared = light_range(gain, p), shared_variances(traits, group)
            guard = load(maps, UPDATE_MASK * size + at)
            guarded = guard > 0
            stirs = where(load(maps, STILL * size + at) > 0, 0, where(guard == CERTAIN, p.leak, 1))
            rate = where(guarded, stirs * p.weight_leak, 1) * weight_rate
            count: Any = np.int64(counts[group])

            nearest = spread(1e9)
            chosen = luma = colour = gradient = spread(0)
            for rank in range(count):
                slot = rank * len(counts) + group
                variance, mean = load_shape(shapes, slot, FEATURES)
                off = misfit(value, mean, variance, shared, light, p)
                distance = off.luma / off.luma_variance + off.colour / off.colour_variance
                distance += off.gradient / off.gradient_variance
                better = load(weights, slot * WIDTH) > 0
                better &= (distance < nearest) & (nearest > p.match_distance)
                nearest, chosen = where(better, distance, nearest), where(better, rank, chosen)
                luma = where(better, minimum(off.luma, off.luma_variance * p.outlier_cap), luma)
                colour = where(
                    better, minimum(off.colour, off.colour_variance * p.outlier_cap), colour
                )
                gradient = where(
                    better, minimum(off.gradient, off.gradient_variance * p.outlier_cap), gradient
                )
                if all_of(nearest < p.match_distance):
                    break
            matched = nearest < p.match_distance
            widening = where(guarded, stirs * p.leak, 1) * variance_rate
            colour = minimum(_towards(shared[0], colour, widening), p.most_colour_variance)
            gradient = minimum(_towards(shared[1], gradient, widening), p.most_gradient_variance)
            store(traits, trait(traits, COLOUR_VARIANCE, group), colour)
            store(traits, trait(traits, GRADIENT_VARIANCE, group), gradient)

            fresh = ~matched & (rate > 0)
            if any_of(fresh):
                count = min(count + 1, len(weights))
            for rank in range(count):
                slot = rank * len(counts) + group
                weight = load(weights, slot * WIDTH)
                mine = (chosen == rank) & (weight > 0)
                hit = mine & matched
                weight = weight - rate * (weight + p.weight_drain) + where(hit, rate, 0)
                if rank == 0 or any_of(mine) or (rank == count - 1 and any_of(fresh)):
                    variance, mean = load_shape(shapes, slot, FEATURES)
                    step = maximum(where(guarded, 0, mean_rate), rate / maximum(weight, 1e-6))
                    mean += where(hit, minimum(step, 0.5), 0) * (value - mean)
                    # What is hidden follows the light around it.
                    mean *= where(hit & ~guarded, 1, 1 + mean_rate * (gain - 1))
                    wider = minimum(_towards(variance, luma, widening), p.most_luma_variance)
                    variance = where(mine, wider, variance)
                    if rank == count - 1:
                        put = fresh & (weight < rate * p.eviction_ratio)
                        weight, mean = where(put, rate, weight), where(put, value, mean)
                        variance = where(put, p.first_variance, variance)
                    store_shape(shapes, slot, FEATURES, variance, mean)
                store(weights, slot * WIDTH, where(weight < 1e-6, 0, weight))
            restore_order(weights, shapes, group, count, FEATURES)
            counts[group] = ranks_in_use(weights, group, count)
            _show(shapes, group, maps, at, size)

            clutter = load(traits, trait(traits, CLUTTER_LEVEL, group))
            excess = clip(load(maps, POOLED * size + at) - p.clutter_floor, 0, p.most_clutter)
            pace = where(guarded, p.leak, 1) * stirs * clutter_rate
            pace = minimum(where(excess > clutter, pace * p.clutter_rise, pace), 1)
            clutter = _towards(clutter, excess, pace)
            store(traits, trait(traits, CLUTTER_LEVEL, group), clutter)
            store(maps, CLUTTER * size + at, clutter + 0.5)


@kernel
def absorb(
    maps: Bytes, weights: Floats, shapes: Floats, counts: Bytes, kept: float, p: Parameters
) -> None:
    """Make the frame the heaviest component under `ABSORB`.

    What was there becomes the second, with the share `kept` of its weight.
    """
    stride, size, columns = layout(maps)
    for row in range(maps.shape[1] - 2 * TOP):
        for column in range(columns):
            group, at = row * columns + column, place(row, column, stride)
            marked = load(maps, ABSORB * size + at) > 0
            if not any_of(marked):
                continue
            second = len(counts) + group
            weight, second_weight = load(weights, group * WIDTH), load(weights, second * WIDTH)
            demoted = marked & (weight * kept > second_weight)
            if any_of(demoted):
                swap(weights, shapes, group, second, FEATURES, demoted)
                store(weights, second * WIDTH, where(demoted, weight * kept, second_weight))
            counts[group] = max(counts[group], 1 + any_of(demoted))
            variance, mean = load_shape(shapes, group, FEATURES)
            mean = where(marked, features(maps, at, stride, size), mean)
            store_shape(shapes, group, FEATURES, where(marked, p.first_variance, variance), mean)
            store(weights, group * WIDTH, where(marked, 1, weight))
            _show(shapes, group, maps, at, size)


@inlined
def _towards(level: Lanes, goal: Lanes, rate: Lanes) -> Lanes:
    return level + rate * (goal + 1e-3 - level)


@inlined
def _show(shapes: Floats, group: int, maps: Bytes, at: int, size: int) -> None:
    for channel in range(3):
        mean = load(shapes, (group * (1 + len(FEATURES)) + 1 + channel) * WIDTH)
        level = mean + np.float32(128.5 if channel else 0.5)
        store(maps, (BACKGROUND + channel) * size + at, clip(level, 0, 255))
