"""Byte planes for the `contour` method: a frame in HSV, and a mixture's best means."""

from typing import Any

from numpy.typing import NDArray

from whatmoved.simd.compiler import kernel
from whatmoved.simd.lanes import maximum, minimum, plane, root
from whatmoved.simd.memory import WIDTH, Bytes, Floats, load, load_pixels, store

AXIS, RADIUS = 128, 127
"""Where the greys lie in the solid, and how far from there the purest colours do."""


@kernel
def place_in_solid(first: int, last: int, pixels: NDArray[Any], planes: Bytes) -> None:
    """Write (r cos H, r sin H, V / 2), with r = S √V, for groups of BGR pixels."""
    stride = planes.shape[1]
    for group in range(first, last):
        colour = load_pixels(pixels, group * WIDTH * 3, (0, 0, 0))
        blue, green, red = plane(colour, 0), plane(colour, 1), plane(colour, 2)
        value = maximum(maximum(blue, green), red)
        chroma = value - minimum(minimum(blue, green), red)  # S = chroma / value
        # H is the direction of this vector, so its cosine and sine need no trigonometry.
        across, along = red - (green + blue) * 0.5, (green - blue) * 0.75**0.5
        scale = RADIUS * chroma / root(maximum(255 * value * (across * across + along * along), 1))
        store(planes, group * WIDTH, AXIS + 0.5 + scale * across)
        store(planes, stride + group * WIDTH, AXIS + 0.5 + scale * along)
        store(planes, 2 * stride + group * WIDTH, value * 0.5)


@kernel
def round_best_means(first: int, last: int, shapes: Floats, planes: Bytes) -> None:
    """Write the means of the first rank, a plane a channel."""
    channels, stride = planes.shape
    for group in range(first, last):
        for channel in range(channels):
            mean = load(shapes, (group * (1 + channels) + 1 + channel) * WIDTH)
            store(planes, channel * stride + group * WIDTH, mean + 0.5)
