"""Pictures on their way from a source to the detector."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""Height × width for grey, or height × width × channels in OpenCV's order."""

Size = tuple[int, int]
"""Width and height in pixels."""

State = dict[str, NDArray[Any]]
"""What a stage has learned, as named numeric arrays that a file can hold without pickle."""

MAX_PIXELS = 2**27
"""The largest frame accepted: four times 8K."""


class YuvPlanes(NamedTuple):
    """A decoder's upright 8-bit planes. Rows may be padded; chroma may be subsampled."""

    y: NDArray[np.uint8]
    u: NDArray[np.uint8]
    v: NDArray[np.uint8]
    full_range: bool


class Picture(Protocol):
    """An upright picture that is converted only when somebody needs its pixels."""

    @property
    def size(self) -> Size: ...

    @property
    def pixel_aspect(self) -> float:
        """A pixel's width over its height when shown. It is not 1 in anamorphic video."""

    def array(self) -> Image:
        """The pixels in OpenCV's convention, converted once and kept."""

    def planes(self) -> YuvPlanes | None:
        """The decoder's own planes, to read in place, or None if they are not 8-bit planar YUV."""


@dataclass(frozen=True, slots=True)
class ArrayPicture:
    """A picture that is an array already."""

    pixels: Image
    pixel_aspect: float = 1.0

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    def array(self) -> Image:
        return self.pixels

    def planes(self) -> None:
        return None


def display_size(size: Size, pixel_aspect: float) -> Size:
    """The size in square pixels, which stretches one side and shrinks neither."""
    return round(size[0] * max(pixel_aspect, 1)), round(size[1] / min(pixel_aspect, 1))


@dataclass(frozen=True, slots=True)
class Frame:
    """One picture of a source.

    Attributes:
        time: Seconds from the source's first frame; it always rises.
        index: The frame's number in the source, from 0.
        after_gap: Frames just before this one were lost, so the scene may have jumped.
    """

    picture: Picture
    time: float
    index: int
    after_gap: bool = False
