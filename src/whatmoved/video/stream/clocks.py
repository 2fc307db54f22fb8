"""One rising clock for all the connections of a stream, and its offset from the time of day."""

from collections import deque
from datetime import datetime
from fractions import Fraction
from math import inf
from time import time as wall_time

from whatmoved.video.read.timestamps import Packet

TIME_BASE = Fraction(1, 90_000)
MIN_STEP = 0.001
MAX_REORDER = 1.0
MAX_LEAD = 2.0
"""Seconds by which a timestamp may outrun the time that really passed."""

WINDOW = 20.0
"""Seconds of the sliding minimum that finds the least delayed packet, which sets the offset."""


class StreamClock:
    """Follows the camera's timestamps while they are plausible, and arrival times otherwise.

    Attributes:
        time: The latest frame's, in seconds from the first.
    """

    def __init__(self) -> None:
        self.time = 0.0
        self._arrival: float | None = None
        self._offset: float | None = None
        self._step = 0.04
        self._origins: deque[tuple[float, float]] = deque()
        self._origin = wall_time()
        self._has_pts = self._trusted = False

    @property
    def started_at(self) -> datetime:
        """The local time of day at time 0. It shifts as the camera's clock drifts from ours."""
        return datetime.fromtimestamp(self._origin).astimezone()

    def connect(self, fps: float, *, has_pts: bool, trusted: bool) -> None:
        """A new connection: whether it has timestamps, and whether they may outrun real time."""
        self._has_pts, self._trusted, self._offset = has_pts, trusted, None
        self._step = 1 / fps
        self._origins.clear()

    def place_video(self, packet: Packet, arrival: float) -> float:
        """Move a packet onto this clock, and return its time."""
        pts, lag = self._read(packet)
        least = self._step if self._has_pts else MIN_STEP
        waited = 0.0 if self._arrival is None else max(arrival - self._arrival, least)
        time = self.time + waited
        if pts is not None and self._offset is not None:
            step = pts + self._offset - self.time
            if step and -MAX_REORDER < step < (inf if self._trusted else waited + MAX_LEAD):
                time = pts + self._offset
        if pts is not None:
            self._offset = time - pts
        self._write(packet, time, lag, TIME_BASE)
        if time > self.time:
            self._step += (min(time - self.time, 4 * self._step) - self._step) / 4
        packet.duration = round(self._step / TIME_BASE)
        self.time, self._arrival = max(time, self.time), arrival
        self._sync_wall_clock(arrival)
        return time

    def place_audio(self, packet: Packet) -> float | None:
        """The same for audio, which has no time until the video has."""
        pts, _ = self._read(packet)
        if pts is None or self._offset is None:
            return None
        self._write(packet, pts + self._offset, 0.0, packet.time_base)
        return pts + self._offset

    def _read(self, packet: Packet) -> tuple[float | None, float | None]:
        """The packet's pts, and its pts minus its dts, in seconds."""
        if packet.pts is None or not self._has_pts:
            return None, 0.0
        tick = float(packet.time_base)
        return packet.pts * tick, None if packet.dts is None else (packet.pts - packet.dts) * tick

    @staticmethod
    def _write(packet: Packet, time: float, lag: float | None, time_base: Fraction) -> None:
        tick = float(time_base)
        packet.time_base, packet.pts = time_base, round(time / tick)
        packet.dts = None if lag is None else round((time - lag) / tick)

    def _sync_wall_clock(self, arrival: float) -> None:
        origin, origins = wall_time() - self.time, self._origins
        if self._trusted and self.time > MAX_LEAD:
            return  # It may be a recording, which comes faster than it was made.
        while origins and origins[-1][1] >= origin:
            origins.pop()
        origins.append((arrival, origin))
        while origins[0][0] < arrival - WINDOW:
            origins.popleft()
        self._origin = origins[0][1]
