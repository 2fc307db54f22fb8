"""Encoding H.264 that plays in a browser."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Final

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace

from whatmoved.records.picture import Image, Size, display_size
from whatmoved.video.audio import Audio, AudioTrack
from whatmoved.video.pictures import BT601, BT709, reformat
from whatmoved.video.threads import queue_depth
from whatmoved.video.write.i420 import I420
from whatmoved.video.write.output import VideoOutput

TIME_BASE = Fraction(1, 90_000)
LONGEST_FRAME = 6 * 3600
"""Seconds. MP4 cannot show a frame for much longer, so longer pauses are shortened to this."""

ENCODER: Final = "libx264"
OPTIONS = {"preset": "superfast", "bf": "0"}


class VideoWriter(VideoOutput):
    """Writes an MP4 on a thread of its own. Leaving a `with` block by an error discards the file.

    Args:
        size: Width and height. An odd side gains one repeated row or column, as browsers need.
        fps: The rate of frames that come without a time.
        quality: x264's CRF, 0 to 51. Raising it makes the file smaller and blurrier.
        pixel_aspect: The file's pixels are square, so images of `size` are stretched by this.
        audio: Add a track for `write_audio`.
        matrix: The tag of the planes' colour matrix. Untagged, browsers would guess one.
    """

    def __init__(
        self,
        path: Path | str,
        size: Size,
        *,
        fps: float = 25.0,
        quality: int = 23,
        pixel_aspect: float = 1.0,
        audio: bool = False,
        matrix: int | None = None,
    ) -> None:
        super().__init__(Path(path))
        self.size, self.fps = size, max(fps, 1 / LONGEST_FRAME)
        self._shown_size = display_size(size, pixel_aspect)
        self._colours = Colorspace.ITU709 if matrix == BT709 else Colorspace.ITU601
        self._pts = -1
        self._origin: float | None = None
        self._queued: deque[Future[None]] = deque()
        self._thread = ThreadPoolExecutor(1, "whatmoved-encode")
        self._stack.callback(self._thread.shutdown, cancel_futures=True)
        with self._discarding_on_error():
            self._stream = self._container.add_stream(
                ENCODER,
                rate=Fraction(self.fps).limit_denominator(100_000),
                options=OPTIONS | {"crf": str(quality)},
                time_base=TIME_BASE,
            )
            context = self._stream.codec_context
            context.width, context.height = (side + side % 2 for side in self._shown_size)
            context.pix_fmt, context.gop_size = "yuv420p", max(round(2 * fps), 1)
            context.colorspace, context.color_range = matrix or BT601, ColorRange.MPEG
            context.thread_type = "FRAME"
            self._track = AudioTrack(self._container) if audio else None
            self._container.start_encoding()

    def write(self, image: Image | I420, time: float | None = None) -> None:
        """Queue planes, or a uint8 BGR or grey image. The caller must not change it afterwards.

        Args:
            time: Seconds on any clock; the file starts at the first frame's time.
        """
        pixels = image.planes[0] if isinstance(image, I420) else image
        fits = pixels.shape[1::-1] in (tuple(self.size), self._shown_size)
        if not fits or pixels.dtype != np.uint8:
            raise ValueError(f"expected uint8 of size {self.size}: {pixels.dtype} {pixels.shape}")
        if time is None:
            pts = 0 if self._pts < 0 else self._pts + self._length
        else:
            self._origin = time if self._origin is None else self._origin
            self._origin = max(self._origin, time - self._pts * float(TIME_BASE) - LONGEST_FRAME)
            pts = round((time - self._origin) * TIME_BASE.denominator)
        self._pts = max(pts, self._pts + 1)
        self._queue(self._thread.submit(self._encode, image, self._pts))

    def write_audio(self, audio: Audio) -> None:
        """Queue audio, timed from the start of the file."""
        if self._track is not None:
            self._queue(self._thread.submit(self._track.write, audio))

    def _queue(self, job: Future[None]) -> None:
        self._queued.append(job)
        if len(self._queued) > queue_depth(self.size) // 2:
            with self._discarding_on_error():
                self._queued.popleft().result()

    def _finish(self) -> None:
        while self._queued:
            self._queued.popleft().result()
        self._mux(None)
        if self._track is not None:
            self._track.finish()

    @property
    def _length(self) -> int:
        return round(TIME_BASE.denominator / self.fps)

    def _encode(self, image: Image | I420, pts: int) -> None:
        if isinstance(image, I420):
            frame = VideoFrame.from_numpy_buffer(image.array, "yuv420p")
        else:
            frame = self._converted(image)
        frame.pts, frame.time_base = pts, TIME_BASE
        self._mux(frame)

    def _converted(self, image: Image) -> VideoFrame:
        width, height = self._shown_size
        if image.shape[:2] != (height, width):
            image = cv2.resize(image, (width, height))
        if width % 2 or height % 2:
            padding = [(0, height % 2), (0, width % 2), (0, 0)]
            image = np.pad(image, padding[: image.ndim], "edge")
        form = "gray" if image.ndim == 2 else "bgr24" if image.shape[2] == 3 else "bgra"
        return reformat(
            VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), form),
            "encode",
            format="yuv420p",
            dst_colorspace=self._colours,
            src_color_range=ColorRange.JPEG,
            dst_color_range=ColorRange.MPEG,
        )

    def _mux(self, frame: VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._length
            self._container.mux(packet)
