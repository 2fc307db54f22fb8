"""What candidates have done so far, kept until each is confirmed or set aside."""

import math
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.activity import SetAside
from whatmoved.records.moment import MovingObject


class Sighting(NamedTuple):
    """An object in a frame, which shows from `start` to `end`."""

    start: float
    end: float
    frame: int
    found: MovingObject


def _at_rest(found: MovingObject) -> MovingObject:
    """A copy that is not moving. No rule reads an outline, so none is traced for it."""
    outline = np.empty((0, 2), np.int32)
    return MovingObject(
        found.id, found.box, found.area, found.centroid, outline, found.doubt, False
    )


class Candidates:
    """Holds each candidate's last minute.

    Attributes:
        counts: How many have been set aside, by reason.
        on_set_aside: Is told of each of them.
    """

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.on_set_aside: Callable[[SetAside], object] = lambda _: None
        self._pending: dict[int, tuple[float, deque[Sighting]]] = {}

    def add(self, sighting: Sighting) -> None:
        if sighting.found.id not in self._pending:
            self._pending[sighting.found.id] = sighting.start, deque()
        past = self._pending[sighting.found.id][1]
        past.append(sighting)
        while past[0].start < sighting.start - p.backlog_seconds:
            past.popleft()

    def confirm(self, identity: int) -> list[Sighting]:
        """Give up a candidate's sightings, if it ever was one.

        Only its last stretch of movement counts as moving: the earlier ones led nowhere.
        """
        past = list(self._pending.pop(identity)[1]) if identity in self._pending else []
        since = None
        for row in reversed(range(len(past))):
            if (each := past[row]).found.moving:
                if since is None or since - each.end <= p.pause_seconds:
                    since = each.start
                else:
                    past[row] = each._replace(found=_at_rest(each.found))
        return past

    def set_aside(self, unseen_since: float) -> None:
        """End the candidates that were last seen before this time."""
        for identity, (start, past) in list(self._pending.items()):
            last = past[-1]
            if last.start < unseen_since and (reason := last.found.doubt):
                del self._pending[identity]
                self.counts[reason] += 1
                self.on_set_aside(SetAside(identity, start, last.end, reason, last.found.box))

    def moving_since(self, time: float) -> float:
        """When the oldest appeared of those in view that are new enough to be confirmed soon."""
        starts = (start for start, past in self._pending.values() if past[-1].start == time)
        return min((start for start in starts if time - start < p.pause_seconds), default=math.inf)
