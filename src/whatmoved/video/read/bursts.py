"""Timestamps that tell when frames were received or written, and not when they were taken."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Literal

from whatmoved.video.read.timestamps import BURST_STEP, Packet

Stamping = Literal["regular", "bunched", "frozen"]
"""Bunched frames were stamped many at a time. Frozen timestamps never advance."""

JUDGED_FRAMES = 300
MAX_BURST = 5.0
"""The most seconds of video that a burst is taken to hold."""


def judge_stamping(timestamps: Sequence[int], tick: float, rate: float | None) -> Stamping:
    """Tell faulty timestamps from a high-speed camera's, which are close together but even.

    Args:
        rate: Frames a second, if the encoder stated that.
    """
    steps = [(b - a) * tick for a, b in pairwise(sorted(timestamps))]
    if not steps or 2 * sum(step < BURST_STEP for step in steps) < len(steps):
        return "regular"
    if max(steps) > 8 * BURST_STEP and min(steps) < sum(steps) / len(steps) / 8:
        return "bunched"
    is_frozen = sum(steps) == 0 or (rate is not None and sum(steps) < len(steps) / rate / 8)
    return "frozen" if is_frozen else "regular"


def spread_bursts(
    packets: Iterable[Packet], index: int, tick: float, fps: float
) -> Iterator[Packet]:
    """Space the frames of each burst evenly up to the next, or at their usual rate before a pause.

    Args:
        index: The video stream's. Other packets keep their times and their places.
    """
    step = 1 / (fps * tick)
    held: list[Packet] = []
    burst: list[Packet] = []
    first = last = 0
    for packet in chain(packets, [None]):
        if packet is not None and packet.stream_index != index:
            held.append(packet)
            continue
        own = None if packet is None else _timestamp(packet, last)
        is_full = len(burst) >= MAX_BURST * fps
        if burst and (own is None or is_full or abs(own - last) * tick >= BURST_STEP):
            even = 0.0 if own is None else (own - first) / len(burst)
            used = even if step / 3 < even < 3 * step else step
            step = used if len(burst) > 2 else step
            for number, frame in enumerate(burst):
                frame.pts = frame.dts = first + round(number * used)
                frame.duration = round(used)
            yield from held
            held, burst = [], []
        if own is not None:
            first, last = first if burst else own, own
            held.append(packet)
            burst.append(packet)
    yield from held


def _timestamp(packet: Packet, otherwise: int) -> int:
    return next((each for each in (packet.dts, packet.pts) if each is not None), otherwise)
