"""Which track left or removed a thing, from where confirmed objects have lately been."""

from collections import deque

from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.moment import Box, MovingObject

_INTERVAL = 0.2
"""Seconds between the boxes that are kept."""


class Carriers:
    """Holds each confirmed object's boxes for a minute."""

    def __init__(self) -> None:
        self._paths: dict[int, deque[tuple[float, Box]]] = {}
        self._moved_at: dict[int, float] = {}

    def __bool__(self) -> bool:
        return bool(self._paths)

    def see(self, found: MovingObject, time: float) -> None:
        if found.moving or found.id not in self._paths:
            self._moved_at[found.id] = time
        if found.id not in self._paths:
            self._paths[found.id] = deque([(time, found.box)])
        elif time - self._paths[found.id][-1][0] > _INTERVAL - 1e-3:
            self._paths[found.id].append((time, found.box))

    def forget(self, now: float) -> None:
        for track, path in list(self._paths.items()):
            while len(path) > 1 and path[1][0] < now - p.backlog_seconds:
                path.popleft()
            if len(path) == 1 and path[0][0] < now - p.backlog_seconds:
                del self._paths[track], self._moved_at[track]

    def present(self, now: float) -> list[tuple[Box, bool]]:
        """The box of each object in view, and whether it has long been at rest."""
        return [
            (path[-1][1], now - self._moved_at[track] > p.parked_seconds)
            for track, path in self._paths.items()
            if now - path[-1][0] < p.pause_seconds
        ]

    def rests_in(self, box: Box, now: float) -> bool:
        return any(_shared(box, its) for its, _ in self.present(now))

    def who(self, box: Box, time: float, *, is_left: bool) -> int | None:
        """The track that brought or took the thing, unless it came or went by itself."""
        carrier, most = None, 0
        for track, path in self._paths.items():
            # In the order from the thing at rest to the thing on its way.
            boxes = [its for at, its in path if abs(at - time) <= p.change_seconds]
            boxes = boxes[::-1] if is_left else boxes
            touching = [its for its in boxes if _shared(box, its)]
            if p.carrier_ratio * max(map(_area, touching), default=0) < _area(box):
                continue
            if all(_is_same(box, its) for its in boxes):
                continue  # The thing's own track, which began or ended with the change.
            if _is_same(box, boxes[0]) and max(map(_area, touching)) < p.carrier_ratio * _area(
                boxes[0]
            ):
                return None
            if (overlap := sum(_shared(box, its) for its in touching)) > most:
                carrier, most = track, overlap
        return carrier

    def let_go(self, track: int, box: Box, since: float) -> float:
        """When the track last covered most of a thing that has lain there since this time.

        That is a second later at most, as a track may stay behind with the thing.
        """
        held = (at for at, its in self._paths[track] if 2 * _shared(box, its) > _area(box))
        return min(max([since, *held]), since + p.pause_seconds)


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _shared(a: Box, b: Box) -> int:
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def _is_same(a: Box, b: Box) -> bool:
    """Whether their intersection is over half of their union."""
    return 3 * _shared(a, b) > _area(a) + _area(b)
