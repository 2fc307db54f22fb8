"""Encoding H.264 that plays in a browser."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace

from whatmoved.records.picture import Image, Size, display_size
from whatmoved.video.audio import Audio, AudioTrack
from whatmoved.video.pictures import reformat
from whatmoved.video.threads import queue_depth
from whatmoved.video.write.output import VideoOutput

TIME_BASE = Fraction(1, 90_000)
LONGEST_FRAME = 6 * 3600
"""Seconds. MP4 cannot show a frame for much longer, so longer pauses are shortened to this."""

SMPTE_170M = 6
"""FFmpeg's tag for the BT.601 matrix. Untagged, browsers guess another for large pictures."""


class VideoWriter(VideoOutput):
    """Writes an MP4 on a thread of its own. Leaving a `with` block by an error discards the file.

    Args:
        size: Width and height. An odd side gains one repeated row or column, as browsers need.
        fps: The rate of frames that come without a time.
        quality: x264's CRF, 0 to 51. Raising it makes the file smaller and blurrier.
        pixel_aspect: The file's pixels are square, so images of `size` are stretched by this.
        audio: Add a track for `write_audio`.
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
    ) -> None:
        super().__init__(Path(path))
        self.size, self.fps = size, max(fps, 1 / LONGEST_FRAME)
        self._shown_size = display_size(size, pixel_aspect)
        self._pts = -1
        self._origin: float | None = None
        self._queued: deque[Future[None]] = deque()
        self._thread = ThreadPoolExecutor(1, "whatmoved-encode")
        self._stack.callback(self._thread.shutdown, cancel_futures=True)
        with self._discarding_on_error():
            self._stream = self._container.add_stream(
                "libx264",
                rate=Fraction(self.fps).limit_denominator(100_000),
                options={"crf": str(quality), "preset": "superfast", "bf": "0"},
                time_base=TIME_BASE,
            )
            context = self._stream.codec_context
            context.width, context.height = (side + side % 2 for side in self._shown_size)
            context.pix_fmt, context.gop_size = "yuv420p", max(round(2 * fps), 1)
            context.colorspace, context.color_range = SMPTE_170M, ColorRange.MPEG
            context.thread_type = "FRAME"
            self._track = AudioTrack(self._container) if audio else None
            self._container.start_encoding()

    def write(self, image: Image, time: float | None = None) -> None:
        """Queue a uint8 BGR or grey image, which the caller must not change afterwards.

        Args:
            time: Seconds on any clock; the file starts at the first frame's time.
        """
        if (
            image.shape[1::-1] not in (tuple(self.size), self._shown_size)
            or image.dtype != np.uint8
        ):
            raise ValueError(f"expected uint8 of size {self.size}: {image.dtype} {image.shape}")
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

    def _encode(self, image: Image, pts: int) -> None:
        width, height = self._shown_size
        if image.shape[:2] != (height, width):
            image = cv2.resize(image, (width, height))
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
        frame.pts, frame.time_base = pts, TIME_BASE
        self._mux(frame)

    def _mux(self, frame: VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._length
            self._container.mux(packet)
