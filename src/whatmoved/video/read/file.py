"""A video file as a source."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from math import inf
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.clock import ClockChange
from whatmoved.records.picture import MAX_PIXELS, Frame, Picture
from whatmoved.video.audio import AUDIO_LAG, Audio, AudioDecoder, audio_stream
from whatmoved.video.pictures import PictureMaker, layout
from whatmoved.video.read import header
from whatmoved.video.read.bursts import JUDGED_FRAMES, Stamping, judge_stamping
from whatmoved.video.read.container import check_size, open_video
from whatmoved.video.read.decoder import Decoder
from whatmoved.video.read.gaps import MIN_PAUSE, GapFilter, clock
from whatmoved.video.read.packets import PacketReader, SeekPoint
from whatmoved.video.read.sampling import MAX_BYTES, sample_frames
from whatmoved.video.read.start import choose_start
from whatmoved.video.read.timestamps import Packet, is_raw
from whatmoved.video.source import LOOK_AHEAD, Recording

TS_PACKET_SIZES = (188, 192, 204)
CROWDING_FRAMES = 8
PROBED_PACKETS = 3000
PROBED_BYTES = 1 << 24
SLACK = 1e-6
"""Seconds by which a frame's time may miss a requested time through rounding."""


class VideoFile(Recording):
    """Any video that FFmpeg can decode. Each reading opens the file anew.

    Attributes:
        tick: Seconds in a unit of its timestamps.
        origin: The timestamp at which time starts.
        decodable_from: Seconds that pass before the first keyframe, if none starts the file.
        layout: The first frame's stored size and format.
        seek_points: Where a file without an index can be entered, as far as it has been read.
        can_copy: Its packets have the timestamps that another container would need.
    """

    def __init__(self, path: Path, *, fps: float | None = None) -> None:
        super().__init__(path)
        self.seek_points: list[SeekPoint] = []
        self._stamping: Stamping = "regular"
        self._open(fps)
        if self._is_crowded:
            self._mend_timestamps(fps)
        self.set_start(choose_start(path, self._stated_start, self.duration))

    def _open(self, fps: float | None) -> None:
        with open_video(self.path) as (container, stream):
            is_regular = self._stamping == "regular"
            is_untimed = is_raw(container) or self._stamping == "frozen"
            self.fps = header.frame_rate(container, stream, fps, self._stamping)
            self.tick = float(stream.time_base)
            self.codec = stream.codec_context.codec.canonical_name
            self.bytes = container.size or 0
            self.format = container.format.name
            self.has_audio = audio_stream(container) is not None
            self._stamps_wall_clock = header.stamps_wall_clock(container)
            self._probe(PacketReader(container, stream, self.fps, self.warn, [], self._stamping))
            self._promised = header.promised_length(container, stream) if is_regular else None
            self._stated = header.duration(container, stream) if is_regular else None
            self.duration = self._stated or self._estimate_duration()
            self.frame_count = stream.frames or round((self.duration or 0) * self.fps) or None
            self._stated_start = header.stated_start(container, self.origin * self.tick)
            if is_untimed and fps is None and not (is_regular and header.states_rate(stream)):
                kind = "" if is_regular else "usable "
                self.warn(f"the file has no {kind}timestamps; times assume {self.fps:g} frames/s")

    def _mend_timestamps(self, fps: float | None) -> None:
        with self.reader() as reader:
            stamps = reader.opening_timestamps(JUDGED_FRAMES)
            self._stamping = judge_stamping(stamps, self.tick, header.stream_rate(reader.stream))
        if self._stamping != "regular":
            self.seek_points.clear()
            self._open(fps)
        if self._stamping == "bunched":
            self.duration = self.measure()[0]

    def _probe(self, reader: PacketReader) -> None:
        """Only a decoded frame tells the true size, the rotation and where time starts."""
        opening: list[Packet] = []

        def noted(packets: Iterable[Packet]) -> Iterator[Packet]:
            for packet in packets:
                if not opening and not packet.is_discard:
                    opening.append(packet)
                yield packet

        packets = reader.read()
        first = next(self.decoder(reader, threads=1).decode(noted(packets)), None)
        if first is None:
            raise InputError(
                f"{self.name}: no frame can be decoded; the video is damaged or encrypted, "
                f"or its frames are past the limit of {MAX_PIXELS:,} pixels"
            )
        check_size(first.frame.width, first.frame.height, self.name)
        self.pictures = PictureMaker(first.frame, reader.stream.sample_aspect_ratio)
        self.size = self.pictures.size
        self.layout = layout(first.frame)
        self.can_copy = not (reader.in_decode_order and reader.stream.codec_context.has_b_frames)
        lost = (first.pts - opening[0].pts) * self.tick if opening else 0.0
        lacks_keyframe = lost > 0 and not opening[0].is_keyframe
        starts_late = lacks_keyframe or lost > MIN_PAUSE
        self.origin = opening[0].pts if starts_late else first.pts
        self._unshown = 0 if starts_late else first.missing
        self.decodable_from = lost if lacks_keyframe else 0.0
        if lacks_keyframe:
            self.warn(f"the first {max(lost, 0.1):.1f} s cannot be decoded: there is no keyframe")
        deque(islice(packets, CROWDING_FRAMES), maxlen=0)
        self._is_crowded = 2 * reader.clock.crowded > reader.clock.count > 2

    def _estimate_duration(self) -> float:
        """From the bytes that the first frames take, for files that do not state their length."""
        with self.reader() as reader:
            latest = self.origin
            for count, packet in enumerate(reader.read()):
                latest = max(latest, packet.pts)
                if count > PROBED_PACKETS or reader.furthest > PROBED_BYTES:
                    return self.time_of(latest) * self.bytes / (reader.furthest or self.bytes)
            return self.time_of(latest) + 1 / self.fps

    def time_of(self, pts: int) -> float:
        return round((pts - self.origin) * self.tick, 9)

    def pts_of(self, time: float) -> int | None:
        """What `PacketReader.read` takes to start at `time`."""
        return self.origin + int((min(time, 1e9) + SLACK) / self.tick) if time > 0 else None

    @contextmanager
    def reader(self) -> Iterator[PacketReader]:
        with open_video(self.path) as (container, stream):
            reader = PacketReader(
                container, stream, self.fps, self.warn, self.seek_points, self._stamping
            )
            if self._stamps_wall_clock:
                reader.clock.on_jump = self._note_clock_change
            yield reader

    def _note_clock_change(self, pts: int, own: int) -> None:
        time, changes = self.time_of(pts), self.clock_changes
        if not changes or time > changes[-1].time + 0.5 / self.fps:  # Else it was read before.
            changes.append(ClockChange(time, header.wall_clock(own * self.tick)))

    def follow_clock(self, until: float) -> None:
        if self._stamps_wall_clock:
            with self.reader() as reader:
                next(reader.read(self.pts_of(until)), None)

    @staticmethod
    def decoder(reader: PacketReader, *, threads: int = 0) -> Decoder:
        context = reader.stream.codec_context
        return Decoder(context, in_decode_order=reader.in_decode_order, threads=threads)

    def decode(self, start: float = 0.0, end: float | None = None) -> Generator[Frame]:
        with self.reader() as reader:
            time = None
            try:
                for frame in self._frames(reader, start):
                    time = frame.time
                    if time >= (inf if end is None else end) - SLACK:
                        break
                    if time >= start - SLACK:
                        yield frame
                else:
                    self._check_ending(reader, time)
            finally:  # The caller may stop before `end`.
                follows = self._stamps_wall_clock
                outcome = "clock times follow it" if follows else "times carry on"
                for pts in reader.clock.jumps:
                    self.warn(f"the clock jumps at {clock(self.time_of(pts))}; {outcome}")

    def _frames(self, reader: PacketReader, start: float) -> Iterator[Frame]:
        decoder = self.decoder(reader)
        gaps = GapFilter(self.fps, self.warn, since=None if start > 0 else self.decodable_from)
        current, previous, index = self.layout, -inf, None
        for frame, pts, damaged, missing in decoder.decode(reader.read(self.pts_of(start))):
            time = self.time_of(pts)
            time = previous = max(time if time > previous else previous + 0.25 / self.fps, 0.0)
            if index is None:
                counted = (reader.skipped or 0) + missing - self._unshown
                index = round(time * self.fps) if reader.skipped is None else max(counted, 0)
            else:
                index += 1
            if not gaps.admit(time, keyframe=frame.key_frame, damaged=damaged):
                continue
            changed = layout(frame) != current
            if changed:
                width, height, form, _ = current = layout(frame)
                self.warn(self.change_of_size((width, height), clock(time), form))
            yield Frame(self.pictures(frame), time, index, gaps.take_jump() or changed)
        gaps.finish(failed=decoder.unplaced_errors)

    def _check_ending(self, reader: PacketReader, last: float | None) -> None:
        """Demuxers take much damage for the end of the file, so check that it really was."""
        if last is None:
            return
        promised, seen = self._promised, last
        if promised is None and not reader.may_jump:
            promised, seen = self._stated, max(last, reader.reached - self.origin * self.tick)
        index_bytes = 16_384 + 100 * (self.frame_count or 0) * (not reader.may_jump)
        unread, slack = self.bytes - reader.furthest, max(3 / self.fps, 2 * reader.last_length)
        if promised is not None and promised - seen > max(slack, MIN_PAUSE):
            self.warn(f"cut off: the frames end at {clock(last)} of {clock(promised)}")
        elif self.format == "mpegts" and all(self.bytes % size for size in TS_PACKET_SIZES):
            self.warn(f"cut off: the frames end at {clock(last)}")
        elif reader.furthest and unread > index_bytes + self.bytes / 20:
            self.warn(
                f"the frames end at {clock(last)}; "
                f"the last {unread / self.bytes:.0%} of the file holds none that can be read"
            )

    def measure(self) -> tuple[float, int]:
        with self.reader() as reader:
            near_end = None if reader.may_jump else self.pts_of((self.duration or 0) - 1)
            latest: list[int] = []
            count = 0
            for packet in filter(reader.is_frame, reader.read(near_end)):
                latest, count = sorted([*latest, packet.pts])[-2:], count + 1
            step = (latest[1] - latest[0]) * self.tick if len(latest) == 2 else 1 / self.fps
            seconds = self.time_of(latest[-1]) + step if latest else 0.0
            known = reader.skipped
            return seconds, round(seconds * self.fps) if known is None else known + count

    def audio(self, start: float, end: float) -> Generator[Audio]:
        if not self.has_audio:
            return
        with self.reader() as reader:
            stream = audio_stream(reader.container)
            assert stream is not None
            decoder = AudioDecoder(stream)
            for packet in reader.read(self.pts_of(start), audio=stream):
                if packet.stream_index == stream.index:
                    for audio in decoder.decode(packet):
                        yield audio.later(-self.origin * self.tick)
                elif self.time_of(packet.pts) > end + AUDIO_LAG:
                    return

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        end = min(inf if end is None else end, self.duration or inf, start + LOOK_AHEAD)
        if end <= start:  # The header understates the length.
            end = start + LOOK_AHEAD
        if count < 1:
            return []
        if self.duration and self.bytes:
            end = min(end, start + MAX_BYTES * self.duration / self.bytes)
        with self.reader() as reader:
            packets, pixels = reader.read(self.pts_of(start)), self.size[0] * self.size[1]
            frames = sample_frames(
                packets, self.decoder(reader), self.time_of, count, (start, end), pixels, self.fps
            )
            return [self.pictures(frame) for frame in frames]
