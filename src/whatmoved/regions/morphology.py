"""The morphological filter: a chain of steps over a binary or grey image."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import cv2
import numpy as np

from whatmoved.errors import FrameError
from whatmoved.records.picture import Image
from whatmoved.settings.morphology import Step, parse_step, step_texts

Operation = Callable[[Image], Image]

_SHAPES = {"rect": cv2.MORPH_RECT, "ellipse": cv2.MORPH_ELLIPSE, "cross": cv2.MORPH_CROSS}
_DTYPES = (np.bool_, np.uint8, np.uint16, np.int16, np.float32, np.float64)


class Morphology:
    """A filter made of steps that run in order.

    Args:
        steps: Texts, or pairs of a name and any 2-D structuring element of 0 and 1:

            - `erode`, `dilate`, `open`, `close`: `open:3` is a 3 × 3 square, `open:7x3` a
              rectangle, `open:5:ellipse` and `open:5:cross` other shapes, and
              `open:010/111/010` an element drawn row by row. Its origin is its middle.
            - `median:5`: the median of each 5 × 5 window.
            - `fill` fills holes; `fill:200` only those of at most 200 pixels.
            - `area:20` drops shapes of under 20 pixels.

    Example:
        >>> clean = Morphology(["open:3", ("close", np.ones((3, 9))), "fill"])(mask)
    """

    def __init__(self, steps: str | Iterable[str | tuple[str, Any]]) -> None:
        self.steps = step_texts(steps)
        self._operations = [each for text in self.steps for each in _operations(parse_step(text))]

    def __repr__(self) -> str:
        return f"Morphology({list(self.steps)})"

    def __call__(self, image: Image) -> Image:
        """Filter a height × width image, binary or grey. The result has its shape and type."""
        if not isinstance(image, np.ndarray) or image.ndim != 2 or image.size == 0:
            raise FrameError("morphology takes a binary or grey image: a height × width array")
        if image.dtype not in _DTYPES:
            raise FrameError(f"morphology cannot take {image.dtype}: convert the image to uint8")
        if image.dtype == np.bool_:
            return self(image.astype(np.uint8) * np.uint8(255)) > 0
        for operation in self._operations:
            image = operation(image)
        return image


def _operations(step: Step) -> list[Operation]:
    number = step.size[0]
    if step.name == "median":
        return [partial(_median, side=number)]
    if step.name in ("fill", "area"):
        binary = _fill_holes if step.name == "fill" else _drop_small
        return [partial(_level_by_level, binary, number)]
    element = _element(step)
    width, height = step.size
    erode = partial(cv2.erode, kernel=element, anchor=(width // 2, height // 2))
    # OpenCV leaves out the reflection in dilation's definition; without it, opening and closing
    # by a lopsided or even-sized element would shift the picture.
    mirrored = np.ascontiguousarray(element[::-1, ::-1])
    dilate = partial(cv2.dilate, kernel=mirrored, anchor=((width - 1) // 2, (height - 1) // 2))
    chains: dict[str, list[Operation]] = {
        "erode": [erode],
        "dilate": [dilate],
        "open": [erode, dilate],
        "close": [dilate, erode],
    }
    return chains[step.name]


def _element(step: Step) -> Image:
    if step.shape in _SHAPES:
        return cv2.getStructuringElement(_SHAPES[step.shape], step.size)
    rows = step.shape.rstrip("/").split("/")
    return np.array([[cell == "1" for cell in row] for row in rows], np.uint8)


def _is_binary(image: Image) -> bool:
    # Adding one wraps 255 to 0, so only a mask of 0 and 255 stays below 2.
    return image.dtype == np.uint8 and bool((image + np.uint8(1)).max() < 2)


def _median(image: Image, side: int) -> Image:
    if side > 3 and _is_binary(image):
        # A binary median is a majority vote. A byte can hold the share of up to 15 × 15 voters.
        depth = cv2.CV_8U if side <= 15 else cv2.CV_32F
        share = cv2.boxFilter(image, depth, (side, side), borderType=cv2.BORDER_REPLICATE)
        return cv2.threshold(share, 127.5, 255, cv2.THRESH_BINARY)[1].astype(np.uint8, copy=False)
    if image.dtype == np.float64 or (side > 5 and image.dtype != np.uint8):
        raise FrameError(f"median:{side} cannot take {image.dtype}: convert the image to uint8")
    return cv2.medianBlur(image, side)


def _level_by_level(binary: Callable[[Image, int], Image], area: int, image: Image) -> Image:
    """Extend a binary filter to grey by applying it to the pixels at or above each grey level."""
    if _is_binary(image):
        return binary(image, area)
    levels = np.unique(image)
    if len(levels) > 256:
        raise FrameError("fill and area take at most 256 grey levels: convert the image to uint8")
    result = np.full_like(image, levels[0])
    for level in levels[1:]:
        result[binary((image >= level).view(np.uint8) * np.uint8(255), area) > 0] = level
    return result


def _fill_holes(mask: Image, largest: int) -> Image:
    """Fill background that the picture's border cannot reach; `largest` 0 fills any size."""
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    cv2.floodFill(framed, None, (0, 0), (255,))
    holes = cv2.bitwise_not(framed[1:-1, 1:-1])
    if largest:
        holes = cv2.subtract(holes, _drop_small(holes, largest + 1, connectivity=4))
    return cv2.bitwise_or(mask, holes)


def _drop_small(mask: Image, smallest: int, connectivity: int = 8) -> Image:
    inside = mask > 0
    owners: Image = cv2.connectedComponents(mask, connectivity=connectivity)[1][inside]
    result = np.zeros_like(mask)
    result[inside] = np.where(np.bincount(owners)[owners] >= smallest, 255, 0)
    return result
