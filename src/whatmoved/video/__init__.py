"""All use of PyAV: files, image folders, live streams, encoding and clips."""

import os
from pathlib import Path

from whatmoved.address import refuse_url
from whatmoved.errors import InputError
from whatmoved.video.read.file import VideoFile
from whatmoved.video.read.images import ImageFolder
from whatmoved.video.read.tiff import TiffStack, is_stack
from whatmoved.video.source import Recording, Source
from whatmoved.video.write.writer import VideoWriter

__all__ = ["Recording", "Source", "VideoWriter", "open_source"]


def open_source(path: str | os.PathLike[str], *, fps: float | None = None) -> Recording:
    """Open a video, a TIFF stack or a folder of images, or raise an `InputError`.

    Args:
        fps: The frame rate of an input that has no timestamps: images or a raw stream.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"the input must be one path, not a {type(path).__name__}: for many files use"
            " whatmoved.batch.scan_batch, and for arrays use Detector"
        )
    refuse_url(path)
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        return ImageFolder(Path(path), fps=fps)
    kind = TiffStack if is_stack(Path(path)) else VideoFile
    return kind(Path(path), fps=fps)
