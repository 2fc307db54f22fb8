"""Writing part of a packet buffer to disk while the stream goes on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Condition, Thread

import av

from whatmoved.errors import OutputError
from whatmoved.video.clips import WrittenClip
from whatmoved.video.pictures import reformat
from whatmoved.video.read.timestamps import Packet
from whatmoved.video.stream.packet_buffer import BufferedPacket, PacketBuffer, detached_copies
from whatmoved.video.write.remux import MKV_VIDEO, MP4_VIDEO, Remuxer, codec_of
from whatmoved.video.write.writer import VideoWriter

LONGEST_PART = 600.0
"""Seconds after which a clip goes on in a new file, which bounds what a power cut can cost."""


class LiveClip:
    """Copies packets on its own thread, from the keyframe before `start` to where `extend` says.

    Args:
        path_at: Gives the name of a file that starts at some time.
        on_done: Told of each finished file, on the clip's thread.
        on_lost: Likewise told the cause, when a file or a part of one cannot be written.
    """

    def __init__(
        self,
        buffer: PacketBuffer,
        start: float,
        *,
        path_at: Callable[[float], Path],
        on_done: Callable[[WrittenClip], None],
        on_lost: Callable[[str], None],
    ) -> None:
        self._buffer, self._cursor = buffer, buffer.cursor_at(start)
        self._path_at, self._on_done, self._on_lost = path_at, on_done, on_lost
        self._end, self._is_final = start, False
        self._extended = Condition()
        self.thread = Thread(target=self._run, name="whatmoved-clip", daemon=True)
        self.thread.start()

    def extend(self, end: float, *, final: bool = False) -> None:
        """Let the clip run to `end`, and if that is final, finish there."""
        with self._extended:
            self._end, self._is_final = end, final
            self._cursor.is_parked = False
            self._extended.notify()

    def _run(self) -> None:
        try:
            entries = self._entries()
            following = next(entries, None)
            while following:
                if following.is_video and following.packet.is_keyframe:
                    following = self._write_part(following, entries)
                else:
                    following = next(entries, None)
        except (OutputError, av.FFmpegError, OSError, ValueError) as error:
            self._on_lost(str(error))
        finally:
            self._buffer.release(self._cursor)

    def _entries(self) -> Iterator[BufferedPacket]:
        while entry := self._buffer.take(self._cursor):
            if entry.is_video:
                # Frames that are shown later may be needed to decode those before the end.
                packet = entry.packet
                lag = 0.0 if packet.dts is None else (packet.pts - packet.dts) * packet.time_base
                if not self._reaches(entry.time - float(lag)):
                    return
            yield entry

    def _reaches(self, time: float) -> bool:
        with self._extended:
            while time > self._end and not self._is_final:
                self._cursor.is_parked = True
                self._extended.wait()
            return time <= self._end

    def _write_part(
        self, first: BufferedPacket, entries: Iterator[BufferedPacket]
    ) -> BufferedPacket | None:
        """Write one file, and return the packet at which it stopped."""
        entry: BufferedPacket | None = first
        expected, end = first.frame, first.time
        with self._open(self._path_at(first.time)) as output:
            while entry:
                if entry.frame != expected:
                    self._on_lost("the disk is too slow for the stream, so a part is missing")
                    break
                if entry.is_video:
                    if entry.packet.is_keyframe and entry.time - first.time > LONGEST_PART:
                        break
                    length = entry.packet.duration * float(entry.packet.time_base)
                    expected, end = expected + 1, max(end, entry.time + length)
                output.write(entry.packet)
                entry = next(entries, None)
        self._on_done(WrittenClip(output.path, first.time, end))
        return entry

    def _open(self, path: Path) -> Remuxer | _Recoder:
        if codec_of(self._buffer.video) in MP4_VIDEO | MKV_VIDEO:
            return Remuxer(path, *detached_copies(self._buffer.video, self._buffer.audio))
        return _Recoder(path, self._buffer)


class _Recoder:
    """Takes the place of a `Remuxer` for video that is not worth copying, such as raw frames."""

    def __init__(self, path: Path, buffer: PacketBuffer) -> None:
        self.path = path
        self._context = detached_copies(buffer.video, None)[0].codec_context
        self._size = self._context.width, self._context.height
        self._writer = VideoWriter(path, self._size)

    def write(self, packet: Packet) -> None:
        if packet.stream_index != 0:
            return
        width, height = self._size
        with suppress(av.InvalidDataError):
            for frame in self._context.decode(packet):
                image = reformat(frame, "bgr", width=width, height=height, format="bgr24")
                time = (frame.pts or 0) * float(packet.time_base)
                self._writer.write(image.to_ndarray(), time)

    def __enter__(self) -> _Recoder:
        return self

    def __exit__(self, kind: type[BaseException] | None, *rest: object) -> None:
        self._writer.abort() if kind else self._writer.close()
