"""Undoing what a piece learns wrongly from its first seconds."""

from collections.abc import Sequence

from whatmoved.detector import Detector
from whatmoved.labels.boxes import grown, union
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.activity import Happening
from whatmoved.records.moment import Box, Moment


class WarmUp:
    """The sink that calms the place of whoever comes into view early in a piece.

    Until they are confirmed, their stirs are much of what is known of that place. It would stay
    restless for minutes, and the next person to stand there would seem to be at rest.
    """

    def __init__(self, detector: Detector) -> None:
        # Or the next to rest in the same place, and look the same, would pass for background.
        detector.distrust_start(detector.settings.hold_at(1 / detector.fps))
        self._detector = detector
        self._start: float | None = None
        self._waiting: dict[int, tuple[float, Box]] = {}

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self._start = moment.time if self._start is None else self._start
        if (age := moment.time - self._start) > p.restless_seconds:
            return
        for found in moment.objects:
            if found.doubt:
                self._waiting.setdefault(found.id, (age, found.box))
            elif found.id in self._waiting:
                born, first = self._waiting.pop(found.id)
                box = grown(union(first, found.box), 0.1)
                self._detector.calm(box, 1 - born / p.restless_seconds)

    def finish(self, happenings: Sequence[Happening]) -> None:
        pass
