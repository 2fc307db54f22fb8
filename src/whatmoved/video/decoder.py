"""Packets to frames in the order shown, each with its timestamp and a word on damage."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import NamedTuple

import av
import cv2
from av import VideoFrame
from av.video.codeccontext import VideoCodecContext

from whatmoved.records.picture import MAX_PIXELS
from whatmoved.video.packets import Packet

MAX_THREADS = 12
REORDER_DEPTH = 16
"""The most frames by which codecs let decoding run ahead of showing."""


class Decoded(NamedTuple):
    frame: VideoFrame
    stamp: int
    damaged: bool


class Decoder:
    """Carries on past bad packets.

    Args:
        threads: Cores to use; by default OpenCV's number, which the kernels follow too.

    Attributes:
        unplaced_errors: Packets have failed since the last frame came out.
    """

    def __init__(
        self, context: VideoCodecContext, *, in_decode_order: bool, threads: int = 0, **options: str
    ) -> None:
        if not context.is_open:
            cores = threads or cv2.getNumThreads()
            context.thread_type, context.thread_count = (
                "AUTO",
                min(cores + (cores > 1), MAX_THREADS),
            )
            context.options = {"max_pixels": str(MAX_PIXELS), **options}
            if context.name == "hevc":  # It conceals nothing, and hides its errors unless asked.
                context.options["err_detect"] = "explode"
        self.context = context
        self.in_decode_order = in_decode_order
        self.unplaced_errors = False

    def decode(self, packets: Iterable[Packet]) -> Iterator[Decoded]:
        """All the frames of a run of packets. Another run may follow."""
        pending: list[int] = []
        corrupt: set[int] = set()
        since_error = REORDER_DEPTH
        self.unplaced_errors = False
        for packet in chain(packets, [None]):
            if packet is not None:
                heappush(pending, packet.pts)
                if packet.is_corrupt:
                    corrupt.add(packet.pts)
            try:
                frames = self.context.decode(packet)
            except av.FFmpegError:
                self.unplaced_errors, since_error = True, 0
                continue
            for frame in frames:
                stamp, missing = self._place(frame, pending)
                damaged = (
                    self.unplaced_errors
                    or frame.is_corrupt
                    or bool(frame.decode_error_flags)
                    # Errors surface a little before the place where their frame would be shown.
                    or (missing and since_error < REORDER_DEPTH)
                )
                if corrupt and min(corrupt) <= stamp:
                    damaged, corrupt = True, {each for each in corrupt if each > stamp}
                self.unplaced_errors, since_error = False, since_error + 1
                yield Decoded(frame, stamp, damaged)
        self.context.flush_buffers()

    def _place(self, frame: VideoFrame, pending: list[int]) -> tuple[int, bool]:
        """The frame's timestamp, and whether packets before it gave no frame."""
        own, missing = frame.pts, False
        # Where timestamps count decoding order, frames take them in turn; keyframes realign that.
        in_turn = own is None or (self.in_decode_order and not frame.key_frame)
        while not in_turn and own is not None and pending and pending[0] < own:
            heappop(pending)
            missing = True
        if in_turn or (pending and pending[0] == own):
            own = heappop(pending) if pending else own
        elif self.in_decode_order and pending:  # Frames shown before this keyframe took its turn.
            own = heappop(pending)
        return own or 0, missing
