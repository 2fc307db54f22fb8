"""The picture that `compare` makes: frames down, methods across."""

from collections.abc import Mapping

import cv2
import numpy as np

from whatmoved.evaluation.labels import MOVING, STATIC
from whatmoved.intake import Intake
from whatmoved.records.picture import Frame, Image, Size

_PAPER, _INK = (245, 245, 245), (30, 30, 30)
_BOX = (90, 200, 60)
# Orange and blue stay apart for colour-blind readers.
LEGEND = {
    "found": (255, 255, 255),
    "false": (30, 110, 255),
    "missed": (255, 150, 30),
    "not scored": (110, 110, 110),
}
_GAP, _LINE = 4, 24


class Sheet:
    """Collects rows of panels, each `width` pixels wide, for frames of this `size`."""

    def __init__(self, size: Size, width: int) -> None:
        self._scale = width / size[0]
        self._panel = width, min(max(round(size[1] * self._scale), 1), 4 * width)
        self._intake = Intake()
        self._rows: list[tuple[str, dict[str, Image]]] = []
        self._legend: Mapping[str, tuple[int, int, int]] = {}

    def add(self, frame: Frame, truth: Image | None, masks: Mapping[str, Image]) -> None:
        """Add a row. `truth` is the frame's labels, its rows of boxes, or None."""
        labels = truth if truth is not None and truth.dtype == np.uint8 else None
        panels = {"": self._intake.convert(frame.picture.array())}
        if labels is not None:
            panels["truth"], self._legend = error_colours(labels, labels), LEGEND
        for name, mask in masks.items():
            panels[name] = mask if labels is None else error_colours(mask, labels)
        panels = {name: self._fitted(panel) for name, panel in panels.items()}
        if truth is not None and labels is None:
            self._legend = {"labelled box": _BOX}
            for x1, y1, x2, y2 in np.rint(truth[:, 1:] * self._scale).astype(np.int32).tolist():
                for panel in panels.values():
                    cv2.rectangle(panel, (x1, y1), (x2, y2), _BOX)
        self._rows.append((f"frame {frame.index + 1}, {frame.time:.1f} s", panels))

    def picture(self, rates: Mapping[str, float]) -> Image:
        """All the rows, with each method's frames a second beside its name."""
        columns = max(([*panels] for _, panels in self._rows), key=len)
        width, height = self._panel
        across, down = width + _GAP, height + _LINE
        shape = down * len(self._rows) + (_LINE + _GAP if self._legend else _GAP)
        canvas = np.full((shape, across * len(columns) + _GAP, 3), _PAPER, np.uint8)
        for row, (title, panels) in enumerate(self._rows):
            for name, panel in panels.items():
                x, y = _GAP + across * columns.index(name), _LINE + down * row
                canvas[y : y + height, x : x + width] = panel
                caption = (
                    f"{name}, {rates[name]:.0f} frames/s" if name in rates and not row else name
                )
                _write(canvas[:, x : x + width], caption or title, 0, y - 6)
        for place, (name, colour) in enumerate(self._legend.items()):
            x, y = _GAP + 90 * place, len(canvas) - 7
            cv2.rectangle(canvas, (x, y - 12), (x + 13, y + 1), colour, cv2.FILLED)
            cv2.rectangle(canvas, (x, y - 12), (x + 13, y + 1), _INK)
            _write(canvas, name, x + 19, y)
        return canvas

    def _fitted(self, image: Image) -> Image:
        image = cv2.resize(image, self._panel, interpolation=cv2.INTER_AREA)
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def error_colours(mask: Image, labels: Image) -> Image:
    """A mask in the colours of `LEGEND`, and black where it rightly finds nothing."""
    found, moving, static = mask == 255, labels == MOVING, labels == STATIC
    picture = np.zeros((*mask.shape, 3), np.uint8)
    areas = found & moving, found & static, ~found & moving, ~moving & ~static
    for area, colour in zip(areas, LEGEND.values(), strict=True):
        picture[area] = colour
    return picture


def _write(canvas: Image, text: str, x: int, y: int) -> None:
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK, 1, cv2.LINE_AA)
