"""A file's packets, from any time, with timestamps that keep rising."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

Packet = Any  # PyAV's is generic only in its stubs.
Warn = Callable[[str], None]

MAX_READ_ERRORS = 1000
"""Reads that may fail in a row before the rest of a file is given up."""

MAX_HELD_BYTES = 1 << 28
MAX_PAUSE = 3600.0
"""Seconds. In a format whose clock may jump, a longer leap is a reset and not a pause."""


def is_raw(container: InputContainer) -> bool:
    """Whether the format stores no timestamps at all."""
    form = container.format
    return bool(form.flags & Flags.no_timestamps.value) or form.name.endswith("_pipe")


def may_jump(container: InputContainer) -> bool:
    """Whether a frame's time can be known only by following the clock from the start."""
    return is_raw(container) or bool(container.format.flags & Flags.ts_discont.value)


class PacketReader:
    """Reads past damage, and rewrites timestamps onto one rising clock.

    Attributes:
        tick: Seconds in a unit of the video's timestamps.
        in_decode_order: Timestamps tell when a frame is decoded and not when it is shown.
        skipped: Frames before the first packet yielded, or None if they were not counted.
        reached: The latest time on the file's own clock in any stream, in seconds.
        furthest: The last byte of the file that a packet held.
        last_length: Seconds for which the last frames may stay on screen.
        jumps: The timestamps, as rewritten, at which the file's clock was reset.
    """

    def __init__(
        self, container: InputContainer, stream: VideoStream, fps: float, warn: Warn
    ) -> None:
        self.container, self.stream, self.warn = container, stream, warn
        self.tick = float(stream.time_base)
        self.raw, self.may_jump = is_raw(container), may_jump(container)
        self.in_decode_order = self.raw or container.format.name in ("avi", "dhav", "asf")
        self.skipped: int | None = 0
        self.reached = 0.0
        self.furthest = 0
        self.last_length = 0.0
        self.jumps: list[int] = []
        self._step = max(1 / fps / self.tick, 1.0)
        self._offset = 0
        self._last: float | None = None

    def read(
        self, start: int | None = None, *, audio: AudioStream | None = None
    ) -> Generator[Packet, None, None]:
        """Packets from the last keyframe at or before the timestamp `start`, or from the first."""
        if start is None:
            yield from self._retimed(audio)
            return
        packets = self._retimed(audio) if self.may_jump else self._seek(start, audio)
        held: list[Packet] = []
        size = 0
        for packet in packets:
            is_video = packet.stream_index == self.stream.index
            if is_video and packet.is_keyframe and packet.pts <= start:
                if self.skipped is not None:
                    self.skipped += sum(self.is_frame(each) for each in held)
                sounds = [each for each in held if each.stream_index != self.stream.index]
                held, size = sounds[-100:], 0  # Sound may be stored ahead of its picture.
            held.append(packet)
            size += packet.size
            if (is_video and packet.pts > start) or size > MAX_HELD_BYTES:
                break
        yield from held
        del held
        yield from packets

    def is_frame(self, packet: Packet) -> bool:
        return bool(packet.stream_index == self.stream.index and not packet.is_discard)

    def _seek(self, start: int, audio: AudioStream | None) -> Iterator[Packet]:
        """Indexes can be missing, or keyed by decoding time: go back until a keyframe will do."""
        for back in (0, 1, 10, 100, 1 << 24):
            target = max(start - round(back / self.tick), self.stream.start_time or 0)
            with suppress(av.FFmpegError):
                self.container.seek(target, stream=self.stream)
            self._last = None
            packets = self._retimed(audio)
            head = []
            for packet in packets:
                head.append(packet)
                if packet.stream_index == self.stream.index:
                    break
            if head and head[-1].is_keyframe and head[-1].pts <= start:
                break
        entries = self.stream.index_entries
        if head and len(entries) == self.stream.frames > 0 and head[-1].dts is not None:
            position = entries.search_timestamp(head[-1].dts, any_frame=True)
            hidden = sum(entries[i].is_discard for i in range(min(position, 600)))
            self.skipped = max(position - hidden, 0)
        else:
            self.skipped = None
        return chain(head, packets)

    def _retimed(self, audio: AudioStream | None) -> Iterator[Packet]:
        """Each video packet waits for the next, which tells a real jump from one bad timestamp."""
        waiting: list[Packet] = []
        for packet in chain(self._demux(audio), [None]):
            if packet is not None and packet.stream_index != self.stream.index:
                if not waiting:
                    yield packet
                else:
                    waiting.append(packet)
                continue
            if waiting:
                self._retime(waiting[0], None if packet is None else packet.dts)
                for sound in waiting[1:] if self._offset else ():
                    shift(sound, round(self._offset * self.tick / float(sound.time_base)))
                yield from waiting
            if packet is None and waiting:
                self.last_length = (waiting[0].duration or 0) * self.tick * 2
            waiting = [packet]

    def _retime(self, packet: Packet, following: int | None) -> None:
        dts, pts, last = packet.dts, packet.pts, self._last
        if dts is None and pts is not None and not self.in_decode_order:
            shift(packet, self._offset)  # Matroska's first packets; the clock starts after them.
            return
        expected = 0.0 if last is None else last + self._step
        if not self.raw and dts is not None and last is not None:
            step = dts + self._offset - last
            second = 1 / self.tick
            is_leap = abs(step - self._step) > second
            comes_back = following is not None and (
                0 < following + self._offset - last < 2 * self._step + second
            )
            if step == 0 or (is_leap and comes_back):
                dts = None
            elif step < -second / 4 or (self.may_jump and step > MAX_PAUSE * second):
                self._offset = round(expected) - dts
                self.jumps.append(round(expected))
            elif step > 0 and not is_leap:
                self._step += (step - self._step) / 8
        if self.raw or dts is None:
            self._last = expected
            packet.pts = packet.dts = round(expected)
            return
        self._last = packet.dts = dts + self._offset
        plausible = pts is not None and abs(pts - dts) < 32 * self._step + 60 / self.tick
        packet.pts = pts + self._offset if plausible and not self.in_decode_order else packet.dts

    def _demux(self, audio: AudioStream | None) -> Iterator[Packet]:
        index, failures = self.stream.index, 0
        sound = -1 if audio is None else audio.index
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
                    if stream in (index, sound):
                        yield packet
                return
            except (av.FFmpegError, OSError) as error:
                failures, cause = failures + 1, error.strerror
        self.warn(f"the rest of the file cannot be read: {cause}")


def shift(packet: Packet, ticks: int) -> None:
    """Move a packet's timestamps later."""
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks
