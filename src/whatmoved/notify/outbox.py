"""Handing messages to a receiver that may be slow or absent, without waiting for it."""

import logging
from collections import deque
from math import inf
from threading import Condition, Thread
from time import monotonic
from typing import Protocol

from whatmoved.results.rows import Row

log = logging.getLogger("whatmoved")

CAPACITY = 10_000
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 8.0


class DeliveryError(Exception):
    """A message did not arrive. It is given up once it has failed like this `tries` times.

    Args:
        retry_after: Seconds for which the receiver has asked to be left alone.
    """

    def __init__(self, cause: str, *, tries: float = inf, retry_after: float = 0.0) -> None:
        super().__init__(cause)
        self.tries, self.retry_after = tries, retry_after


class Recipient(Protocol):
    name: str

    def deliver(self, message: Row) -> None:
        """Return once the message has arrived, or raise a `DeliveryError`."""

    def close(self) -> None: ...


class Outbox:
    """Delivers in order on its own thread. Past `CAPACITY`, the oldest waiting message is lost.

    Attributes:
        delivered, lost: Counts of messages.
    """

    def __init__(self, recipient: Recipient) -> None:
        self.delivered = self.lost = 0
        self.recipient = recipient
        self._waiting: deque[Row] = deque()
        self._changed = Condition()
        self._is_sending = self._is_closing = self._is_closed = False
        self._trouble: str | None = None
        self._has_overflowed = False
        self._not_before = 0.0
        self._thread = Thread(target=self._run, name="whatmoved-outbox", daemon=True)
        self._thread.start()

    def put(self, message: Row) -> None:
        with self._changed:
            self._waiting.append(message)
            if len(self._waiting) > CAPACITY:
                self._waiting.popleft()
                self.lost += 1
                if not self._has_overflowed:
                    self._has_overflowed = True
                    self._report(f"{CAPACITY:,} messages are waiting; the oldest are dropped")
            self._changed.notify_all()

    def flush(self, seconds: float) -> bool:
        """Say that no more will come, and wait this long at most. Whether nothing is left to do."""
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def close(self) -> None:
        """Give up what still waits, and report all that was not delivered."""
        with self._changed:
            self.lost += len(self._waiting) + self._is_sending
            self._is_closing = self._is_closed = True
            self._waiting.clear()
            self._changed.notify_all()
        self.recipient.close()
        if self.lost:
            self._report(f"{self.lost} of {self.lost + self.delivered} messages were not delivered")

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closing)
                if not self._waiting:
                    return
                message, self._is_sending = self._waiting.popleft(), True
            arrived = self._send(message)
            with self._changed:
                if arrived is None or self._is_closed:
                    return
                self.delivered, self.lost = self.delivered + arrived, self.lost + (not arrived)
                self._is_sending = False
                self._has_overflowed &= bool(self._waiting)

    def _send(self, message: Row) -> bool | None:
        """Whether it arrived, or None if the recipient is still absent at closing time."""
        pause, failures = FIRST_PAUSE, 0
        while self._wait_as_asked():
            is_last_try = self._is_closing
            try:
                self.recipient.deliver(message)
            except DeliveryError as error:
                self._not_before = monotonic() + error.retry_after
                failures += error.tries < inf
                if str(error) != self._trouble and not self._is_closed:
                    self._trouble = str(error)
                    self._report(f"cannot deliver: {error}")
                if failures >= error.tries:
                    return False
                if is_last_try and not error.retry_after:
                    return None
                with self._changed:
                    self._changed.wait_for(lambda: self._is_closing, pause)
                pause = min(2 * pause, LONGEST_PAUSE)
            else:
                if self._trouble:
                    self._trouble = None
                    self._report(f"delivering again; {self.lost} given up so far")
                return True
        return None

    def _wait_as_asked(self) -> bool:
        """Sit out the receiver's Retry-After, even while closing. Whether it is still open."""
        with self._changed:
            closed = self._changed.wait_for(lambda: self._is_closed, self._not_before - monotonic())
        return not closed

    def _report(self, news: str) -> None:
        log.warning("%s: %s", self.recipient.name, news)
