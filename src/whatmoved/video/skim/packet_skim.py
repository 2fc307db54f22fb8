"""Looking through a still stretch of video while decoding as little as is safe.

Of each group of frames, from one keyframe to the next, three things are left out:

- packets whose sizes match those at the same places in a group known to be still;
- its end, for as long as the shortest event, since such an event shows in the next keyframe;
- frames that no others depend on.
"""

from collections import deque
from collections.abc import Generator, Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whatmoved.records.picture import Picture
from whatmoved.video.pictures import layout
from whatmoved.video.read.decoder import Decoder
from whatmoved.video.read.file import VideoFile
from whatmoved.video.read.gaps import MIN_PAUSE
from whatmoved.video.read.packets import PacketReader
from whatmoved.video.read.timestamps import Packet

PROBE_INTERVAL = 0.49

KEYFRAME_INTERVAL = 3.9
"""Seconds after which a keyframe is decoded even if sizes say that nothing changed."""

SIZE_SLACK = 6
"""Bytes by which a packet may differ from its still match. The smallest object costs more."""

MAX_GROUP = 3000
MAX_GROUP_BYTES = 1 << 26


class Probe(NamedTuple):
    """A picture to compare, or none where only a full decoding will tell.

    Attributes:
        number: The frame's number, if it is a keyframe.
    """

    time: float
    picture: Picture | None
    number: int | None = None


def skim_packets(
    file: VideoFile, start: float, end: float, index: int, unseen: float
) -> Generator[Probe]:
    """Probes from the keyframe numbered `index` at `start`. Stop at the first that has changed.

    Args:
        unseen: The most seconds between two probes, unless packet sizes show that nothing changed.
    """
    with file.reader() as reader:
        # At a lower rate, the frames left might be a second apart.
        context = reader.stream.codec_context
        context.skip_frame = "NONREF" if file.fps >= 10 else "DEFAULT"
        decoder = Decoder(context, in_decode_order=False)
        selector = _PacketSelector(file, reader, start, end, index, unseen)
        probed, shape = -inf, None
        while not selector.is_done:
            for frame, pts, damaged, _ in decoder.decode(selector.run(decoder.needs_flush)):
                time, shape = file.time_of(pts), shape or layout(frame)
                keyframes = selector.keyframes
                number = keyframes.popleft()[1] if keyframes and keyframes[0][0] == pts else None
                overdue = bool(keyframes) and frame.key_frame and keyframes[0][0] < pts
                if damaged or overdue or layout(frame) != shape:
                    yield Probe(time, None)
                elif (
                    number is not None
                    or pts in selector.last_chosen
                    or time - probed >= PROBE_INTERVAL
                ):
                    probed = time
                    yield Probe(time, file.pictures(frame), number)
            if selector.keyframes:
                yield Probe(file.time_of(selector.keyframes[0][0]), None)
        if selector.unsure_at is not None:
            yield Probe(selector.unsure_at, None)


class _PacketSelector:
    """Picks the packets to decode.

    Attributes:
        keyframes: The timestamp and number of each keyframe chosen and not yet decoded.
        last_chosen: The timestamps of recent packets that come before a stretch left out.
        unsure_at: The end of a group that only a full decoding can report on properly.
    """

    def __init__(
        self,
        file: VideoFile,
        reader: PacketReader,
        start: float,
        end: float,
        index: int,
        unseen: float,
    ) -> None:
        self.keyframes: deque[tuple[int, int]] = deque()
        self.last_chosen: deque[int] = deque(maxlen=64)
        self.unsure_at: float | None = None
        self.is_done = False
        self._file, self._index, self._unseen = file, index, unseen + 1e-3
        self._groups = self._grouped(reader, start, end)
        self._still: deque[NDArray[np.int64]] = deque(maxlen=8)
        self._chosen_at = -inf
        self._owes_keyframe = False
        self._largest = 0

    def run(self, needs_flush: bool) -> Iterator[Packet]:
        """Packets that a decoder can take one after another."""
        for group, length in self._groups:
            time = self._file.time_of(group[0].pts)
            count = self._needed(group, time, length)
            if count:
                self._chosen_at = time
                self.keyframes.append((group[0].pts, self._index))
                yield from group[:count]
            self._index += len(group)
            if 0 < count < len(group) and needs_flush:
                return
        self.is_done = True

    def _needed(self, group: list[Packet], time: float, length: float) -> int:
        """How many of a group's first packets must be decoded."""
        if len(group) == 1:
            return int(time + length - self._chosen_at > self._unseen - 0.02)
        sizes = np.array([packet.size for packet in group])
        unlike = min((_unlike(sizes, still) for still in self._still), default=len(group))
        owed, self._owes_keyframe = self._owes_keyframe, False
        if unlike <= 1:
            return int(unlike or owed or time - self._chosen_at > KEYFRAME_INTERVAL)
        count = min(unlike + round(1.5 * PROBE_INTERVAL * len(group) / length), len(group))
        last_seen = group[0].pts + (length - self._unseen) / self._file.tick
        enough = next((i for i, each in enumerate(group, 1) if each.pts >= last_seen), len(group))
        self._largest = self._largest or int(np.median(sizes[1:]))
        if enough < count and self._is_usual(sizes[enough:]):
            count, self._owes_keyframe = enough, True
            self.last_chosen.append(group[enough - 1].pts)
        if count >= enough and not any(map(_is_padded, group[1:4])):
            self._still.appendleft(sizes)  # If it is not still, skimming ends before its use.
        self._largest = max(self._largest, int(sizes[1:count].max(initial=0)))
        return count

    def _is_usual(self, sizes: NDArray[np.int64]) -> bool:
        """A burst of bytes is worth decoding, even if it is soon over."""
        return bool(sizes.max() < 1.5 * self._largest)

    def _grouped(
        self, reader: PacketReader, start: float, end: float
    ) -> Iterator[tuple[list[Packet], float]]:
        """Each whole group with its length in seconds, until one is not fit for skimming."""
        file = self._file
        group: list[Packet] = []
        size = 0
        for packet in reader.read(file.pts_of(start)):
            if packet.is_keyframe:
                time = file.time_of(packet.pts)
                first = file.time_of(group[0].pts) if group else inf
                if start - 1e-6 <= first < inf:
                    if first >= end:
                        return
                    if time <= first or _has_gap([*group, packet], file):
                        self.unsure_at = time
                        return
                    yield group, time - first
                group, size = [], 0
            group.append(packet)
            size += packet.size
            if len(group) > MAX_GROUP or size > MAX_GROUP_BYTES:
                self.unsure_at = file.time_of(packet.pts)
                return


def _unlike(sizes: NDArray[np.int64], still: NDArray[np.int64]) -> int:
    """The number of packets up to the last whose size is not that of its match in a still group."""
    if len(sizes) > len(still):
        return len(sizes)
    differing = np.flatnonzero(np.abs(sizes - still[: len(sizes)]) > SIZE_SLACK)
    return int(differing[-1]) + 1 if len(differing) else 0


def _is_padded(packet: Packet) -> bool:
    """A constant bit rate fills packets up, and then their sizes say nothing."""
    return bool(packet.size > 64 and len(set(bytes(packet)[-48:])) < 4)


def _has_gap(group: list[Packet], file: VideoFile) -> bool:
    longest = max(MIN_PAUSE, 3.5 / file.fps) / file.tick
    return any(b - a > longest for a, b in pairwise(sorted(packet.pts for packet in group)))
