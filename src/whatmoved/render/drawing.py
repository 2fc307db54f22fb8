"""Marks that stay legible on any picture, at any size."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from whatmoved.intake import Intake
from whatmoved.records.moment import Box
from whatmoved.records.picture import Image, Picture, Size, display_size
from whatmoved.video.write.i420 import I420

Colour = tuple[int, int, int]
Point = Sequence[float]

INK: Colour = (36, 28, 22)
WHITE: Colour = (255, 255, 255)
_PALETTE: tuple[Colour, ...] = (
    *((118, 230, 0), (0, 214, 255), (255, 214, 64), (171, 110, 255)),
    *((64, 160, 255), (255, 150, 200), (60, 255, 200), (220, 255, 100)),
)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def colour_of(identity: int) -> Colour:
    return _PALETTE[identity % len(_PALETTE)]


def drawable(picture: Picture, intake: Intake, *, width: int | None = None) -> Image:
    """A uint8 BGR copy to draw on, in the picture's true shape and at most `width` wide."""
    image = stretched(intake.convert(picture.array()), picture.pixel_aspect)
    image = narrowed(image, width) if width else image
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()


def stretched(image: Image, pixel_aspect: float) -> Image:
    """The picture in square pixels."""
    if pixel_aspect == 1:
        return image
    return cv2.resize(image, display_size((image.shape[1], image.shape[0]), pixel_aspect))


def narrowed(image: Image, width: int) -> Image:
    """The picture shrunk so that neither side is over `width`."""
    scale = width / max(image.shape[:2])
    if scale >= 1:
        return image
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


class Pen:
    """Draws on one picture, in the coordinates of a source of `source_size`."""

    def __init__(self, image: Image, source_size: Size) -> None:
        self.image = image
        self._scale = image.shape[1] / source_size[0], image.shape[0] / source_size[1]
        self._weight = max(max(image.shape[:2]) / 1000, 0.7)
        self.unit = self._weight / max(self._scale)
        """A thin stroke's width, in source pixels."""

    def _place(self, point: Point) -> tuple[int, int]:
        return round(point[0] * self._scale[0]), round(point[1] * self._scale[1])

    def stroke(
        self,
        points: Sequence[Point] | Image,
        colour: Colour,
        width: float = 2,
        closed: bool = False,
    ) -> None:
        corners = np.rint(np.multiply(points, self._scale)).astype(np.int32)
        thickness = max(round(width * self._weight), 1)
        for layer, shift, value in self._layers(colour):
            cv2.polylines(
                layer, [corners], closed, value, max(thickness >> shift, 1), cv2.LINE_AA, shift
            )

    def box(self, box: Box, colour: Colour, label: str = "", *, width: float = 2) -> None:
        x1, y1, x2, y2 = (*self._place(box[:2]), *self._place(box[2:]))
        thickness = max(round(width * self._weight), 1)
        clear = (thickness + 1) // 2 + (thickness > 1)  # The stroke hides none of a small object.
        corners = (x1 - clear, y1 - clear), (x2 - 1 + clear, y2 - 1 + clear)
        for layer, shift, value in self._layers(colour):
            cv2.rectangle(layer, *corners, value, max(thickness >> shift, 1), shift=shift)
        if label:
            self.label(label, (box[0] - 3 * self.unit, box[1] - 2 * self.unit), colour, INK)

    def label(
        self,
        text: str,
        at: Point,
        fill: Colour = INK,
        colour: Colour = WHITE,
        *,
        centred: bool = False,
    ) -> None:
        """Text on a plate that stands on `at`, moved if need be to stay in the picture."""
        size, thickness = 0.5 * self._weight, max(round(self._weight), 1)
        text = "".join(filter(str.isprintable, text))[:80]
        (width, height), _ = cv2.getTextSize(text, _FONT, size, thickness)
        pad = round(4 * self._weight)
        width, height = width + 2 * pad, height + 2 * pad
        x, y = self._place(at)
        x = max(min(x - width // 2 * centred, self.image.shape[1] - width), 0)
        y = max(min(y, self.image.shape[0]), height)
        for layer, shift, value in self._layers(fill):
            cv2.rectangle(layer, (x, y - height), (x + width, y), value, cv2.FILLED, shift=shift)
        origin = x + pad, y - pad - thickness
        layer, _, value = self._layers(colour)[0]
        cv2.putText(layer, text, origin, _FONT, size, value, thickness, cv2.LINE_AA)

    def _layers(self, colour: Colour) -> list[tuple[Image, int, Sequence[int]]]:
        """Each array to draw on, how often it is halved, and the colour's value there."""
        return [(self.image, 0, colour)]


class PlanePen(Pen):
    """Draws on a picture's planes."""

    def __init__(self, picture: I420) -> None:
        height, width = picture.planes[0].shape
        super().__init__(picture.planes[0], (width, height))
        self._planes = picture.planes

    def _layers(self, colour: Colour) -> list[tuple[Image, int, Sequence[int]]]:
        return list(zip(self._planes, (0, 1, 1), _in_yuv(colour), strict=True))


@cache
def _in_yuv(colour: Colour) -> list[list[int]]:
    patch = cv2.cvtColor(np.full((2, 2, 3), colour, np.uint8), cv2.COLOR_BGR2YUV_I420)
    return [[int(value)] for value in patch.ravel()[3:]]
