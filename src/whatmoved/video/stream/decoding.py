"""Decoding a stream's packets, dropping frames when analysis falls behind."""

from collections.abc import Iterator
from math import inf
from threading import Event
from time import monotonic
from typing import SupportsFloat

from av import VideoFrame

from whatmoved.errors import InputError
from whatmoved.records.picture import Frame, Picture
from whatmoved.video.pictures import PictureMaker, layout
from whatmoved.video.read.container import check_size
from whatmoved.video.read.decoder import Decoder
from whatmoved.video.read.gaps import GapFilter, clock
from whatmoved.video.read.packets import Warn
from whatmoved.video.read.timestamps import Packet
from whatmoved.video.stream.clocks import MIN_STEP, TIME_BASE
from whatmoved.video.stream.packet_buffer import MAX_DELAY, BufferedPacket, PacketBuffer

WARM_UP = 3
"""Frames that may take long to analyse. None is late until `MAX_DELAY` after them."""

MAX_UNDECODED = 200
PIXELS_PER_THREAD = 2_100_000
"""Each further decoding thread delays the picture by a frame, so only large frames get them."""


class StreamDecoder:
    """Decodes on its reader's thread, so frames wait as small packets and not as pictures."""

    def __init__(self, name: str, warn: Warn, stopped: Event) -> None:
        self.dropped = 0
        self._name, self._warn, self._stopped = name, warn, stopped
        self._pictures: PictureMaker | None = None
        self._time, self._index = -inf, -1
        self._taken = self._given = 0
        self._strict_from = self._asked_at = inf

    def frames(self, buffer: PacketBuffer) -> Iterator[Frame]:
        """The frames of one connection."""
        context = buffer.video.codec_context
        threads = min(4, 1 + context.width * context.height // PIXELS_PER_THREAD)
        decoder = Decoder(context, in_decode_order=buffer.in_decode_order, threads=threads)
        shape, is_sized = None, bool(context.width)
        while not self._stopped.is_set() and (first := self._next_keyframe(buffer)):
            gaps = GapFilter(1.0, self._warn)  # Assume 1 frame/s until the rate is measured.
            for frame, pts, damaged, _ in decoder.decode(self._run_from(first, buffer)):
                if not is_sized:
                    is_sized = True
                    buffer.note_size()
                self._index += 1
                self._time = round(max(float(pts * TIME_BASE), self._time + MIN_STEP, 0.0), 6)
                if not gaps.admit(self._time, keyframe=frame.key_frame, damaged=damaged):
                    continue
                # Catching up must not take all the time, or nothing would be analysed.
                if self._is_late(buffer) and monotonic() - self._asked_at < MAX_DELAY / 2:
                    self.dropped += 1
                    continue
                jumped = gaps.take_jump() or (layout(frame) != shape and self._given > 0)
                shape = layout(frame)
                yield Frame(
                    self._picture(frame, context.sample_aspect_ratio),
                    self._time,
                    self._index,
                    jumped,
                )
                self._asked_at, self._given = monotonic(), self._given + 1
                if self._given == WARM_UP:
                    self._strict_from = self._asked_at + MAX_DELAY
            gaps.finish(failed=False)

    def _next_keyframe(self, buffer: PacketBuffer) -> BufferedPacket | None:
        while entry := buffer.take(buffer.analysis):
            if entry.is_video and entry.packet.is_keyframe:
                missed, self._taken = entry.frame - self._taken, entry.frame
                self.dropped, self._index = self.dropped + missed, self._index + missed
                return entry
        return None

    def _run_from(self, first: BufferedPacket, buffer: PacketBuffer) -> Iterator[Packet]:
        """Video packets, for as long as they follow one another."""
        entry: BufferedPacket | None = first
        while entry and not self._stopped.is_set():
            if entry.is_video and entry.frame != self._taken:
                buffer.analysis.position -= 1  # The next run may start with it.
                return
            if entry.is_video:
                if not self._given and entry.frame - first.frame > MAX_UNDECODED:
                    raise InputError(f"{self._name}: no frame can be decoded")
                self._latest, self._taken = entry, entry.frame + 1
                yield entry.packet
                if self._is_late(buffer):
                    buffer.catch_up(buffer.analysis)
            entry = buffer.take(buffer.analysis)

    def _is_late(self, buffer: PacketBuffer) -> bool:
        return monotonic() > self._strict_from and buffer.is_late(self._latest)

    def _picture(self, frame: VideoFrame, aspect: SupportsFloat | None) -> Picture:
        size = frame.width, frame.height
        if self._pictures is None:
            check_size(*size, self._name)
            self._pictures, self._size = PictureMaker(frame, aspect), size
        if size != self._size:
            self._size, (width, height) = size, self._pictures.size
            self._warn(
                f"the picture changes to {size[0]}×{size[1]} at {clock(self._time)}; "
                f"coordinates stay those of {width}×{height}"
            )
        return self._pictures(frame)
