"""A live stream as a source."""

import logging
from collections.abc import Callable, Generator, Iterator
from datetime import datetime
from itertools import chain
from math import inf
from time import monotonic
from typing import Literal, NamedTuple, Self

from whatmoved.address import Address
from whatmoved.errors import InputError
from whatmoved.records.picture import Frame, Picture, Size
from whatmoved.settings import Settings
from whatmoved.tls import UNTRUSTED
from whatmoved.video.source import MAX_WARNINGS
from whatmoved.video.stream.decoding import StreamDecoder
from whatmoved.video.stream.inputs import LOGIN_REFUSED, Network, input_for
from whatmoved.video.stream.packet_buffer import PacketBuffer
from whatmoved.video.stream.receiver import Receiver

log = logging.getLogger("whatmoved")

FIRST_WAIT = 10.0
REPORT_INTERVAL = 60.0


class Notice(NamedTuple):
    """News of the stream itself.

    A `detail` is the cause of a loss or, for "failed", a new cause that keeps the stream away.
    """

    kind: Literal["lost", "failed", "back", "dropped"]
    detail: str = ""


class LiveStream:
    """A `Source` that reconnects by itself and drops frames that its reader is too slow for.

    Args:
        source: A URL, a webcam's number or device, or "-" for standard input.
        settings: Gives `fps`, `timeout`, `wait` and `trust`.
        name: What to call it, in place of its address.
        keep: Seconds of packets to keep behind the analysis, for clips.

    Attributes:
        on_notice: Called with each `Notice`, between frames, on the thread that reads them.
        on_lost: Called likewise, just before the notice of a loss.
        connected: Pictures are coming.
        buffer: The packets of the connection that the latest frame came from.
    """

    size: Size
    buffer: PacketBuffer
    duration: float | None = None
    frame_count: int | None = None

    def __init__(
        self, source: str | int | Address, settings: Settings, *, name: str = "", keep: float = 0.0
    ) -> None:
        fps, timeout, wait = settings.fps, settings.timeout, settings.wait
        live_input = input_for(source, settings.trust)
        self.name = name or live_input.name
        self.fps = fps or 0.0
        self.started_at: datetime | None = None
        self.warnings: list[str] = []
        self.on_notice: Callable[[Notice], object] = lambda notice: None
        self.on_lost: Callable[[], object] = lambda: None
        self.connected = False
        self._receiver = Receiver(live_input, self.warn, fps=fps, timeout=timeout, keep=keep)
        self._wait = wait if wait is not None else FIRST_WAIT * isinstance(live_input, Network)
        self._frames: Iterator[Frame] = iter(())
        self._causes: set[str] = set()  # Those told since the stream was lost.
        self._decoder = StreamDecoder(self.name, self.warn, self._receiver.stopped)
        self._report_at, self._reported = 0.0, 0

    @property
    def dropped(self) -> int:
        """Frames that arrived and were passed over to catch up."""
        return self._decoder.dropped

    @property
    def is_paced(self) -> bool:
        """Whether frames come in real time, so that nothing may hold up their reader."""
        return not self.buffer.is_recording

    def open(self) -> Self:
        """Connect and wait for the first picture, or raise an `InputError` that says why not."""
        self._receiver.thread.start()
        try:
            frames = self._all_frames()
            if (first := next(frames, None)) is None:
                raise InputError(f"{self.name}: no frame can be decoded")
        except BaseException:
            self.close()
            raise
        self.size, self.fps = first.picture.size, self._receiver.fps
        self._frames = chain([first], frames)
        return self

    def frames(self, start: float = 0.0, end: float | None = None) -> Generator[Frame]:
        """The frames from now on, until `end` seconds after the first, or `close`."""
        for frame in self._frames:
            if end is not None and frame.time >= end:
                break
            if frame.time >= start:
                yield frame

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        """No pictures, since a stream cannot be read ahead."""
        return []

    def warn(self, message: str) -> None:
        """Log a warning, and keep the latest `MAX_WARNINGS`."""
        log.warning("%s: %s", self.name, message)
        self.warnings[:] = [*self.warnings[1 - MAX_WARNINGS :], message]

    def stop(self) -> None:
        """End `frames` at once. Any thread may call this."""
        self._receiver.stop()

    def close(self) -> None:
        self.stop()
        self.connected = False
        if self._receiver.thread.is_alive():
            self._receiver.thread.join(1)  # A stalled read ends by itself at its timeout.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"LiveStream({self.name!r})"

    def _all_frames(self) -> Iterator[Frame]:
        receiver, buffer = self._receiver, None
        give_up = monotonic() + self._wait
        while not receiver.stopped.is_set():
            receiver.news.clear()
            finished, cause, latest = receiver.finished, receiver.cause, receiver.buffer
            if latest is not None and latest is not buffer:
                self.buffer = buffer = latest
                for frame in self._decoder.frames(buffer):
                    self._note_frame()
                    yield frame
                self.connected = False
                if not (receiver.finished or receiver.stopped.is_set()) and self.started_at:
                    self._lose(buffer.cause or "")
            elif finished:
                if receiver.failure:
                    raise receiver.failure
                return
            else:
                if cause and not self.started_at:
                    is_lasting = cause.startswith((LOGIN_REFUSED, UNTRUSTED))
                    if monotonic() >= give_up or (is_lasting and give_up < inf):
                        raise InputError(f"{self.name}: {cause}")
                if cause:
                    self._lose(cause)
                receiver.news.wait(0.25)  # Short, so that Ctrl-C gets through on Windows.

    def _note_frame(self) -> None:
        self.started_at, self.connected = self._receiver.clock.started_at, True
        if self._causes:
            self._causes.clear()
            self.warn("back")
            self.on_notice(Notice("back"))
        if self.dropped > self._reported and monotonic() >= self._report_at:
            self._reported, self._report_at = self.dropped, monotonic() + REPORT_INTERVAL
            self.warn(f"analysis is too slow for the stream; {self.dropped} frames dropped so far")
            self.on_notice(Notice("dropped"))

    def _lose(self, cause: str) -> None:
        if not self._causes:
            self.warn(f"lost: {cause}; trying again")
            self.on_lost()
            self.on_notice(Notice("lost", cause))
        elif cause not in self._causes:
            self.warn(f"cannot reconnect: {cause}")
            self.on_notice(Notice("failed", cause))
        self._causes.add(cause)
