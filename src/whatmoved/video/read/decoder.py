"""Packets to frames in the order shown, each with its pts and a flag for damage."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import av
import cv2
from av import VideoFrame
from av.video.codeccontext import VideoCodecContext

from whatmoved.records.picture import MAX_PIXELS
from whatmoved.video.read.packets import REORDER_DEPTH
from whatmoved.video.read.timestamps import Packet

MAX_PENDING = 100_000
MAX_THREADS = 12


class Decoded(NamedTuple):
    """A frame, its timestamp, and how many packets just before it gave no frame."""

    frame: VideoFrame
    pts: int
    damaged: bool
    missing: int


class Decoder:
    """Carries on past bad packets.

    Args:
        threads: Cores to use; by default OpenCV's number, which the kernels follow too.

    Attributes:
        unplaced_errors: Packets have failed or vanished since the last frame came out.
    """

    def __init__(
        self, context: VideoCodecContext, *, in_decode_order: bool, threads: int = 0
    ) -> None:
        if not context.is_open:
            cores = threads or cv2.getNumThreads()
            context.thread_type, context.thread_count = (
                "AUTO",
                min(cores + (cores > 1), MAX_THREADS),
            )
            context.options = {"max_pixels": str(MAX_PIXELS)}
            if context.name == "hevc":  # It conceals nothing, and hides its errors unless asked.
                context.options["err_detect"] = "explode"
        self.context = context
        # HEVC counts picture order across keyframes, so leaving frames out calls for a flush.
        self.needs_flush = context.name == "hevc"
        self.in_decode_order = in_decode_order
        self.unplaced_errors = False

    def decode(self, packets: Iterable[Packet]) -> Iterator[Decoded]:
        """All the frames of a run of packets. Another run may follow."""
        pending: list[int] = []
        corrupt: list[int] = []
        since_error = REORDER_DEPTH
        self.unplaced_errors = False
        for packet in chain(_without_false_alarms(packets), [None]):
            if packet is not None and not packet.is_discard:
                insort(pending, packet.pts)
                del pending[:-MAX_PENDING]
                if packet.is_corrupt:
                    insort(corrupt, packet.pts)
            try:
                frames = self.context.decode(packet)
            except av.FFmpegError:
                self.unplaced_errors, since_error = True, 0
                continue
            for frame in frames:
                pts, missing = self._place(frame, pending, packet)
                spoiled = bisect_right(corrupt, pts)
                del corrupt[:spoiled]
                damaged = (
                    self.unplaced_errors
                    or spoiled > 0
                    or frame.is_corrupt
                    or bool(frame.decode_error_flags)
                    # Errors surface a little before the place where their frame would be shown.
                    or (missing > 0 and since_error < REORDER_DEPTH)
                )
                self.unplaced_errors, since_error = False, since_error + 1
                yield Decoded(frame, pts, damaged, missing)
        # A few packets give no frame by design, such as second fields.
        self.unplaced_errors |= len(pending) > 2
        self.context.flush_buffers()

    def _place(self, frame: VideoFrame, pending: list[int], latest: Packet) -> tuple[int, int]:
        """The frame's timestamp, and how many packets before it gave no frame."""
        own = frame.pts
        if own is None or self.in_decode_order:
            # Frames take the timestamps in turn. A frame's `dts` is that of the packet that pushed
            # it out of the decoder, which can hold back only so many.
            fed = 0 if frame.dts is None else bisect_right(pending, frame.dts)
            missing = max(fed - 1 - self.context.reorder_depth, 0)
            own = pending[missing] if pending else own or 0
        elif latest and latest.pts in pending and (own - latest.pts) * float(latest.time_base) > 1:
            pending[:] = [each for each in pending if each != own]
            return pending[0], 0  # Its pts is far ahead of the packet just fed: an outlier.
        else:
            missing = bisect_left(pending, own)
        del pending[: missing + (own in pending[missing : missing + 1])]
        return own, missing


def _without_false_alarms(packets: Iterable[Packet]) -> Iterator[Packet]:
    """Where two transport streams were laid end to end, intact packets are flagged as corrupt."""
    packets = iter(packets)
    for packet in packets:
        if not packet.is_corrupt:
            yield packet
            continue
        group = [packet, *islice(packets, 2)]
        if any(each.is_keyframe for each in group[1:]):
            for each in group:
                each.is_corrupt = False
        yield from group
