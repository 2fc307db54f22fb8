"""Drawing a few pictures from across a span while decoding as little as will do."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from av import VideoFrame

from whatmoved.video.read.packets import PacketReader
from whatmoved.video.read.timestamps import Packet

if TYPE_CHECKING:
    from whatmoved.video.read.file import VideoFile

Item = TypeVar("Item")

ENOUGH_KEYFRAMES = 5
KEYFRAME_PIXELS = 20_000_000
"""Keyframes are slow to decode: past this many pixels, fewer are taken."""

RUN_PIXELS = (20_000_000, 100_000_000)
"""The least and the most to decode where keyframes are too few; else a quarter of the span."""

SHORT_SPAN = 4.5
"""In fewer seconds than this, less is decoded: batches hold thousands of such clips."""

MAX_BYTES = 1 << 26


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` evenly spaced items, the first and the last among them."""
    if len(items) <= count:
        return list(items)
    return [items[i * (len(items) - 1) // max(count - 1, 1)] for i in range(count)]


def sample_frames(
    file: "VideoFile", reader: PacketReader, count: int, start: float, end: float
) -> Iterator[VideoFrame]:
    """Keyframes where there are enough; otherwise frames from a short run after each."""
    if count < 1:
        return
    pixels = file.size[0] * file.size[1]
    if file.duration and file.bytes:
        end = min(end, start + MAX_BYTES * file.duration / file.bytes)
    share = (end - start) * file.fps * pixels / 4
    fullness = min((end - start) / SHORT_SPAN, 1)
    least, share = RUN_PIXELS[0] * fullness**2, share * fullness
    budget = max(int(min(max(share, least), RUN_PIXELS[1]) / pixels), 1)
    keyframes = min(count, max(ENOUGH_KEYFRAMES, KEYFRAME_PIXELS // pixels))
    runs = _runs(file, reader, start, end, (end - start) / keyframes, budget)
    decoder = file.decoder(reader)
    if len(runs) >= min(ENOUGH_KEYFRAMES, count):
        runs = runs if file.needs_flush else [[run[0] for run in spread(runs, keyframes)]]
    for run in runs:
        run = run[: max(budget // len(runs), keyframes if len(runs) == 1 else 1)]
        inside = sorted(each.pts for each in run if start <= file.time_of(each.pts) < end)
        wanted = set(spread(inside, max(count // len(runs), 1)))
        is_scarred = False
        for frame, stamp, damaged, _ in decoder.decode(run):
            is_scarred = damaged or (is_scarred and not frame.key_frame)
            if stamp in wanted and not is_scarred:
                wanted.remove(stamp)
                yield frame


def _runs(
    file: "VideoFile", reader: PacketReader, start: float, end: float, spacing: float, length: int
) -> list[list[Packet]]:
    """Up to `length` packets from each of some keyframes, about `spacing` seconds apart."""
    runs: list[list[Packet]] = []
    due, size = -1.0, 0
    for packet in reader.read(file.stamp_of(start)):
        time = file.time_of(packet.pts)
        size += packet.size
        if (time >= end and (packet.is_keyframe or time >= end + 1)) or size > 2 * MAX_BYTES:
            break
        if not runs or (packet.is_keyframe and due <= time):
            runs.append([])
            due = start + (max(time - start, 0) // spacing + 1) * spacing
            if len(runs) == ENOUGH_KEYFRAMES:
                runs, length = [run[:1] for run in runs], 1
        if len(runs[-1]) < length:
            runs[-1].append(packet)
    return runs
