"""Filters of the maps. They go through `SPARE`, so the target may be the source."""

from whatmoved.background.auto.maps import LEFT, SPARE, TOP, layout
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.memory import Bytes
from whatmoved.simd.stretches import STRETCH, put_all, put_any, put_mean


@kernel
def extend(maps: Bytes, which: int, count: int, width: int) -> None:
    """Repeat the outermost pixels of `count` maps into the margin, to leave no edge there."""
    stride, size, _ = layout(maps)
    bottom = maps.shape[1] - TOP
    for index in range(which, which + count):
        picture = maps[index]
        for y in range(TOP, bottom):
            for x in range(3):
                picture[y, LEFT - 1 - x] = picture[y, LEFT]
            for x in range(LEFT + width, stride):
                picture[y, x] = picture[y, LEFT + width - 1]
            for x in range(3):
                picture[y + 1, x] = picture[y, LEFT + width - 1]
        for y in range(1, 4):
            for x in range(0, stride, STRETCH):
                at = index * size + min(x, stride - STRETCH) + 3
                put_any(maps, at + (TOP - y) * stride, at + TOP * stride, (0,))
                put_any(maps, at + (bottom - 1 + y) * stride, at + (bottom - 1) * stride, (0,))


@kernel
def blur(maps: Bytes, source: int, target: int) -> None:
    """Nearly a Gaussian blur of 1.2 pixels."""
    stride, size, _ = layout(maps)
    for at in _rows(maps, 1):
        put_mean(maps, SPARE * size + at, source * size + at, _bell(stride))
    for at in _rows(maps, 0):
        put_mean(maps, target * size + at, SPARE * size + at, _bell(1))


@kernel
def close_disc(maps: Bytes, source: int, target: int) -> None:
    """A closing by a disc 5 pixels across."""
    stride, size, _ = layout(maps)
    rim = (-2, 2, -stride - 2, -stride + 2, stride - 2, stride + 2, -2 * stride, 2 * stride)
    for at in _rows(maps, 4):
        put_any(maps, SPARE * size + at, source * size + at, square(stride) + rim)
    for at in _rows(maps, 0):
        put_all(maps, target * size + at, SPARE * size + at, square(stride) + rim)


@inlined
def square(down: int) -> tuple[int, ...]:
    return -down - 1, -down, -down + 1, -1, 0, 1, down - 1, down, down + 1


@inlined
def _bell(step: int) -> tuple[int, ...]:
    return -2 * step, -step, -step, 0, 0, step, step, 2 * step


@inlined
def _rows(maps: Bytes, margin: int) -> range:
    """Stretches that cover the picture's rows and this many of the margin's."""
    stride, size, _ = layout(maps)
    return range((TOP - margin) * stride, size - (TOP - margin) * stride, STRETCH)
