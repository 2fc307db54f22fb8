"""Drawing a few pictures from across a span while decoding as little as will do."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from av import VideoFrame

from whatmoved.video.read.decoder import Decoder
from whatmoved.video.read.timestamps import Packet

ENOUGH_KEYFRAMES = 5
KEYFRAME_PIXELS = 20_000_000
"""Keyframes are slow to decode: past this many pixels, fewer are taken."""

RUN_PIXELS = (20_000_000, 100_000_000)
"""The least and the most to decode where keyframes are too few; else a quarter of the span."""

SHORT_SPAN = 4.5
"""In fewer seconds than this, less is decoded: batches hold thousands of such clips."""

MAX_BYTES = 1 << 26


def spread[Item](items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` evenly spaced items, the first and the last among them."""
    if len(items) <= count:
        return list(items)
    return [items[i * (len(items) - 1) // max(count - 1, 1)] for i in range(count)]


def sample_frames(
    packets: Iterable[Packet],
    decoder: Decoder,
    time_of: Callable[[int], float],
    count: int,
    span: tuple[float, float],
    pixels: int,
    fps: float,
) -> Iterator[VideoFrame]:
    """Keyframes where there are enough; otherwise frames from a short run after each."""
    start, end = span
    share = (end - start) * fps * pixels / 4
    fullness = min((end - start) / SHORT_SPAN, 1)
    least, share = RUN_PIXELS[0] * fullness**2, share * fullness
    budget = max(int(min(max(share, least), RUN_PIXELS[1]) / pixels), 1)
    keyframes = min(count, max(ENOUGH_KEYFRAMES, KEYFRAME_PIXELS // pixels))
    timed = ((time_of(packet.pts), packet) for packet in packets)
    runs = _runs(timed, start, end, (end - start) / keyframes, budget)
    if len(runs) >= min(ENOUGH_KEYFRAMES, count):
        runs = runs if decoder.needs_flush else [[run[0] for run in spread(runs, keyframes)]]
    for run in runs:
        run = run[: max(budget // len(runs), keyframes if len(runs) == 1 else 1)]
        inside = sorted(each.pts for each in run if start <= time_of(each.pts) < end)
        wanted = set(spread(inside, max(count // len(runs), 1)))
        is_smeared = False
        for frame, pts, damaged, _ in decoder.decode(run):
            is_smeared = damaged or (is_smeared and not frame.key_frame)
            if pts in wanted and not is_smeared:
                wanted.remove(pts)
                yield frame


def _runs(
    timed: Iterable[tuple[float, Packet]], start: float, end: float, spacing: float, length: int
) -> list[list[Packet]]:
    """Up to `length` packets from each of some keyframes, about `spacing` seconds apart."""
    runs: list[list[Packet]] = []
    due, size = -1.0, 0
    for time, packet in timed:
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
