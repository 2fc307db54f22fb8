"""The thread that keeps a stream connected and fills a packet buffer from each connection."""

from collections.abc import Iterator
from threading import Event, Thread
from time import monotonic

import av
import av.logging
from av.container import InputContainer
from av.video.stream import VideoStream

from whatmoved.errors import InputError
from whatmoved.video.audio import audio_stream
from whatmoved.video.read import header
from whatmoved.video.read.container import main_stream
from whatmoved.video.read.packets import PacketReader, SeekPoint, Warn
from whatmoved.video.read.timestamps import Packet, in_decode_order, is_raw
from whatmoved.video.source import DEFAULT_FPS
from whatmoved.video.stream.clocks import StreamClock
from whatmoved.video.stream.inputs import (
    LOGIN_REFUSED,
    STALLED,
    LiveInput,
    StandardInput,
    Webcam,
    cause_of,
)
from whatmoved.video.stream.packet_buffer import BufferedPacket, PacketBuffer

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 8.0
"""Seconds between attempts to connect; each failure doubles it."""

LOGIN_PAUSE = 60.0
"""Cameras lock an account that fails too often."""

STEADY = 1.0
"""Seconds that a connection must last for the pause to start from the shortest again."""

KEYFRAME_WAIT = 60.0
ENDED = "the stream ended"


class Receiver:
    """Reads packets as they come, whatever the analysis does.

    Attributes:
        buffer: The latest connection that brought video.
        cause: Why the latest attempt failed or ended.
        news: Is set whenever `buffer` or `cause` changes.
        finished: There will be no more connections.
        failure: What went wrong, if that is why.
    """

    def __init__(
        self, live_input: LiveInput, warn: Warn, *, fps: float | None, timeout: float, keep: float
    ) -> None:
        self.input = live_input
        self.clock = StreamClock()
        self.fps = fps or DEFAULT_FPS
        self.buffer: PacketBuffer | None = None
        self.cause: str | None = None
        self.failure: Exception | None = None
        self.finished = False
        self.news = Event()
        self.stopped = Event()
        self._warn, self._given_fps, self._timeout, self._keep = warn, fps, timeout, keep
        self._is_pipe = self._is_finite = isinstance(live_input, StandardInput)
        self._frames = 0
        self._seek_points: list[SeekPoint] = []
        self._log: list[tuple[int, str, str]] = []
        self.thread = Thread(target=self._run, name="whatmoved-receive", daemon=True)

    def stop(self) -> None:
        self.stopped.set()
        self.news.set()
        if self.buffer:
            self.buffer.end("stopped")

    def _run(self) -> None:
        try:
            # FFmpeg's log, if the program has turned it on, would print the URL.
            with av.logging.Capture() as self._log:
                self._keep_connected()
        except Exception as error:
            self.failure = error
        finally:
            self.finished = True
            if self.buffer:
                self.buffer.end("stopped")
            self.news.set()

    def _keep_connected(self) -> None:
        pause = FIRST_PAUSE
        while not self.stopped.is_set():
            before, frames = monotonic(), self._frames
            cause = self._attempt()
            if self._is_finite and (cause != ENDED or not self._frames):
                raise InputError(f"{self.input.name}: {cause}")
            if self._is_finite:
                return
            self.cause = cause
            if self.buffer:
                self.buffer.end(cause)
            self.news.set()
            if self._frames > frames and monotonic() - before > STEADY:
                pause = FIRST_PAUSE
            self._log.clear()
            self.stopped.wait(LOGIN_PAUSE if cause == LOGIN_REFUSED else pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def _attempt(self) -> str:
        """Connect, read for as long as that works, and say why it stopped."""
        try:
            with self.input.open(self._timeout) as container:
                return self._read(container)
        except (av.FFmpegError, OSError) as error:
            return cause_of(error)
        except InputError as error:
            return str(error).removeprefix(f"{self.input.name}: ")

    def _read(self, container: InputContainer) -> str:
        video, audio = main_stream(container, self.input.name), audio_stream(container)
        packets = self._prepare(container, video)
        buffer, opened = None, monotonic()
        seen = opened
        for packet in packets:
            now, is_video = monotonic(), packet.stream_index == video.index
            self._log.clear()
            del self._seek_points[:-1]  # A pipe cannot seek.
            if self.stopped.is_set():
                break
            # A read that times out flushes the parser, so even a video packet can mean a stall.
            if not self._is_finite and now - seen >= self._timeout:
                return STALLED
            seen = now if is_video else seen
            if buffer is None and is_video and self._can_start(packet, video, container):
                buffer = PacketBuffer(video, audio, can_wait=self._is_finite, keep=self._keep)
                buffer.in_decode_order = in_decode_order(container)
                self.buffer = buffer
                self.news.set()
            if buffer is None:
                if now - opened > KEYFRAME_WAIT:
                    return "no keyframe arrived"
            elif is_video:
                time, packet.stream = self.clock.place_video(packet, now), buffer.video
                buffer.put(BufferedPacket(packet, time, now, self._frames, True))
                self._frames += 1
            elif audio and packet.stream_index == audio.index:
                packet.stream = buffer.audio
                if (start := self.clock.place_audio(packet)) is not None:
                    buffer.put(BufferedPacket(packet, start, now, self._frames, False))
        return self._ending(container, video)

    @staticmethod
    def _can_start(packet: Packet, video: VideoStream, container: InputContainer) -> bool:
        """At a keyframe, except RTSP's first: it has no pts, and with B-frames none can be set."""
        lacks_pts = packet.pts is None and container.format.name == "rtsp"
        return packet.is_keyframe and not (lacks_pts and video.codec_context.has_b_frames)

    def _prepare(self, container: InputContainer, video: VideoStream) -> Iterator[Packet]:
        """Set the clock to this connection's kind of timestamps, and return its packets."""
        self.fps = header.frame_rate(container, video, self._given_fps)
        if self._is_pipe:
            self.clock.connect(self.fps, has_pts=True, trusted=True)
            reader = PacketReader(container, video, self.fps, self._warn, self._seek_points)
            return reader.read(audio=audio_stream(container))
        # An address can also lead to a file, which must be read once and whole.
        has_end = (container.size or 0) > 0
        if has_end and container.format.name.startswith(("image2", "jpeg_pipe", "png_pipe")):
            raise InputError("this address gives one picture; use that of the camera's stream")
        self._is_finite = has_end and bool(header.duration(container, video))
        lacks_pts = is_raw(container) or container.format.name == "mpjpeg"
        lacks_pts |= isinstance(self.input, Webcam)
        self.clock.connect(self.fps, has_pts=not lacks_pts, trusted=self._is_finite)
        return self._demux(container)

    def _demux(self, container: InputContainer) -> Iterator[Packet]:
        last = monotonic()
        while True:
            try:
                for packet in container.demux():
                    if packet.size:
                        last = monotonic()
                        yield packet
                return
            except BlockingIOError:  # How some webcam drivers say that no frame is ready.
                if self.stopped.wait(0.005) or monotonic() - last > self._timeout:
                    raise

    def _ending(self, container: InputContainer, video: VideoStream) -> str:
        promised = header.promised_length(container, video) if self._is_finite else None
        if promised and promised - self.clock.time > 1 + 3 / self.fps and not self.stopped.is_set():
            return f"cut off: the frames end at {self.clock.time:.1f} s of {promised:.1f} s"
        return ENDED
