"""How far a pixel is from a component, given the light."""

from typing import Any, NamedTuple

import numpy as np

from whatmoved.background.auto.maps import FRAME
from whatmoved.parameters import Parameters
from whatmoved.simd.compiler import inlined
from whatmoved.simd.lanes import Lanes, clip, maximum, minimum, plane, stack
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load

FEATURES = (0, 0, 0, 0, 0)
"""Luma, two of chroma and luma's two gradients, as `Channels`."""

COLOUR_VARIANCE, GRADIENT_VARIANCE, CLUTTER_LEVEL, ANCHOR, REST, COVER = range(6)
TRAITS = 6
"""What a pixel keeps beside its components. They share the first two; luma's is their own."""


_TINY = 1e-3  # Keeps means from decaying into denormal numbers, which are slow.


class Misfit(NamedTuple):
    """Squared differences, and the variances that they are held against."""

    ratio: Lanes
    luma: Lanes
    colour: Lanes
    gradient: Lanes
    luma_variance: Lanes
    colour_variance: Lanes
    gradient_variance: Lanes


@inlined
def features(maps: Bytes, at: int, stride: int, size: int) -> Lanes:
    at += FRAME * size
    across = (load(maps, at + 1) - load(maps, at - 1)) * 0.5
    down = (load(maps, at + stride) - load(maps, at - stride)) * 0.5
    blue, red = load(maps, at + size) - 128, load(maps, at + 2 * size) - 128
    return stack((load(maps, at), blue, red, across, down)) + _TINY


@inlined
def light_range(gain: float, p: Parameters) -> tuple[float, float]:
    """A pixel may or may not share in its neighbourhood's change of light."""
    one: Any = np.float32(1)
    slack = abs(gain - one) * np.float32(p.gain_slack)
    return min(gain, one) - slack, max(gain, one) + slack


@inlined
def misfit(
    value: Lanes,
    mean: Lanes,
    variance: Lanes,
    shared: tuple[Lanes, Lanes],
    light: tuple[float, float],
    p: Parameters,
) -> Misfit:
    luma, expected = plane(value, 0) + p.luma_offset, plane(mean, 0) + p.luma_offset
    ratio = luma / expected
    unexplained = luma - expected * clip(ratio, light[0], light[1])
    # Light scales chroma and gradients as it scales luma, so the nearer of the two forms counts.
    plain, scaled = value - mean, value - mean * clip(ratio, p.least_gain, p.most_gain)
    plain, scaled, energy = plain * plain, scaled * scaled, mean * mean
    edge = (plane(energy, 3) + plane(energy, 4)) * p.edge_noise
    noise = p.luma_noise + p.luma_noise_growth * plane(mean, 0)
    colour_noise = p.colour_noise + maximum(plane(value, 0) - p.clipping_luma, 0)
    return Misfit(
        ratio,
        unexplained * unexplained,
        minimum(plane(plain, 1) + plane(plain, 2), plane(scaled, 1) + plane(scaled, 2)),
        minimum(plane(plain, 3) + plane(plain, 4), plane(scaled, 3) + plane(scaled, 4)),
        variance + noise * noise + edge,
        shared[0] + colour_noise + p.saturation_noise * (plane(energy, 1) + plane(energy, 2)),
        shared[1] + p.gradient_noise + edge,
    )


@inlined
def trait(traits: Floats, which: int, group: int) -> int:
    return int(which * traits.shape[1] + group) * WIDTH


@inlined
def shared_variances(traits: Floats, group: int) -> tuple[Lanes, Lanes]:
    colour = load(traits, trait(traits, COLOUR_VARIANCE, group))
    return colour, load(traits, trait(traits, GRADIENT_VARIANCE, group))
