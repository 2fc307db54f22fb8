"""The thread that keeps a stream connected and fills a reel from each connection."""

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
from whatmoved.video.stream.inputs import LOGIN_REFUSED, Inlet, StandardInput, Webcam, cause_of
from whatmoved.video.stream.packet_buffer import Entry, Reel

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
        reel: The latest connection that brought video.
        cause: Why the latest attempt failed or ended.
        news: Is set whenever `reel` or `cause` changes.
        finished: There will be no more connections.
        failure: What went wrong, if that is why.
    """

    def __init__(
        self, inlet: Inlet, warn: Warn, *, fps: float | None, timeout: float, keep: float
    ) -> None:
        self.inlet = inlet
        self.clock = StreamClock()
        self.fps = fps or DEFAULT_FPS
        self.reel: Reel | None = None
        self.cause: str | None = None
        self.failure: Exception | None = None
        self.finished = False
        self.news = Event()
        self.stopped = Event()
        self._warn, self._given_fps, self._timeout, self._keep = warn, fps, timeout, keep
        self._is_pipe = self._is_finite = isinstance(inlet, StandardInput)
        self._frames = 0
        self._seek_points: list[SeekPoint] = []
        self._log: list[tuple[int, str, str]] = []
        self.thread = Thread(target=self._run, name="whatmoved-receive", daemon=True)

    def stop(self) -> None:
        self.stopped.set()
        self.news.set()
        if self.reel:
            self.reel.end("stopped")

    def _run(self) -> None:
        try:
            # FFmpeg's log, if the program has turned it on, would print the URL.
            with av.logging.Capture() as self._log:
                self._keep_connected()
        except Exception as error:
            self.failure = error
        finally:
            self.finished = True
            if self.reel:
                self.reel.end("stopped")
            self.news.set()

    def _keep_connected(self) -> None:
        pause = FIRST_PAUSE
        while not self.stopped.is_set():
            before, frames = monotonic(), self._frames
            cause = self._attempt()
            if self._is_finite and (cause != ENDED or not self._frames):
                raise InputError(f"{self.inlet.name}: {cause}")
            if self._is_finite:
                return
            self.cause = cause
            if self.reel:
                self.reel.end(cause)
            self.news.set()
            if self._frames > frames and monotonic() - before > STEADY:
                pause = FIRST_PAUSE
            self._log.clear()
            self.stopped.wait(LOGIN_PAUSE if cause == LOGIN_REFUSED else pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def _attempt(self) -> str:
        """Connect, read for as long as that works, and say why it stopped."""
        try:
            with self.inlet.open(self._timeout) as container:
                return self._read(container)
        except (av.FFmpegError, OSError) as error:
            return cause_of(error)
        except InputError as error:
            return str(error).removeprefix(f"{self.inlet.name}: ")

    def _read(self, container: InputContainer) -> str:
        video, audio = main_stream(container, self.inlet.name), audio_stream(container)
        packets = self._prepare(container, video)
        reel, opened = None, monotonic()
        seen = opened
        for packet in packets:
            now, is_video = monotonic(), packet.stream_index == video.index
            self._log.clear()
            del self._seek_points[:-1]  # A pipe is never read again.
            if self.stopped.is_set():
                break
            if not self._is_finite and not is_video and now - seen > self._timeout:
                return "no video arrived in time"
            seen = now if is_video else seen
            if reel is None and is_video and self._can_start(packet, video, container):
                reel = Reel(video, audio, can_wait=self._is_finite, keep=self._keep)
                reel.in_decode_order = in_decode_order(container)
                self.reel = reel
                self.news.set()
            if reel is None:
                if now - opened > KEYFRAME_WAIT:
                    return "no keyframe arrived"
            elif is_video:
                time, packet.stream = self.clock.place_video(packet, now), reel.video
                reel.put(Entry(packet, time, now, self._frames, True))
                self._frames += 1
            elif audio and packet.stream_index == audio.index:
                packet.stream = reel.audio
                if (start := self.clock.place_sound(packet)) is not None:
                    reel.put(Entry(packet, start, now, self._frames, False))
        return self._ending(container, video)

    @staticmethod
    def _can_start(packet: Packet, video: VideoStream, container: InputContainer) -> bool:
        """RTSP's first packet has no time, and where frames are reordered none can be guessed."""
        is_timeless = packet.pts is None and container.format.name == "rtsp"
        return packet.is_keyframe and not (is_timeless and video.codec_context.has_b_frames)

    def _prepare(self, container: InputContainer, video: VideoStream) -> Iterator[Packet]:
        """Decide how time is told on this connection, and return its packets."""
        self.fps = header.frame_rate(container, video, self._given_fps)
        if self._is_pipe:
            self.clock.connect(self.fps, stamped=True, trusted=True)
            reader = PacketReader(container, video, self.fps, self._warn, self._seek_points)
            return reader.read(audio=audio_stream(container))
        # An address can also lead to a file, which must be read once and whole.
        has_end = (container.size or 0) > 0
        if has_end and container.format.name.startswith(("image2", "jpeg_pipe", "png_pipe")):
            raise InputError("this address gives one picture; use that of the camera's stream")
        self._is_finite = has_end and bool(header.duration(container, video))
        unstamped = is_raw(container) or container.format.name == "mpjpeg"
        unstamped |= isinstance(self.inlet, Webcam)
        self.clock.connect(self.fps, stamped=not unstamped, trusted=self._is_finite)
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
