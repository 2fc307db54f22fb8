"""Deciding which frames to trust after damage, and reporting what was not seen."""

from collections import deque
from math import inf

from whatmoved.video.read.packets import Warn

MAX_WAIT = 2.0
"""Seconds of damaged picture that may be passed over while waiting for a keyframe."""

MIN_WAIT = 0.2
"""Seconds of intact frames after which damage is taken to be over."""

MIN_PAUSE = 0.5
"""A longer step between frames is a gap, if it is also several times the recent steps.
At a steady rate, a shorter one is too."""


def clock(seconds: float) -> str:
    """A time for a message: seconds, with hours and minutes beside them once they help."""
    minutes, rest = divmod(int(round(seconds, 2)), 60)
    return f"{seconds:.2f} s" + (f" ({minutes // 60}:{minutes % 60:02}:{rest:02})" * (minutes > 0))


class GapFilter:
    """Follows one reading of a file, frame by frame.

    Damage stays in the picture until the next keyframe. If that is due soon, the frames between
    are passed over. Otherwise scanning goes on, and both the damage and its healing are marked as
    jumps, so that neither is taken for movement.
    """

    def __init__(self, fps: float, warn: Warn, *, since: float | None = None) -> None:
        self._warn = warn
        self._steps = deque([1 / fps], maxlen=8)
        self._previous = since
        self._keyframes = deque([-inf, -inf], maxlen=2)
        self._damaged_at: float | None = None
        self._short_gap: float | None = None
        self._wait_until = self._last_damage = -inf
        self._smeared = self._jumped = False

    def admit(self, time: float, *, keyframe: bool, damaged: bool) -> bool:
        """Whether this frame should be scanned."""
        due = time if self._previous is None else self._previous + self._steps[-1]
        paused = self._note_step(time)
        if damaged:
            # Unbroken damage starts only one wait, or nothing would be scanned.
            if self._damaged_at is None and (paused or time - self._last_damage > MIN_WAIT):
                self._damaged_at, self._smeared = time if paused else min(time, due), True
                self._wait_until = time + MAX_WAIT * self._keyframe_is_due(time)
            self._wait_until, self._last_damage = max(self._wait_until, time + MIN_WAIT), time
        if keyframe and time > self._keyframes[1]:
            self._keyframes.append(time)
        healed = keyframe and not damaged
        if self._damaged_at is not None:
            if time < min(self._wait_until, self._damaged_at + MAX_WAIT) and not healed:
                return False
            self._warn(f"damaged from {clock(self._damaged_at)} to {clock(time)}; not scanned")
            self._damaged_at, self._jumped = None, True
        if healed and self._smeared:
            self._smeared, self._jumped = False, True
        return True

    def take_jump(self) -> bool:
        """Whether the picture may have jumped since the frame admitted before."""
        jumped, self._jumped = self._jumped, False
        return jumped

    def finish(self, *, failed: bool) -> None:
        """The reading is over; `failed` if its last packets gave no frame."""
        since = self._damaged_at if self._damaged_at is not None or not failed else self._previous
        if since is not None:
            self._warn(f"damaged or cut off from {clock(since)}; the rest was not scanned")

    def _keyframe_is_due(self, time: float) -> bool:
        earlier, latest = self._keyframes
        return earlier > -inf and (latest - time) % (latest - earlier) < MAX_WAIT

    def _note_step(self, time: float) -> bool:
        """Whether frames are missing before this one."""
        previous, self._previous = self._previous, time
        if previous is None or time <= previous:
            return False
        step, longest = time - previous, max(self._steps)
        if self._short_gap is not None and step < self._steps[-1] / 2:  # Not a change of rate.
            self._report_gap(self._short_gap, previous)
        self._short_gap = None
        paused = step > 3.5 * longest and step > MIN_PAUSE
        if paused:
            self._report_gap(previous, time)
        elif step > 3.5 * longest and longest < 1.2 * min(self._steps) and len(self._steps) > 4:
            self._short_gap = previous
        self._steps.append(step)
        return paused

    def _report_gap(self, start: float, end: float) -> None:
        self._jumped = self._smeared = True
        if self._damaged_at is None:
            self._warn(f"no frames from {clock(start)} to {clock(end)}")
