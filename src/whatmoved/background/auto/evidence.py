"""From a frame to soft evidence, and from that to candidate pixels."""

import numpy as np

from whatmoved.background.auto.distance import (
    ANCHOR,
    COVER,
    FEATURES,
    REST,
    features,
    light_range,
    misfit,
    shared_variances,
    trait,
)
from whatmoved.background.auto.maps import (
    BACKGROUND,
    CANDIDATE,
    CLUTTER,
    CONTRAST,
    CORE,
    DIM,
    EVIDENCE,
    EXPIRED,
    FRAME,
    LEFT,
    LONG_RESTING,
    OBJECT,
    POOLED,
    RESTING,
    STILL,
    TOP,
    layout,
    place,
)
from whatmoved.background.mixture import load_shape
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.lanes import (
    Lanes,
    absolute,
    all_of,
    any_of,
    maximum,
    minimum,
    plane,
    rough_log2,
    spread,
    where,
)
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load, store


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
    caps: tuple[float, float],
    p: Parameters,
) -> None:
    """Write `EVIDENCE`, `CONTRAST` and `DIM` for rows `first` to `last`.

    `caps` holds the most that a shadow and a glare may cost.
    """
    stride, size, columns = layout(maps)
    for row in range(first, last):
        for column in range(columns):
            group, at = row * columns + column, place(row, column, stride)
            change = _plain_change(maps, at, size)
            if all_of(change < p.unchanged_distance):
                store(maps, EVIDENCE * size + at, change * 8 + p.quiet_evidence)
                store(maps, CONTRAST * size + at, change * 8)
                store(maps, DIM * size + at, 0)
                continue
            value = features(maps, at, stride, size)
            light = light_range(gains[row >> 3, column], p)
            shared = shared_variances(traits, group)
            nearest = contrast = spread(1e9)
            least_weight = load(weights, group * WIDTH) * p.background_share
            for rank in range(int(np.int64(counts[group]))):
                slot = rank * len(counts) + group
                is_background = load(weights, slot * WIDTH) >= least_weight
                if not any_of(is_background):
                    break
                variance, mean = load_shape(shapes, slot, FEATURES)
                off = misfit(value, mean, variance, shared, light, p)
                luma, colour = off.luma / off.luma_variance, off.colour / off.colour_variance
                too_dark, brighter = maximum(p.darkest_shadow - off.ratio, 0), off.ratio - 1
                as_light = where(
                    off.ratio < 1,
                    caps[0] + too_dark * too_dark * p.dark_cost,
                    caps[1] + brighter * brighter * p.glare_cost,
                )
                distance = minimum(luma, as_light) + colour + off.gradient / off.gradient_variance
                nearest = where(is_background, minimum(nearest, distance), nearest)
                contrast = where(is_background, minimum(contrast, luma + colour), contrast)
                if all_of(nearest < p.close_enough):
                    break
            store(
                maps, EVIDENCE * size + at, minimum(rough_log2(nearest + 1) * 16, p.most_evidence)
            )
            store(maps, CONTRAST * size + at, minimum(rough_log2(contrast + 1) * 16, 255))
            dim = (contrast > p.dim_contrast) & (nearest < p.dim_distance)
            store(maps, DIM * size + at, where(dim, 255, 0))


@inlined
def _plain_change(maps: Bytes, at: int, size: int) -> Lanes:
    """A quick squared distance to the heaviest component, by a usual noise."""
    frame, scene = FRAME * size + at, BACKGROUND * size + at
    luma = load(maps, frame) - load(maps, scene)
    blue = load(maps, frame + size) - load(maps, scene + size)
    red = load(maps, frame + 2 * size) - load(maps, scene + 2 * size)
    return luma * luma * (1 / 32) + (blue * blue + red * red) * (1 / 8)


@kernel
def choose(
    maps: Bytes,
    traits: Floats,
    width: int,
    threshold: float,
    elapsed: float,
    hold: float,
    p: Parameters,
) -> None:
    """Write `CANDIDATE`, `CORE` and `STILL`."""
    stride, size, columns = layout(maps)
    for row in range(maps.shape[1] - 2 * TOP):
        for column in range(columns):
            at = place(row, column, stride)
            margin = load(maps, POOLED * size + at) - threshold
            if not any_of(margin > -p.hysteresis):
                for which in CANDIDATE, CORE, STILL:
                    store(maps, which * size + at, 0)
                continue
            clutter = load(maps, CLUTTER * size + at)
            margin -= clutter * p.clutter_cost
            margin += where(load(maps, OBJECT * size + at) > 0, p.hysteresis, 0)
            chosen, was_chosen = margin > 0, load(maps, CANDIDATE * size + at) > 0
            store(maps, CANDIDATE * size + at, where(chosen, 255, 0))
            store(
                maps,
                CORE * size + at,
                maximum(margin - p.core_height * threshold - clutter * p.core_clutter, 0),
            )
            level = spread(0)
            if any_of(chosen):
                group = row * columns + column
                value = features(maps, at, stride, size)
                luma, anchor = plane(value, 0), load(traits, trait(traits, ANCHOR, group))
                edge = absolute(plane(value, 3)) + absolute(plane(value, 4))
                rests = (
                    chosen
                    & was_chosen
                    & (absolute(luma - anchor) < p.rest_tolerance + p.edge_slack * edge)
                )
                anchor = where(rests, anchor + (luma - anchor) * min(elapsed, 1), luma)
                rest = where(rests, load(traits, trait(traits, REST, group)) + elapsed, 0)
                store(traits, trait(traits, ANCHOR, group), anchor)
                store(traits, trait(traits, REST, group), rest)
                level = where(
                    rest > p.long_rest_seconds,
                    LONG_RESTING,
                    where(rest > p.rest_seconds, RESTING, 0),
                )
                # What only fidgets where it stands has stopped too.
                cover = load(traits, trait(traits, COVER, group)) + elapsed
                cover = where(chosen & was_chosen, cover, 0)
                store(traits, trait(traits, COVER, group), cover)
                level = where((rest > hold) | (cover > hold + p.fidget_seconds), EXPIRED, level)
            store(maps, STILL * size + at, level)
        for x in range(LEFT + width, stride):
            for which in CANDIDATE, STILL, DIM:
                maps[which, TOP + row, x] = 0
