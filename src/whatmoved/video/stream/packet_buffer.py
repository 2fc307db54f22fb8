"""The recent packets of one connection, which analysis and clips read at their own pace."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition
from time import monotonic
from typing import NamedTuple

import av
from av.audio.stream import AudioStream
from av.video.stream import VideoStream

from whatmoved.video.read.timestamps import Packet

MAX_BYTES = 64 << 20
PACKET_OVERHEAD = 1000
MAX_LAG = 30.0
"""Seconds that packets are held for a reader that has stopped."""

_MAX_LEAD = 10.0
"""Seconds by which a camera's first burst of packets may run ahead of the clock."""
MAX_DELAY = 1.0
"""Seconds that a frame may wait for analysis before it gives way to a newer one."""


class BufferedPacket(NamedTuple):
    """A packet, its time in the stream, and when it came. `frame` counts video packets before."""

    packet: Packet
    time: float
    arrival: float
    frame: int
    is_video: bool


@dataclass(eq=False)
class Cursor:
    """A reader's place: the number of its next packet, and the time of its last frame.

    A parked reader is waiting for the analysis, so the sender must not wait for it in turn.
    """

    position: int
    time: float
    is_parked: bool = False


def detached_copies(
    video: VideoStream, audio: AudioStream | None
) -> tuple[VideoStream, AudioStream | None]:
    """Copies of the streams, with their own codec contexts, which outlive the connection."""
    holder = av.open("", "w", "null")
    video_copy = holder.add_stream_from_template(video, opaque=True)
    if audio is None:
        return video_copy, None
    audio_copy = holder.add_stream_from_template(audio, opaque=True)
    audio_copy.time_base = audio.time_base
    return video_copy, audio_copy


class PacketBuffer:
    """Holds the packets that its readers may still need, up to `MAX_BYTES`.

    Args:
        can_wait: The sender may be made to wait, so nothing is lost when it is ahead of real time.
        keep: Seconds to keep behind the analysis, for clips.

    Attributes:
        video, audio: Descriptions of the streams that outlive the connection.
        cause: Why the connection ended, once it has.
    """

    def __init__(
        self, video: VideoStream, audio: AudioStream | None, *, can_wait: bool, keep: float
    ) -> None:
        self.video, self.audio = detached_copies(video, audio)
        self.in_decode_order = False
        self.cause: str | None = None
        self.changed = Condition()
        self.analysis = Cursor(0, 0.0)
        self._cursors = [self.analysis]
        self._entries: dict[int, BufferedPacket] = {}
        self._keyframes: deque[int] = deque()
        self._offsets = {0: 0}
        self._first = self._next = 0
        self._newest: BufferedPacket | None = None
        self._keep, self._can_wait, self._has_waited = keep, can_wait, False
        self._lead = 0.0

    def note_size(self) -> None:
        """Copy the decoder's findings to `video`: a stream joined midway has no size at first."""
        self.video.container.start_encoding()  # type: ignore[attr-defined]

    def put(self, entry: BufferedPacket) -> None:
        with self.changed:
            if entry.is_video and entry.packet.is_keyframe:
                self._keyframes.append(self._next)
            self._entries[self._next] = entry
            size = entry.packet.size + PACKET_OVERHEAD
            self._offsets[self._next + 1] = self._offsets[self._next] + size
            self._next += 1
            if entry.is_video:
                if last := self._newest:
                    self._lead += entry.time - last.time - (entry.arrival - last.arrival)
                self._newest = entry
            self.changed.notify_all()
            while self._can_wait and self._is_full() and not self.cause:
                self._has_waited = True
                self.changed.wait(0.1)
            self._make_room(entry)

    def end(self, cause: str) -> None:
        with self.changed:
            self.cause = self.cause or cause
            self.changed.notify_all()

    def cursor_at(self, time: float) -> Cursor:
        """A reader that starts at the last keyframe at or before `time`, or else the oldest."""
        with self.changed:
            position = self._last_keyframe(lambda entry: entry.time <= time)
            cursor = Cursor(self._first if position is None else position, time)
            self._cursors.append(cursor)
            return cursor

    def release(self, cursor: Cursor) -> None:
        with self.changed:
            self._cursors.remove(cursor)

    def take(self, cursor: Cursor) -> BufferedPacket | None:
        """Wait for a reader's next packet, or the oldest if that is gone. None at the end."""
        with self.changed:
            self.changed.wait_for(lambda: cursor.position < self._next or self.cause)
            position = max(cursor.position, self._first)
            if entry := self._entries.get(position):
                cursor.position = position + 1
                cursor.time = entry.time if entry.is_video else cursor.time
                if self._has_waited and self._bytes_from(position) < MAX_BYTES // 8:
                    self.changed.notify_all()
            return entry

    def catch_up(self, cursor: Cursor) -> None:
        """Skip to the newest keyframe that is itself late."""
        with self.changed:
            cursor.position = max(cursor.position, self._last_keyframe(self.is_late) or 0)

    def is_late(self, entry: BufferedPacket) -> bool:
        """Whether a frame has waited too long, and a newer one could take its place."""
        newest = self._newest
        if newest is None or newest is entry or monotonic() - entry.arrival < MAX_DELAY:
            return False
        return not self._can_wait or self._is_paced(entry, newest)

    @property
    def is_recording(self) -> bool:
        """Whether a pipe has shown that it carries a recording, which may be kept waiting."""
        return self._can_wait and bool(self._has_waited or self.cause or self._lead > _MAX_LEAD)

    def _is_paced(self, older: BufferedPacket, newer: BufferedPacket) -> bool:
        """Whether a pipe carries a camera, in real time, and not a recording."""
        waited = newer.arrival - older.arrival
        steady = waited > MAX_DELAY / 2 and abs(newer.time - older.time - waited) < waited / 4
        return steady and not (self._has_waited or self.cause)

    def _last_keyframe(self, passes: Callable[[BufferedPacket], bool]) -> int | None:
        return next((n for n in reversed(self._keyframes) if passes(self._entries[n])), None)

    def _bytes_from(self, position: int) -> int:
        return self._offsets[self._next] - self._offsets[max(position, self._first)]

    def _is_full(self) -> bool:
        """Reading ahead may take half of the room; the rest is for what clips start with."""
        position = min(cursor.position for cursor in self._cursors if not cursor.is_parked)
        if self._bytes_from(position) <= MAX_BYTES // 2 or self._newest is None:
            return False
        return not self._is_paced(self._entries[max(position, self._first)], self._newest)

    def _make_room(self, newest: BufferedPacket) -> None:
        while len(self._entries) > 1:
            if self._bytes_from(self._first) <= MAX_BYTES and self._is_wanted(newest):
                return
            if self._keyframes and self._keyframes[0] == self._first:
                self._keyframes.popleft()
            del self._entries[self._first], self._offsets[self._first]
            self._first += 1

    def _is_wanted(self, newest: BufferedPacket) -> bool:
        """Whether a reader has yet to take the oldest packet, or a clip may start from it."""
        keyframes = self._keyframes
        starts_run = bool(keyframes) and keyframes[0] == self._first
        if starts_run and len(keyframes) == 1:
            return True
        until = self._entries[keyframes[1] if starts_run else self._first].time
        if not self._can_wait and newest.time - until > self._keep + MAX_LAG:
            return False
        unread = any(cursor.position <= self._first for cursor in self._cursors)
        return unread or (starts_run and until > self.analysis.time - self._keep)
