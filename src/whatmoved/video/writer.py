"""Encoding H.264 that plays in a browser."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av import VideoFrame
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from whatmoved.atomic import atomic_path
from whatmoved.errors import OutputError
from whatmoved.records.picture import Image, Size
from whatmoved.video.pictures import reformat
from whatmoved.video.threads import queue_depth

TIME_BASE = Fraction(1, 90_000)
SMPTE_170M = 6
"""FFmpeg's tag for the BT.601 matrix. Untagged, browsers guess another for large pictures."""


@contextmanager
def open_output(path: Path) -> Iterator[OutputContainer]:
    """An MP4 or `.mkv` container that takes its name only once it is whole."""
    form, options = (
        ("matroska", {}) if path.suffix == ".mkv" else ("mp4", {"movflags": "faststart"})
    )
    with atomic_path(path) as partial:
        try:
            with av.open(f"file:{partial}", "w", form, container_options=options) as container:
                yield container
        except av.FFmpegError as error:
            raise OutputError(f"cannot write {path}: {error.strerror}") from error


class VideoWriter:
    """Writes an MP4 on a thread of its own. Leaving a `with` block by an error discards the file.

    Args:
        size: Width and height. An odd side gains one repeated row or column, as browsers need.
        fps: The rate of frames that come without a time.
        quality: x264's CRF, 0 to 51. Raising it makes the file smaller and blurrier.
    """

    def __init__(
        self, path: Path | str, size: Size, *, fps: float = 25.0, quality: int = 23
    ) -> None:
        self.path, self.size, self.fps = Path(path), size, fps
        self._stamp = -1
        self._origin: float | None = None
        self._queued: deque[Future[None]] = deque()
        with ExitStack() as stack:
            self._container = stack.enter_context(open_output(self.path))
            self._stream = self._container.add_stream(
                "libx264",
                rate=Fraction(fps).limit_denominator(100_000),
                options={"crf": str(quality), "preset": "superfast", "bf": "0"},
                time_base=TIME_BASE,
            )
            context = self._stream.codec_context
            context.width, context.height = (side + side % 2 for side in size)
            context.pix_fmt, context.gop_size = "yuv420p", max(round(2 * fps), 1)
            context.colorspace, context.color_range = SMPTE_170M, ColorRange.MPEG
            context.thread_type = "FRAME"
            self._container.start_encoding()
            self._thread = ThreadPoolExecutor(1, "whatmoved-encode")
            stack.callback(self._thread.shutdown, cancel_futures=True)
            self._stack: ExitStack | None = stack.pop_all()

    def write(self, image: Image, time: float | None = None) -> None:
        """Queue a uint8 BGR or grey image, which the caller must not change afterwards.

        Args:
            time: Seconds on any clock; the file starts at the first frame's time.
        """
        if image.shape[1::-1] != tuple(self.size) or image.dtype != np.uint8:
            raise ValueError(f"expected uint8 of size {self.size}: {image.dtype} {image.shape}")
        if time is None:
            stamp = 0 if self._stamp < 0 else self._stamp + self._length
        else:
            self._origin = time if self._origin is None else self._origin
            stamp = round((time - self._origin) * TIME_BASE.denominator)
        self._stamp = max(stamp, self._stamp + 1)
        self._queued.append(self._thread.submit(self._encode, image, self._stamp))
        if len(self._queued) > queue_depth(self.size) // 2:
            try:
                self._queued.popleft().result()
            except Exception as error:
                self.__exit__(type(error), error, error.__traceback__)
                raise

    def close(self) -> None:
        """Finish the file and give it its name."""
        stack, self._stack = self._stack, None
        if stack is not None:
            with stack:
                while self._queued:
                    self._queued.popleft().result()
                self._mux(None)

    def abort(self) -> None:
        """Stop and leave no file."""
        self.__exit__(GeneratorExit, GeneratorExit(), None)

    @property
    def _length(self) -> int:
        return round(TIME_BASE.denominator / self.fps)

    def _encode(self, image: Image, stamp: int) -> None:
        height, width = image.shape[:2]
        if width % 2 or height % 2:
            padding = [(0, height % 2), (0, width % 2), (0, 0)]
            image = np.pad(image, padding[: image.ndim], "edge")
        form = "gray" if image.ndim == 2 else "bgr24" if image.shape[2] == 3 else "bgra"
        frame = reformat(
            VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), form),
            "encode",
            format="yuv420p",
            dst_colorspace=Colorspace.ITU601,
            src_color_range=ColorRange.JPEG,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts, frame.time_base = stamp, TIME_BASE
        self._mux(frame)

    def _mux(self, frame: VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._length
            self._container.mux(packet)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        elif self._stack is not None:
            stack, self._stack = self._stack, None
            stack.__exit__(kind, error, traceback)
