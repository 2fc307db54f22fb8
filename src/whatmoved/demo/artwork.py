"""The street, its trees, cars and people, drawn from a few shapes."""

import math

import cv2
import numpy as np

from whatmoved.records.picture import Image, Size

SIZE = (960, 540)
_DARK, _GLASS, _WHITE = "#23272e", "#27445e", "#f4f1ea"


class Canvas:
    """Shapes painted at twice the size, so that their edges shrink smooth."""

    def __init__(self, size: Size) -> None:
        self._pixels = np.zeros((size[1] * 2, size[0] * 2, 4), np.uint8)

    def shape(self, colour: str, *coordinates: float) -> None:
        cv2.fillPoly(self._pixels, [self._points(coordinates)], self._ink(colour))

    def box(self, colour: str, x: float, y: float, width: float, height: float) -> None:
        self.shape(colour, x, y, x + width, y, x + width, y + height, x, y + height)

    def stroke(self, colour: str, width: float, *coordinates: float) -> None:
        points = [self._points(coordinates)]
        cv2.polylines(self._pixels, points, False, self._ink(colour), round(width * 2))

    def disc(self, colour: str, x: float, y: float, radius: float) -> None:
        self.stroke(colour, radius * 2, x, y, x, y)

    def sprite(self) -> Image:
        """The picture as BGRA, its colours already multiplied by their opacity."""
        return cv2.resize(self._pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    @staticmethod
    def _points(coordinates: tuple[float, ...]) -> Image:
        return np.array([round(value * 2) for value in coordinates], np.int32).reshape(-1, 2)

    @staticmethod
    def _ink(colour: str) -> tuple[int, ...]:
        return (*bytes.fromhex(colour[1:])[::-1], 255)


def street(random: np.random.Generator) -> Image:
    """The empty scene, with the grain of real surfaces."""
    canvas = Canvas(SIZE)
    for y in range(0, 240, 2):
        canvas.box(f"#{150 + y // 4:02x}{196 + y // 8:02x}e6", 0, y, 960, 2)
    for x, y, radius in (120, 420, 290), (520, 520, 400), (900, 400, 280):
        canvas.disc("#9dbfa4", x, y, radius)
    canvas.box("#7fa868", 0, 215, 960, 325)
    for x, width, height, wall, roof in (
        (36, 180, 118, "#e6cfa8", "#a5523f"),
        (310, 150, 142, "#d9a08b", "#55606e"),
        (470, 180, 112, "#c5d3d8", "#7a4f45"),
        (752, 176, 132, "#eadfc4", "#4f6b73"),
    ):
        _house(canvas, x, width, height, wall, roof)
    canvas.box("#c9c3b6", 0, 258, 960, 56)
    for x in range(0, 1000, 48):
        canvas.stroke("#b5afa2", 1, x, 259, x - 14, 313)
    canvas.box("#9d998f", 0, 314, 960, 7)
    canvas.box("#767b83", 0, 321, 960, 184)
    canvas.box("#b5b0a4", 0, 505, 960, 7)
    for x in range(10, 960, 90):
        canvas.box("#e8e4d6", x, 411, 48, 4)
    grain = cv2.GaussianBlur(random.normal(0, 7, SIZE[::-1]), (0, 0), 1.0)
    return cv2.convertScaleAbs(canvas.sprite()[..., :3] + grain[..., None])


def _house(canvas: Canvas, x: int, width: int, height: int, wall: str, roof: str) -> None:
    top = 240 - height
    canvas.box(wall, x, top, width, height)
    canvas.box(roof, x + width - 48, top - 52, 14, 30)
    canvas.shape(roof, x - 9, top, x + 22, top - 40, x + width - 22, top - 40, x + width + 9, top)
    middle = x + width / 2
    for left, y in (-54, top + 14), (-14, top + 14), (26, top + 14), (-54, 186), (26, 186):
        canvas.box(_WHITE, middle + left, y, 28, 32)
        for pane in (2, 15):
            canvas.box("#7fa3bd", middle + left + pane, y + 2, 11, 28)
    canvas.box(roof, middle - 14, 184, 28, 56)
    canvas.box("#c9c3b6", middle - 16, 240, 32, 20)


def tree(sway: float) -> Image:
    canvas = Canvas((120, 170))
    canvas.stroke("#6b4f3a", 9, 60, 165, 60, 90)
    for colour, x, y, radius in (
        ("#3f7549", 38, 78, 30),
        ("#3f7549", 82, 80, 30),
        ("#4c8653", 60, 50, 38),
        ("#62995f", 50, 40, 19),
    ):
        canvas.disc(colour, x + sway * (120 - y) / 80, y, radius)
    return canvas.sprite()


def car(colour: str) -> Image:
    """A car that faces right."""
    canvas = Canvas((140, 56))
    canvas.shape(colour, 14, 24, 34, 3, 86, 3, 110, 24)
    canvas.stroke(colour, 22, 12, 33, 127, 34)
    canvas.shape(_GLASS, 24, 22, 37, 7, 58, 7, 58, 22)
    canvas.shape(_GLASS, 63, 22, 63, 7, 84, 7, 100, 22)
    canvas.stroke("#fff2b8", 5, 130, 30, 134, 31)
    for x in (32, 108):
        canvas.disc(_DARK, x, 44, 11.5)
        canvas.disc("#d5d8dc", x, 44, 5)
    return canvas.sprite()


def person(colour: str, stride: float) -> Image:
    """A person who faces right, `stride` radians into a pace."""
    canvas = Canvas((36, 64))
    swing = math.sin(stride)
    for side in (1, -1):
        canvas.stroke("#2b3648", 7, 18, 38, 18 + side * swing * 6, 49, 17 + side * swing * 11, 60)
        canvas.stroke(colour, 5, 18, 20, 18 - side * swing * 10, 37)
    canvas.stroke(colour, 14, 18, 21, 18, 34)
    canvas.disc("#3b2a22", 18, 7, 6.5)
    canvas.disc("#b87f5c", 20, 9, 5)
    return canvas.sprite()
