"""Pictures from before and after something was left or removed."""

from collections.abc import Iterable
from pathlib import Path

from whatmoved.records.activity import Change
from whatmoved.records.picture import Size
from whatmoved.render.drawing import Pen, colour_of, stretched
from whatmoved.results.files import decode_image, write_image


def write_change_pictures(
    change: Change,
    pictures: Iterable[bytes | None],
    paths: Iterable[Path],
    size: Size,
    pixel_aspect: float,
) -> None:
    """Write a change's stored pictures with its place marked."""
    for content, path in zip(pictures, paths, strict=True):
        if content is not None:
            pen = Pen(stretched(decode_image(content), pixel_aspect), size)
            pen.box(change.box, colour_of(change.track))
            write_image(path, pen.image)
