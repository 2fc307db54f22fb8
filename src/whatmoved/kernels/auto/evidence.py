"""From a frame to soft evidence, and from that to candidate pixels."""

from whatmoved.kernels.auto.distance import *
from whatmoved.kernels.auto.maps import *
from whatmoved.kernels.compiler import kernel
from whatmoved.kernels.lanes import *
from whatmoved.kernels.memory import WIDTH, load, store
from whatmoved.kernels.mixture import Bytes, Floats, load_shape

SHARE = 0.15
DARKEST_SHADOW = 0.45
SHADOW_CAP = 3.0
DARK_COST = 400.0
GLARE_CAP = 6.0
GLARE_COST = 200.0
CLOSE_ENOUGH = 1.5
MOST_EVIDENCE = 96.0
HYSTERESIS = 4.0
CLUTTER_COST = 1.5
CORE_HEIGHT = 20.0
CORE_CLUTTER = 1.0
CORE_SLOPE = 0.0
STIR = 10.0
STIR_EDGE = 0.3
SETTLED = 0.2
LONG = 2.0
SHADE_G = 1.0
RESTING, LONG_RESTING, EXPIRED = 1, 3, 7


@kernel
def compare(
    first: int,
    last: int,
    maps: Bytes,
    weights: Floats,
    shapes: Floats,
    counts: Bytes,
    traits: Floats,
    gains: Floats,
    shake: float,
) -> None:
    """Write `EVIDENCE` and `CONTRAST` for rows `first` to `last`."""
    stride, size, columns = layout(maps)
    for row in range(first, last):
        for column in range(columns):
            group, at = row * columns + column, place(row, column, stride)
            value = features(maps, at, stride, size)
            light = light_range(gains[row >> 3, column])
            shared = shared_variances(traits, group)
            nearest = contrast = spread(1e9)
            least_weight = load(weights, group * WIDTH) * SHARE
            for rank in range(counts[group]):
                slot = rank * len(counts) + group
                is_background = load(weights, slot * WIDTH) >= least_weight
                if not any_of(is_background):
                    break
                variance, mean = load_shape(shapes, slot, FEATURES)
                off = misfit(value, mean, variance, shared, light, shake)
                luma, colour = off.luma / off.luma_variance, off.colour / off.colour_variance
                too_dark, brighter = maximum(DARKEST_SHADOW - off.ratio, 0), off.ratio - 1
                as_light = where(
                    off.ratio < 1,
                    SHADOW_CAP + too_dark * too_dark * DARK_COST,
                    GLARE_CAP + brighter * brighter * GLARE_COST,
                )
                distance = minimum(luma, as_light) + colour + off.gradient / off.gradient_variance
                nearest = where(is_background, minimum(nearest, distance), nearest)
                contrast = where(is_background, minimum(contrast, luma + colour), contrast)
                if all_of(nearest < CLOSE_ENOUGH):
                    break
            store(maps, EVIDENCE * size + at, minimum(rough_log2(nearest + 1) * 16, MOST_EVIDENCE))
            store(maps, CONTRAST * size + at, minimum(rough_log2(contrast + 1) * 16, 255))


@kernel
def choose(maps: Bytes, traits: Floats, threshold: float, elapsed: float, hold: float) -> None:
    """Write `CANDIDATE`, `CORE` and `STILL`."""
    stride, size, columns = layout(maps)
    for row in range(maps.shape[1] - 2 * TOP):
        for column in range(columns):
            at = place(row, column, stride)
            clutter = load(maps, CLUTTER * size + at)
            margin = load(maps, POOLED * size + at) - threshold - clutter * CLUTTER_COST
            margin += where(load(maps, OBJECT * size + at) > 0, HYSTERESIS, 0)
            chosen, was_chosen = margin > 0, load(maps, CANDIDATE * size + at) > 0
            store(maps, CANDIDATE * size + at, where(chosen, 255, 0))
            store(maps, CORE * size + at, maximum(maximum(margin - CORE_HEIGHT - clutter * CORE_CLUTTER, margin * CORE_SLOPE), 0))
            level = spread(0)
            if any_of(chosen):
                group = row * columns + column
                value = features(maps, at, stride, size)
                luma, anchor = plane(value, 0), load(traits, trait(traits, ANCHOR, group))
                edge = absolute(plane(value, 3)) + absolute(plane(value, 4))
                rests = chosen & was_chosen & (absolute(luma - anchor) < STIR + STIR_EDGE * edge)
                anchor = where(rests, anchor + (luma - anchor) * min(elapsed, 1), luma)
                rest = where(rests, load(traits, trait(traits, REST, group)) + elapsed, 0)
                store(traits, trait(traits, ANCHOR, group), anchor)
                store(traits, trait(traits, REST, group), rest)
                level = where(rest > LONG, LONG_RESTING, where(rest > SETTLED, RESTING, 0))
                level = where(rest > hold, EXPIRED, level)
            store(maps, STILL * size + at, level)
