"""Charting one pixel's mixture with OpenCV alone."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from whatmoved.records.picture import Image

Numbers = NDArray[Any]
Colour = tuple[int, int, int]

_INK, _GRID, _RED = (40, 40, 40), (225, 225, 225), (40, 40, 220)
_COLOURS = [(180, 114, 0), (0, 159, 230), (115, 158, 0), (167, 121, 204), (233, 180, 86)]


def plot_mixture(
    title: str, values: Numbers, moved: Numbers, weights: Numbers, means: Numbers, sigmas: Numbers
) -> Image:
    """Draw the chart. The last three arrays are frames × ranks; the others run over frames."""
    canvas = np.full((600, 1000, 3), 255, np.uint8)
    frames, last = np.arange(len(values)), max(len(values) - 1, 1)
    levels = np.linspace(0, 255, 511)
    bells = np.exp(-0.5 * ((levels[:, None] - means[-1]) / np.maximum(sigmas[-1], 1e-6)) ** 2)
    bells *= weights[-1] / (np.maximum(sigmas[-1], 1e-6) * np.sqrt(2 * np.pi))
    density = bells.sum(axis=1)

    heading = f"{title}: its value, and each component's mean +/- one standard deviation"
    over_time = _Axes(canvas, (50, 40, 720, 330), last, 255, heading)
    shares = _Axes(canvas, (50, 420, 720, 140), last, 1, "Weights, by frame")
    final = _Axes(canvas, (820, 40, 150, 330), max(density.max(), 1e-3) * 1.1, 255, "Last P(X)")
    for rank in reversed(range(weights.shape[1])):
        used, colour = weights[:, rank] > 0, _COLOURS[rank % len(_COLOURS)]
        over_time.band(frames[used], means[used, rank], sigmas[used, rank], colour)
        shares.dots(frames[used], weights[used, rank], colour)
        final.line(bells[:, rank], levels, colour, 3)
    final.line(density, levels, _INK, 1)
    over_time.dots(frames[~moved], values[~moved], _INK)
    over_time.dots(frames[moved], values[moved], _RED)

    ranks = [(f"rank {rank}", c) for rank, c in enumerate(_COLOURS[: weights.shape[1]], 1)]
    for row, (name, colour) in enumerate([("background", _INK), ("foreground", _RED), *ranks]):
        cv2.circle(canvas, (826, 426 + 21 * row), 5, colour, cv2.FILLED, cv2.LINE_AA)
        _write(canvas, name, 840, 431 + 21 * row)
    return canvas


class _Axes:
    """A panel whose axes run from 0 to `right` and `top`."""

    def __init__(
        self, canvas: Image, box: tuple[int, int, int, int], right: float, top: float, title: str
    ) -> None:
        x, y, width, height = box
        self._panel = canvas[y : y + height + 1, x : x + width + 1]
        self._scale = width / right, height / top
        _write(canvas, title, x, y - 12)
        for value in _ticks(right, width // 70):
            column = round(value * self._scale[0])
            self._panel[:, column] = _GRID
            _write(canvas, f"{value:g}", x + column - 4 * len(f"{value:g}"), y + height + 18)
        for value in _ticks(top, height // 45):
            row = height - round(value * self._scale[1])
            self._panel[row] = _GRID
            _write(canvas, f"{value:g}", x - 32, y + row + 5)
        cv2.rectangle(self._panel, (0, 0), (width, height), _INK)

    def _points(self, x: Numbers, y: Numbers) -> NDArray[np.int32]:
        points = np.stack([x * self._scale[0], len(self._panel) - 1 - y * self._scale[1]], axis=1)
        return np.asarray(np.rint(points), np.int32)

    def dots(self, x: Numbers, y: Numbers, colour: Colour) -> None:
        for point in np.unique(self._points(x, y), axis=0).tolist():
            cv2.circle(self._panel, point, 1, colour, cv2.FILLED, cv2.LINE_AA)

    def line(self, x: Numbers, y: Numbers, colour: Colour, thickness: int) -> None:
        cv2.polylines(self._panel, [self._points(x, y)], False, colour, thickness, cv2.LINE_AA)

    def band(self, x: Numbers, y: Numbers, spread: Numbers, colour: Colour) -> None:
        """Bars, not a curve, since a rank passes from one component to another."""
        shaded = self._panel.copy()
        corners = np.hstack([self._points(x - 0.5, y - spread), self._points(x + 0.5, y + spread)])
        for x1, y1, x2, y2 in np.unique(corners, axis=0).tolist():
            cv2.rectangle(shaded, (x1, y1), (x2, y2), colour, cv2.FILLED)
        self._panel[:] = cv2.addWeighted(shaded, 0.25, self._panel, 0.75, 0)
        self.dots(x, y, colour)


def _ticks(top: float, most: int) -> Iterable[float]:
    power = 10 ** np.floor(np.log10(top / most))
    step = next(power * each for each in (1, 2, 5, 10) if power * each * most >= top)
    return [float(step * count) for count in range(int(top / step) + 1)]


def _write(canvas: Image, text: str, x: int, y: int) -> None:
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _INK, 1, cv2.LINE_AA)
