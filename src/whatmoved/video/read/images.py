"""A folder of images as a source."""

from collections.abc import Generator, Sequence
from math import ceil
from pathlib import Path

import av
from av import VideoFrame

from whatmoved.errors import InputError
from whatmoved.records.picture import MAX_PIXELS, Frame, Picture
from whatmoved.video.pictures import Orientation, PictureMaker
from whatmoved.video.read.gaps import clock
from whatmoved.video.read.names import image_sequence
from whatmoved.video.read.sampling import spread
from whatmoved.video.source import DEFAULT_FPS, LOOK_AHEAD, Recording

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
    except (av.FFmpegError, IndexError):
        raise InputError(
            f"{path.name} is damaged, of an unusual kind, "
            f"or past the limit of {MAX_PIXELS:,} pixels"
        ) from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}") from None
    assert isinstance(frame, VideoFrame)
    return frame


class ImageFolder(Recording):
    """The images of one folder in natural order, at a steady rate.

    Attributes:
        files: The image of each frame.
    """

    def __init__(self, path: Path, *, fps: float | None = None, files: Sequence[Path] = ()) -> None:
        super().__init__(path)
        self.files, strays = (list(files), []) if files else image_sequence(path)
        if strays:
            self.warn(f"{len(strays)} image(s) outside the sequence skipped: {strays[0].name}")
        self.fps = fps or DEFAULT_FPS
        self.frame_count = len(self.files)
        self.duration = len(self.files) / self.fps
        self.pictures = PictureMaker(self._first_image())
        self.size = self.pictures.size

    def _first_image(self) -> VideoFrame:
        causes = []
        for file in self.files:
            try:
                return read_image(file)
            except InputError as error:
                causes.append(str(error))
        none = "the folder holds no images; for a folder of videos, use whatmoved.batch.scan_batch"
        raise InputError(f"{self.name}: {causes[0] if causes else none}")

    def _span(self, start: float, end: float | None) -> range:
        count = len(self.files)
        last = count if end is None else ceil(min(end * self.fps - 1e-6, count))
        return range(ceil(min(max(start * self.fps - 1e-6, 0), count)), last)

    def decode(self, start: float = 0.0, end: float | None = None) -> Generator[Frame, None, None]:
        size, jumped = self.size, False
        for index in self._span(start, end):
            file, time = self.files[index], index / self.fps
            try:
                image = read_image(file)
            except InputError as error:
                self.warn(f"{error}; no frame at {clock(time)}")
                jumped = True
                continue
            orientation = Orientation.of(image)
            previous, size = size, orientation.size(image.width, image.height)
            if size != previous:
                self.warn(self.change_of_size(size, file.name))
            yield Frame(self.pictures(image, orientation), time, index, jumped or size != previous)
            jumped = False

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        span = self._span(start, end)[: max(round(LOOK_AHEAD * self.fps), count)]
        times = [index / self.fps for index in spread(span, count)]
        return [each.picture for time in times for each in self.decode(time, time + 0.5 / self.fps)]
