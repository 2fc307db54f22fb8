"""Deciding when a piece may stop, because the next one can take over."""

import math

from whatmoved.labels.boxes import overlap
from whatmoved.parameters import DEFAULTS as p
from whatmoved.pipeline.pieces.plan import Piece
from whatmoved.records.moment import Box, Moment

_SETTLING = p.change_seconds + p.parked_seconds + 2
"""Seconds after which the next piece has got over an object that it took for background."""

_MOVED_OFF = 0.2
"""An object has left its place once its box overlaps the earlier one by less than this."""


class Handover:
    """The next piece may take for background what stays in place during its warm-up.

    So this one runs on until each such object has moved off or gone, for `hold` at most.
    """

    def __init__(self, piece: Piece, hold: float) -> None:
        self._piece, self._hold = piece, hold
        self._places: dict[int, tuple[Box, float]] = {}  # Where each object is, and since when.
        self._time, self._shared, self._doubted = math.inf, 0.0, -math.inf

    def is_due(self, moment: Moment, *, after_gap: bool) -> bool:
        """Take the next moment, and say whether it can be the last."""
        piece, time = self._piece, moment.time
        if time < piece.next_from:
            return False
        self._shared += 0 if after_gap else max(time - self._time, 0)
        self._time = time
        stay = piece.warm_up / 5  # Enough to get into the next piece's first background.
        for found in moment.objects:
            place, since = self._places.get(found.id, (None, 0.0))
            if place is None or overlap(place, found.box) < _MOVED_OFF:
                self._places[found.id] = found.box, self._shared
            elif found.confirmed and since + stay < min(self._shared, piece.warm_up):
                self._doubted = self._shared
        if moment.scene_changed or moment.camera_moving:
            self._doubted = self._shared
        if time < piece.end or self._shared < 0.9 * piece.warm_up:
            return False
        is_overdue = self._shared > piece.warm_up + self._hold
        return is_overdue or self._shared - self._doubted > _SETTLING
