"""Pictures, masks and objects in the form that the page draws."""

from base64 import b64encode
from typing import Any

import cv2

from whatmoved.intake import Intake
from whatmoved.records.moment import Moment
from whatmoved.records.picture import ArrayPicture, Image, Picture
from whatmoved.render.drawing import drawable, narrowed, stretched
from whatmoved.results.files import encode_image

Json = dict[str, Any]

WIDTH = 960


def jpeg(picture: Picture, width: int = WIDTH) -> bytes:
    return encode_image(drawable(picture, Intake(), width=width), ".jpg")


def preview(moment: Moment, *, mask: bool, background: Image | None = None) -> Json:
    """One analysed frame, with its pictures as data URLs."""
    aspect = moment.picture.pixel_aspect
    record = {
        "time": moment.time,
        "size": moment.picture.size,
        "picture": _url("jpeg", jpeg(moment.picture)),
        "objects": [{"id": o.id, "box": o.box, "label": o.label} for o in moment.confirmed],
    }
    if mask:
        # White where something moved and clear elsewhere, so that the page can tint it.
        layer = cv2.merge([narrowed(stretched(moment.analysis_mask, aspect), WIDTH)] * 4)
        record["mask"] = _url("png", encode_image(layer, ".png"))
    if background is not None:
        record["background"] = _url("jpeg", jpeg(ArrayPicture(background, aspect)))
    return record


def _url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
