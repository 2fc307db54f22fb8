"""A folder of images as a source."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import av
from av import VideoFrame

from whatmoved.errors import InputError
from whatmoved.records.clock import seconds_between
from whatmoved.records.picture import MAX_PIXELS
from whatmoved.video.read.name_times import is_believable
from whatmoved.video.read.names import image_sequence
from whatmoved.video.read.photographs import image_clocks, is_photograph, rising_times
from whatmoved.video.read.sequence import ImageSequence, ReadImage
from whatmoved.video.read.start import Start, choose_start
from whatmoved.video.source import DEFAULT_FPS

# A file's first bytes name its format more reliably than its ending.
SIGNATURES = {
    b"\xff\xd8": "mjpeg",
    b"\x89PNG": "png",
    b"BM": "bmp",
    b"II*": "tiff",
    b"MM\0*": "tiff",
    b"RIFF": "webp",
    b"\0\0\0\x0cjP": "jpeg2000",
    **{b"P%d" % kind: "ppm" for kind in range(1, 7)},
}


def read_image(path: Path) -> VideoFrame:
    """Decode one image, or raise an `InputError`."""
    try:
        with path.open("rb") as file:
            head = file.read(8)
            codec = next((name for start, name in SIGNATURES.items() if head.startswith(start)), "")
            if not codec:
                raise InputError(f"{path.name} is not an image")
            content = head + file.read()
        context = av.CodecContext.create(codec, "r")
        context.thread_count = 1
        context.options = {"max_pixels": str(MAX_PIXELS)}
        if codec != "tiff":  # Its decoder would take any unknown tag for damage.
            context.options["err_detect"] = "explode"
        frame = [*context.decode(av.Packet(content)), *context.decode(None)][0]
    except av.FFmpegError, IndexError:
        raise InputError(
            f"{path.name} is damaged, of an unusual kind, "
            f"or past the limit of {MAX_PIXELS:,} pixels"
        ) from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}") from None
    assert isinstance(frame, VideoFrame)
    return frame


class ImageFolder(ImageSequence):
    """The images of one folder: at the times they were taken, or in natural order at a rate.

    Attributes:
        files: The image of each frame.
    """

    def __init__(self, path: Path, *, fps: float | None = None, files: Sequence[Path] = ()) -> None:
        super().__init__(path)
        self.files, strays = (list(files), []) if files else image_sequence(path)
        if not self.files:
            raise InputError(
                f"{path}: the folder holds no images; "
                "for a folder of videos, use whatmoved.batch.scan_batch"
            )
        if strays:
            self.warn(f"{len(strays)} image(s) outside the sequence skipped: {strays[0].name}")
        clocks, source = ([], None) if fps else image_clocks(self.files)
        if clocks:
            self._begin_timed(clocks, source)
            return
        if fps is None and is_photograph(self.files[0]):
            fps = 1.0
            self.warn("the photographs have no times, and are taken to be 1 s apart; see --fps")
        self._begin_steady(len(self.files), fps or DEFAULT_FPS)

    def _begin_timed(self, known: list[datetime | None], source: str | None) -> None:
        if untimed := [file for file, at in zip(self.files, known, strict=True) if at is None]:
            self.warn(
                f"{len(untimed)} image(s) have no time, and follow the one before them by name: "
                f"{untimed[0].name}"
            )
        first = next(filter(None, known))
        clocks: list[datetime] = []
        for at in known:
            clocks.append(at or (clocks[-1] if clocks else first))
        order = sorted(range(len(clocks)), key=lambda index: seconds_between(first, clocks[index]))
        self.files, clocks = [self.files[i] for i in order], [clocks[i] for i in order]
        times = rising_times(clocks)
        self._begin(times, 1 / median_low([b - a for a, b in pairwise(times)] or [1.0]))
        if is_believable(clocks[0]):
            self.set_start(choose_start(self.files[0], Start(clocks[0], source), 0.0))

    def _reader(self) -> AbstractContextManager[ReadImage]:
        return nullcontext(lambda index: read_image(self.files[index]))

    def _label(self, index: int) -> str:
        return self.files[index].name
