"""Each object's best crops: those in which it is whole, apart from others, large and sharp."""

from dataclasses import dataclass

import cv2
import numpy as np

from whatmoved.intake import Intake
from whatmoved.records.moment import Box, Moment, MovingObject
from whatmoved.records.picture import Image, Picture, Size
from whatmoved.render.colours import main_colours
from whatmoved.render.drawing import narrowed, stretched
from whatmoved.results.files import encode_image
from whatmoved.results.store import Appearance, Crop

SIDE = 256
"""A crop's longer side, at most."""

KEPT = 3
"""Crops of one object: enough for a vote on what it is."""

_INTERVAL = 0.3
"""Seconds between looks at one object."""

_MARGIN = 0.15
_CUT_OFF, _OVERLAPPED = 0.1, 0.25  # What is left of the score of such a view.
_ALIKE, _SHARPER = 1.15, 1.3  # Between scores that are alike, clearly more detail decides.


@dataclass(slots=True)
class _View:
    """Copies of the pixels around an object: BGR or grey alone, or else Y, U and V."""

    time: float
    score: float
    detail: float
    planes: list[Image]
    inner: Box  # The object's box in the first plane.
    mask: Image
    full_range: bool
    pixel_aspect: float

    def loses_to(self, score: float, detail: float) -> bool:
        is_sharper = detail >= self.detail * _SHARPER
        return score >= self.score * _ALIKE or (is_sharper and score * _ALIKE >= self.score)


class CropKeeper:
    """Holds the best views of each confirmed object until its track ends."""

    def __init__(self) -> None:
        self._intake = Intake()
        self._looks: dict[int, tuple[float, Box]] = {}
        self._views: dict[int, list[_View]] = {}

    def add(self, moment: Moment) -> None:
        time, looks = moment.time, self._looks
        for found in () if moment.interpolated else moment.objects:
            if not found.doubt:
                last = looks.get(found.id)
                if last is None or time - last[0] >= _INTERVAL:
                    looks[found.id] = time, found.box
                    self._look(moment, found, last and last[1])

    def take(self, track: int) -> Appearance:
        """The crops and colours of a track that has ended."""
        self._looks.pop(track, None)
        if not (views := self._views.pop(track, None)):
            return Appearance()
        images = [_to_bgr(view) for view in views]
        colours = main_colours(images[0], views[0].inner, views[0].mask)
        return Appearance(list(map(_encoded, views, images, strict=True)), colours)

    def _look(self, moment: Moment, found: MovingObject, earlier: Box | None) -> None:
        size, views = moment.picture.size, self._views.setdefault(found.id, [])
        score, least = _score(found, earlier, size), views[-1].score if len(views) == KEPT else 0
        if score * _ALIKE < least:
            return
        x1, y1, x2, y2 = box = found.box
        for other in moment.objects:
            a1, b1, a2, b2 = other.box
            if a1 < x2 and x1 < a2 and b1 < y2 and y1 < b2 and not (other is found or other.doubt):
                score *= _OVERLAPPED
                break
        if x2 <= x1 or y2 <= y1 or score * _ALIKE < least:
            return
        yuv = moment.picture.planes()
        planes = list(yuv[:3]) if yuv else [self._intake.convert(moment.picture.array())]
        stride = 1 + max(x2 - x1, y2 - y1) // 64
        detail = _detail(planes[0][y1:y2:stride, x1:x2])
        rank = sum(not view.loses_to(score, detail) for view in views)
        if rank == KEPT:
            return
        left, top, *_ = around = _around(box, size)
        view = _View(
            *(moment.time, max([score, *(each.score for each in views[rank:])]), detail),
            [_cut(plane, around, size) for plane in planes],
            (x1 - left, y1 - top, x2 - left, y2 - top),
            _cut(moment.analysis_mask, box, size),
            bool(yuv and yuv.full_range),
            moment.picture.pixel_aspect,
        )
        views[rank:] = [view, *views[rank : KEPT - 1]]


def crop_around(picture: Picture, box: Box) -> bytes:
    """A crop as a JPEG file, from a frame that was decoded for it."""
    image = _cut(Intake().convert(picture.array()), _around(box, picture.size), picture.size)
    return encode_image(narrowed(stretched(image, picture.pixel_aspect), SIDE), ".jpg")


def _around(box: Box, size: Size) -> Box:
    """The box with a margin. Even corners keep the chroma planes in step."""
    x1, y1, x2, y2 = box
    margin = round(_MARGIN * max(x2 - x1, y2 - y1)) + 4
    left, top = max(x1 - margin, 0) & ~1, max(y1 - margin, 0) & ~1
    return left, top, min(x2 + margin + 1 & ~1, size[0]), min(y2 + margin + 1 & ~1, size[1])


def _encoded(view: _View, image: Image) -> Crop:
    shown = narrowed(stretched(image, view.pixel_aspect), SIDE)
    across, down = shown.shape[1] / image.shape[1], shown.shape[0] / image.shape[0]
    x1, y1, x2, y2 = view.inner
    box = round(x1 * across), round(y1 * down), round(x2 * across), round(y2 * down)
    return Crop(view.time, encode_image(shown, ".jpg", quality=88), box)


def _score(found: MovingObject, earlier: Box | None, size: Size) -> float:
    """Its area, less if the picture cuts it off or its box has just changed shape, as when it
    goes behind something or joins another."""
    x1, y1, x2, y2 = found.box
    whole = x1 > 0 and y1 > 0 and x2 < size[0] and y2 < size[1]
    steadiness = 0.5
    if earlier:
        across = (x2 - x1 + 1) / (earlier[2] - earlier[0] + 1)
        down = (y2 - y1 + 1) / (earlier[3] - earlier[1] + 1)
        steadiness = min(across, 1 / across) * min(down, 1 / down)
    return found.area * steadiness**2 * (1 if whole else _CUT_OFF)


def _detail(pixels: Image) -> float:
    """The mean squared difference between neighbours in a row, which motion blur lowers."""
    if pixels.shape[1] < 2:
        return 0.0
    return cv2.norm(pixels[:, 1:], pixels[:, :-1], cv2.NORM_L2SQR) / pixels.size


def _cut(plane: Image, box: Box, size: Size) -> Image:
    rows, columns = plane.shape[:2]
    x1, y1 = box[0] * columns // size[0], box[1] * rows // size[1]
    return plane[y1 : -(-box[3] * rows // size[1]), x1 : -(-box[2] * columns // size[0])].copy()


def _to_bgr(view: _View) -> Image:
    first, *chroma = view.planes
    if not chroma:
        return cv2.cvtColor(first, cv2.COLOR_GRAY2BGR) if first.ndim == 2 else first
    if not view.full_range and first.shape == tuple(2 * side for side in chroma[0].shape):
        return cv2.cvtColorTwoPlane(first, cv2.merge(chroma), cv2.COLOR_YUV2BGR_NV12)
    u, v = (cv2.resize(plane, first.shape[1::-1]) for plane in chroma)
    image = cv2.merge([first, v, u])
    if not view.full_range:
        levels = np.column_stack([np.diag([1.164, 1.138, 1.138]), [-18.6, -17.7, -17.7]])
        image = cv2.transform(image, levels)
    return cv2.cvtColor(image, cv2.COLOR_YCrCb2BGR)
