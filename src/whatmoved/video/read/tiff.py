"""A TIFF file of many pages as a source."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from av import VideoFrame

from whatmoved.errors import InputError
from whatmoved.video.read.container import check_size
from whatmoved.video.read.sequence import ImageSequence, ReadImage
from whatmoved.video.read.start import Start, choose_start
from whatmoved.video.source import DEFAULT_FPS

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

_SUBFILE_TYPE, _BITS, _DESCRIPTION = 254, 258, 270
_THUMBNAIL_OR_MASK = 0b101
_IMAGEJ_UNITS = {"sec": 1.0, "s": 1.0, "ms": 0.001, "msec": 0.001, "min": 60.0}


def is_stack(path: Path) -> bool:
    """Whether a file is a TIFF that holds several pictures."""
    if path.suffix.lower() not in (".tif", ".tiff") or not os.path.isfile(path):  # noqa: PTH113
        return False
    with suppress(InputError), _open(path) as tiff:
        return len(_pages(tiff, most=2)[0]) > 1 or _imagej(tiff).get("images", "1") != "1"
    return False


class TiffStack(ImageSequence):
    """Its pages in order, at the rate given, or else the one that ImageJ noted."""

    def __init__(self, path: Path, *, fps: float | None = None) -> None:
        super().__init__(path)
        with _open(path) as tiff:
            check_size(*tiff.size, path)
            notes, bits = _imagej(tiff), tiff.tag_v2.get(_BITS, (1,))
            if tiff.mode in ("F", "I") or (len(bits) > 1 and bits[0] > 8):
                raise InputError(
                    f"{path}: stacks of floating-point, signed, 32-bit or 16-bit colour pixels "
                    "are not read; save it as 8-bit, or as 16-bit grey"
                )
            self._pages, is_whole = _pages(tiff)
        count = len(self._pages)
        if notes.get("images", "").isdigit() and int(notes["images"]) > count:
            self.warn(f"only {count} of its {notes['images']} images can be read")
        elif not is_whole:
            self.warn(f"damaged or cut off after page {count}; the rest was not scanned")
        rate = fps or _imagej_rate(notes)
        if rate is None:
            self.warn(f"the file has no timestamps; times assume {DEFAULT_FPS:g} frames/s")
        self._begin_steady(count, rate or DEFAULT_FPS)
        self.set_start(choose_start(path, Start(), self.duration))

    def _label(self, index: int) -> str:
        return f"page {index + 1}"

    @contextmanager
    def _reader(self) -> Iterator[ReadImage]:
        with _open(self.path) as tiff:

            def read(index: int) -> VideoFrame:
                try:
                    tiff.seek(self._pages[index])
                    check_size(*tiff.size, self._label(index))
                    return _as_frame(tiff)
                except OSError, ValueError, EOFError, SyntaxError, TypeError:
                    raise InputError(f"{self._label(index)} is damaged") from None

            yield read


@contextmanager
def _open(path: Path) -> Iterator[TiffImageFile]:
    from PIL.TiffImagePlugin import TiffImageFile

    try:
        with warnings.catch_warnings(action="ignore"):
            tiff = TiffImageFile(path)
    except OSError, ValueError, SyntaxError:
        raise InputError(f"{path}: damaged, or a TIFF of an unusual kind") from None
    with tiff:
        yield tiff


def _pages(tiff: TiffImageFile, most: int | None = None) -> tuple[list[int], bool]:
    """The pages that hold pictures, and whether the list ended without damage."""
    pages: list[int] = []
    with warnings.catch_warnings(record=True, action="always") as flaws:
        try:
            while len(pages) != most:
                if not tiff.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                    pages.append(tiff.tell())
                tiff.seek(tiff.tell() + 1)
        except EOFError:
            pass
        except OSError, ValueError, SyntaxError, TypeError:
            return pages, False
    return pages, not any("Corrupt" in str(flaw.message) for flaw in flaws)


def _as_frame(tiff: TiffImageFile) -> VideoFrame:
    if tiff.mode.startswith("I;16"):
        frame = VideoFrame.from_ndarray(np.asarray(tiff).astype(np.uint16), "gray16le")
    elif tiff.mode in ("L", "1"):
        frame = VideoFrame.from_ndarray(np.asarray(tiff.convert("L")), "gray")
    else:
        frame = VideoFrame.from_ndarray(np.asarray(tiff.convert("RGB")), "rgb24")
    frame.key_frame = True
    return frame


def _imagej(tiff: TiffImageFile) -> dict[str, str]:
    text = str(tiff.tag_v2.get(_DESCRIPTION, ""))
    return dict(re.findall(r"(\w+)=(.*)", text)) if text.startswith("ImageJ=") else {}


def _imagej_rate(notes: dict[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        seconds = float(notes["finterval"]) * _IMAGEJ_UNITS[notes.get("tunit", "sec")]
        if 1e-6 < seconds < 1e6:
            return 1 / seconds
    return None
