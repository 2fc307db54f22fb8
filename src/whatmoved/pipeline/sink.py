"""What the loop feeds."""

from collections.abc import Callable, Sequence
from typing import Protocol

from whatmoved.records.activity import Happening
from whatmoved.records.moment import Moment


class Sink(Protocol):
    """Takes findings as they are made. Whoever opens a sink also closes it."""

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        """Take one frame, and what began or ended at it."""

    def finish(self, happenings: Sequence[Happening]) -> None:
        """Take what the end of the input closed."""


class Relay:
    """A `Sink` that passes each happening to a function."""

    def __init__(self, listener: Callable[[Happening], object]) -> None:
        self._listener = listener

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self.finish(happenings)

    def finish(self, happenings: Sequence[Happening]) -> None:
        for happening in happenings:
            self._listener(happening)
