"""A file's packets, from any time, read past damage."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.video.stream import VideoStream

from whatmoved.video.read.bursts import MAX_BURST, Stamping, spread_bursts
from whatmoved.video.read.timestamps import (
    Packet,
    Retimer,
    in_decode_order,
    is_raw,
    may_jump,
    shift,
)

Warn = Callable[[str], None]

REORDER_DEPTH = 16
"""The most frames by which codecs let decoding run ahead of showing."""

MAX_READ_ERRORS = 1000
"""Reads that may fail in a row before the rest of a file is given up."""

MAX_HELD_BYTES = 1 << 28
SEEK_POINT_FRAMES = 200


class SeekPoint(NamedTuple):
    """A keyframe met earlier, from which a file without an index can be read again."""

    pts: int
    dts: float
    position: int
    size: int
    number: int


class PacketReader:
    """One pass over an open file. Every video packet leaves with a `pts` on one rising clock.

    Args:
        seek_points: Shared by the readers of one file, which add to it.
        stamping: What is wrong with the file's timestamps, if anything.

    Attributes:
        tick: Seconds in a unit of the video's timestamps.
        skipped: Frames before the first packet yielded, or None if they were not counted.
        reached: The latest time on the file's own clock in the other streams, in seconds.
        furthest: The last byte of the file that a packet held.
        last_length: Seconds for which the last frame stays on screen.
    """

    def __init__(
        self,
        container: InputContainer,
        stream: VideoStream,
        fps: float,
        warn: Warn,
        seek_points: list[SeekPoint],
        stamping: Stamping = "regular",
    ) -> None:
        self.container, self.stream = container, stream
        self.tick = float(stream.time_base)
        self.may_jump = may_jump(container) or stamping == "frozen"
        self.in_decode_order = in_decode_order(container) or stamping != "regular"
        self.clock = Retimer(
            self.tick,
            fps,
            raw=is_raw(container) or stamping == "frozen",
            may_jump=self.may_jump,
            in_decode_order=self.in_decode_order,
        )
        self._fps, self._is_bunched = fps, stamping == "bunched"
        # Only formats without an index can be entered at a byte, and not in the middle of a burst.
        self._has_seek_points = may_jump(container) and not self._is_bunched
        self.skipped: int | None = 0
        self.reached = self.last_length = 0.0
        self.furthest = 0
        self._warn, self._seek_points = warn, seek_points
        self._audio_index = -1

    def read(
        self, start: int | None = None, *, audio: AudioStream | None = None
    ) -> Generator[Packet]:
        """Packets from the last keyframe at or before the timestamp `start`, or from the first."""
        self._audio_index = -1 if audio is None else audio.index
        if start is None:
            yield from self._retimed(self._demux())
            return
        if self.in_decode_order and self.stream.codec_context.has_b_frames:
            start -= round(REORDER_DEPTH * self.clock.step)  # The keyframe may be shown so late.
        packets = self._from_seek_point(start) if self.may_jump else self._seek(start)
        yield from self._from_keyframe(packets, start)
        yield from packets

    def opening_timestamps(self, count: int) -> list[int]:
        """The file's own timestamps of its first frames."""
        packets = islice(filter(self._is_video, self._demux()), count)
        return [each.pts for each in packets if each.pts is not None]

    def is_frame(self, packet: Packet) -> bool:
        return self._is_video(packet) and not packet.is_discard

    def _is_video(self, packet: Packet) -> bool:
        return bool(packet.stream_index == self.stream.index)

    def _from_keyframe(self, packets: Iterator[Packet], start: int) -> list[Packet]:
        """Read to just past `start`, and keep what lies from the last keyframe on."""
        held: list[Packet] = []
        size = 0
        for packet in packets:
            is_video = self._is_video(packet)
            if is_video and packet.is_keyframe and packet.pts <= start:
                if self.skipped is not None:
                    self.skipped += sum(map(self.is_frame, held))
                # Audio may be stored ahead of its picture.
                held, size = [each for each in held if not self._is_video(each)][-100:], 0
            held.append(packet)
            size += packet.size
            if (is_video and packet.pts > start) or size > MAX_HELD_BYTES:
                break
        return held

    def _peek(self, packets: Iterator[Packet]) -> tuple[Packet | None, Iterator[Packet]]:
        """The first video packet, and all the packets still."""
        head = []
        for packet in packets:
            head.append(packet)
            if self._is_video(packet):
                return packet, chain(head, packets)
        return None, iter(head)

    def _seek(self, start: int) -> Iterator[Packet]:
        """Indexes can be missing, or keyed by decoding time: go back until a keyframe will do."""
        if self._is_bunched:  # A burst that is entered halfway would be spread wrongly.
            start -= round(MAX_BURST / self.tick)
        for back in (0, 1, 10, 100, 1 << 24):
            target = max(start - round(back / self.tick), self.stream.start_time or 0)
            with suppress(av.FFmpegError):
                self.container.seek(target, stream=self.stream)
            self.clock.last = None
            first, packets = self._peek(self._retimed(self._demux()))
            if first is not None and first.is_keyframe and first.pts <= start:
                break
        entries, self.skipped = self.stream.index_entries, None
        # AVI's header also counts the frames that a camera dropped.
        lists_all = len(entries) == self.stream.frames or self.container.format.name == "avi"
        if first is not None and first.dts is not None and lists_all and len(entries):
            position = entries.search_timestamp(first.dts, any_frame=True)
            hidden = sum(entries[i].is_discard for i in range(min(position, 600)))
            self.skipped = max(position - hidden, 0)
        return packets

    def _from_seek_point(self, start: int) -> Iterator[Packet]:
        # One more back, for the audio that is stored ahead.
        passed = bisect_right(self._seek_points, start, key=lambda seek_point: seek_point.pts) - 1
        if passed > 0:
            seek_point = self._seek_points[passed - 1]
            with suppress(av.FFmpegError):
                self.container.seek(seek_point.position, unsupported_byte_offset=True)
                first, packets = self._peek(self._demux())
                if first is not None and first.is_keyframe and first.size == seek_point.size:
                    self.skipped, self.clock.last = (
                        seek_point.number,
                        seek_point.dts - self.clock.step,
                    )
                    self.clock.offset = round(seek_point.dts) - (first.dts or 0)
                    return self._retimed(packets)
                self.container.seek(0, unsupported_byte_offset=True)
        return self._retimed(self._demux())

    def _retimed(self, packets: Iterator[Packet]) -> Iterator[Packet]:
        """Each video packet waits, with the audio after it, until the next one is known."""
        clock, index, number = self.clock, self.stream.index, self.skipped or 0
        waiting: list[Packet] = []
        if self._is_bunched:
            packets = spread_bursts(packets, index, self.tick, self._fps)
        for packet in chain(packets, [None]):
            if packet is not None and packet.stream_index != index:
                if waiting:
                    waiting.append(packet)
                else:
                    yield self._retimed_audio(packet)
                continue
            if waiting:
                video = waiting[0]
                clock.retime(video, None if packet is None else packet.dts)
                if self._has_seek_points and video.is_keyframe:
                    self._add_seek_point(video, number)
                if packet is None:
                    self.last_length = (video.duration or 0) * self.tick
                number += 1
                yield video
                yield from map(self._retimed_audio, waiting[1:])
            waiting = [packet]

    def _retimed_audio(self, packet: Packet) -> Packet:
        shift(packet, round(self.clock.offset * self.tick / float(packet.time_base)))
        return packet

    def _add_seek_point(self, keyframe: Packet, number: int) -> None:
        points, time = self._seek_points, self.clock.last
        is_due = not points or number >= points[-1].number + SEEK_POINT_FRAMES
        if is_due and keyframe.pos is not None and time is not None:
            points.append(SeekPoint(keyframe.pts, time, keyframe.pos, keyframe.size, number))

    def _demux(self) -> Iterator[Packet]:
        index, failures, cause = self.stream.index, 0, None
        while failures < MAX_READ_ERRORS:
            try:
                for packet in self.container.demux():
                    if not packet.size:
                        continue
                    failures, stream = 0, packet.stream_index
                    if stream == index or not self.may_jump:
                        self.furthest = max(self.furthest, (packet.pos or 0) + packet.size)
                    if stream != index and packet.pts is not None:
                        end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                        self.reached = max(self.reached, end)
                    if stream in (index, self._audio_index):
                        yield packet
                if not self._step_over_junk(failures):
                    return
            except (av.FFmpegError, OSError) as error:
                cause = error.strerror
            failures += 1
        if cause is not None:
            self._warn(f"the rest of the file cannot be read: {cause}")

    def _step_over_junk(self, tries: int) -> bool:
        """FLV's reader takes junk for a huge tag, and so for the end. Start it again further on."""
        position = self.furthest + (tries + 1) * (256 + tries**2 // 16)
        if self.container.format.name != "flv" or position >= (self.container.size or 0) - 4096:
            return False
        self.container.seek(position, unsupported_byte_offset=True)
        return True
