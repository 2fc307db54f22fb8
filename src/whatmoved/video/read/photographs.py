"""When each of a folder's images was taken."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from whatmoved.records.clock import seconds_between
from whatmoved.video.read.name_times import name_times

DCF_NAME = re.compile(r"(?!\d{4})[A-Z0-9_]{4}\d{4}")
"""How cameras name photographs, by the Design rule for Camera File system: `IMG_0001`."""

_MAKE, _MODEL, _MODIFIED, _EXIF_IFD = 0x10F, 0x110, 0x132, 0x8769
_TAKEN = ((0x9003, 0x9291, 0x9011), (0x9004, 0x9292, 0x9012))
"""The tags of the date and time, its fraction and its offset: as taken, and as digitised."""

_EXIF_TIME = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d:\d\d:\d\d)")
_PROBED = 3
"""Images at each end of a folder that are asked for times, before all are."""


class Exif(NamedTuple):
    taken: datetime | None = None
    names_camera: bool = False


def read_exif(path: Path) -> Exif:
    from PIL import Image

    # Pillow warns of flawed tags, and raises errors of many kinds for a damaged file.
    with suppress(Exception), warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        # Image's own method, since PNG's decodes the pixels to look for tags after them.
        main = Image.Image.getexif(image)
        tags, names_camera = main.get_ifd(_EXIF_IFD), _MAKE in main or _MODEL in main
        found = [_exif_time(*(tags.get(tag) for tag in group)) for group in _TAKEN]
        if names_camera:  # Otherwise this is when a program saved the image.
            found.append(_exif_time(main.get(_MODIFIED)))
        return Exif(next(filter(None, found), None), names_camera)
    return Exif()


def is_photograph(path: Path) -> bool:
    """Whether a camera took this as a still, as opposed to a video's frame saved as an image."""
    is_jpeg = path.suffix.lower() == ".jpg"
    return bool(is_jpeg and DCF_NAME.fullmatch(path.stem)) or read_exif(path).names_camera


def image_clocks(files: Sequence[Path]) -> tuple[list[datetime | None], str | None]:
    """Each image's time and what gave it; nothing unless most have times, and these differ."""
    ends = [*files[:_PROBED], *files[-_PROBED:]]
    for source, read in ("EXIF", lambda file: read_exif(file).taken), ("file name", _named):
        if len({*map(read, ends)} - {None}) >= min(len(files), 2):
            clocks = [read(file) for file in files]
            if 2 * clocks.count(None) < len(clocks):
                return clocks, source
    return [], None


def rising_times(clocks: Sequence[datetime]) -> list[float]:
    """Seconds from the first of sorted times. Images that share a second are spread over it."""
    offsets = (seconds_between(clocks[0], clock) for clock in clocks)
    groups = [(offset, len(list(same))) for offset, same in groupby(offsets)]
    ends = [offset for offset, _ in groups[1:]] + [groups[-1][0] + 1]
    return [
        offset + min(end - offset, 1.0) * number / count
        for (offset, count), end in zip(groups, ends, strict=True)
        for number in range(count)
    ]


def _named(path: Path) -> datetime | None:
    times = {each.at for each in name_times(path) if each.has_time}
    return times.pop() if len(times) == 1 else None


def _exif_time(text: object, fraction: object = None, offset: object = None) -> datetime | None:
    if not (match := _EXIF_TIME.match(str(text))):
        return None
    digits = re.match(r"\d+", str(fraction))
    zone = re.match(r"[-+]\d\d:\d\d", str(offset))
    try:
        return datetime.fromisoformat(
            "{}-{}-{} {}".format(*match.groups())
            + (f".{digits[0]}" if digits else "")
            + (zone[0] if zone else "")
        )
    except ValueError:
        return None
