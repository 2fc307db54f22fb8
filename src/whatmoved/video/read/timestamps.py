"""Rewriting timestamps that are missing, jump or wrap onto one rising clock."""

from collections.abc import Callable
from typing import Any

from av.container import InputContainer
from av.format import Flags

Packet = Any  # PyAV's is generic only in its stubs.

BURST_STEP = 0.0025
"""Seconds. Frames that are stamped closer together than this may have arrived in a burst."""

MAX_PAUSE = 3598.0
"""Seconds. Where the clock may jump, a longer leap, such as daylight saving's, is no pause."""


def is_raw(container: InputContainer) -> bool:
    """Whether the format stores no timestamps at all."""
    form = container.format
    return bool(form.flags & Flags.no_timestamps.value) or form.name.endswith("_pipe")


def may_jump(container: InputContainer) -> bool:
    """Whether a frame's time can be known only by following the clock from the start."""
    return is_raw(container) or bool(container.format.flags & Flags.ts_discont.value)


def in_decode_order(container: InputContainer) -> bool:
    """Whether timestamps tell when a frame is decoded, and not when it is shown."""
    return is_raw(container) or container.format.name in ("avi", "dhav", "asf")


def shift(packet: Packet, ticks: int) -> None:
    """Move a packet's timestamps later."""
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks


class Retimer:
    """Follows a video stream's packets in order. All values are in the stream's ticks.

    Attributes:
        step: The usual distance between frames.
        offset: What is added to the file's own timestamps.
        last: The latest decoding time.
        jumps: The times, as rewritten, at which the file's clock was reset.
        count: The packets that were retimed.
        crowded: Those of them that were stamped at almost the same time as the one before.
        on_jump: Takes each such time, and the file's own timestamp there.
    """

    def __init__(
        self, tick: float, fps: float, *, raw: bool, may_jump: bool, in_decode_order: bool
    ) -> None:
        self._raw, self._may_jump, self._in_decode_order = raw, may_jump, in_decode_order
        self._previous_dts: int | None = None
        self.on_jump: Callable[[int, int], None] | None = None
        self._second = 1 / tick
        self.step = max(self._second / fps, 1.0)
        self.offset = self.count = self.crowded = 0
        self.last: float | None = None
        self.jumps: list[int] = []

    def retime(self, packet: Packet, following: int | None) -> None:
        """Give the packet its `pts`. The next one's `dts` tells a real jump from one bad value."""
        dts, pts = packet.dts, packet.pts
        self.count += 1
        if not self._raw and dts is not None and following is not None:
            self.crowded += 0 <= following - dts < BURST_STEP * self._second
        if dts is None and pts is not None and not self._in_decode_order:
            shift(packet, self.offset)  # Matroska's first packets; the clock starts after them.
        elif self._raw or dts is None or not self._follow(dts, following):
            self.last = 0.0 if self.last is None else self.last + self.step
            packet.pts = packet.dts = round(self.last)
        else:
            self.last = packet.dts = dts + self.offset
            packet.pts = packet.dts if pts is None or self._in_decode_order else pts + self.offset

    def _follow(self, dts: int, following: int | None) -> bool:
        """Adjust to a timestamp, or return False if it is not to be believed."""
        is_stuck, self._previous_dts = dts == self._previous_dts, dts
        if self.last is None:
            return True
        second, own_last = self._second, self.last - self.offset
        step = dts - own_last
        is_leap = abs(step - self.step) > second
        comes_back = following is not None and 0 < following - own_last < 2 * self.step + second
        if step == 0 or is_stuck or (is_leap and comes_back):
            return False
        if step < -second / 4 or (self._may_jump and step > MAX_PAUSE * second):
            self.jumps.append(round(self.last + self.step))
            self.offset = self.jumps[-1] - dts
            if self.on_jump:
                self.on_jump(self.jumps[-1], dts)
        elif step > 0 and not is_leap:
            self.step += (step - self.step) / 8
        return True
