"""The picture of the empty scene that a user gives, as a file or as an array."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from whatmoved.errors import SettingsError
from whatmoved.intake import check_frame
from whatmoved.records.picture import Image, Size
from whatmoved.settings import Settings
from whatmoved.settings.file import gather_settings


def split_background(
    config: Settings | str | PathLike[str] | None, options: Mapping[str, Any]
) -> tuple[Settings, Image | None]:
    """The settings, and `background` if it is an array, which they cannot hold."""
    if isinstance(given := options.get("background"), np.ndarray):
        return gather_settings(config, **{**options, "background": None}), given
    return gather_settings(config, **options), None


def read_empty_scene(given: Path | Image | None, size: Size) -> Image | None:
    """The picture that `background` is or names, which must be of this size."""
    if given is None:
        return None
    image = _read_image(given) if isinstance(given, Path) else check_frame(given)
    if (found := image.shape[1::-1]) != size:
        raise SettingsError("the background is {}×{}, and the video {}×{}".format(*found, *size))
    return image


def _read_image(path: Path) -> Image:
    try:
        content = np.frombuffer(path.expanduser().read_bytes(), np.uint8)
    except OSError as error:
        raise SettingsError(f"cannot read the background {path}: {error.strerror}") from None
    image = (
        cv2.imdecode(content, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if len(content) else None
    )
    if image is None:
        raise SettingsError(f"the background {path} is not an image")
    return image
