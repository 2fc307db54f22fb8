"""Measuring an animal's path: distance and immobility, by zone and by interval."""

from collections.abc import Iterator, Sequence

import numpy as np

from whatmoved.activity.ruler import Ruler
from whatmoved.activity.sightings import Rows, anchor_of
from whatmoved.records.activity import ZoneVisit
from whatmoved.records.animals import Animal, Bout, Measure, Unit
from whatmoved.records.spans import Span, common_spans
from whatmoved.settings.activity import ActivitySettings


def smoothed(times: Rows, path: Rows, seconds: float) -> Rows:
    """The centred moving average of a path, over the samples within half of `seconds` of each.

    The window narrows towards the ends, which would otherwise be drawn inward.
    """
    reach = np.minimum(seconds / 2, np.minimum(times - times[0], times[-1] - times)) + 1e-6
    low, high = np.searchsorted(times, times - reach), np.searchsorted(times, times + reach)
    sums = np.concatenate([np.zeros((1, 2)), np.cumsum(path - path[0], axis=0)])
    return np.asarray(path[0] + (sums[high] - sums[low]) / (high - low)[:, None])


class Trial:
    """One animal's trial.

    Args:
        visits: Its own.

    Attributes:
        seen: The seconds for which it was in sight.
    """

    def __init__(
        self,
        identity: int,
        sightings: Rows,
        visits: Sequence[ZoneVisit],
        settings: ActivitySettings,
        ruler: Ruler,
    ) -> None:
        unit: Unit = "cm" if ruler.unit == "m" else "px"
        factor = 100 if unit == "cm" else 1
        boxes = sightings["box"].astype(float)
        anchors = anchor_of(settings.anchor, boxes.T, sightings["centroid"].T.astype(float))
        path = np.column_stack(ruler.project(*anchors)) * factor
        if (known := np.isfinite(path[:, 0])).any():  # The rest is above the ground's horizon.
            sightings, boxes, path = sightings[known], boxes[known], path[known]
        times, path = sightings["time"].copy(), np.nan_to_num(path)
        sides = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        length = float(np.median(sides * ruler.scales(boxes))) * factor
        steps = np.hypot(*np.diff(smoothed(times, path, settings.smoothing), axis=0).T)
        self._travelled = np.append(0, np.cumsum(steps))
        self.animal = Animal(identity, times, path, length, float(self._travelled[-1]), unit)
        is_still = steps < settings.immobile_speed * length * np.diff(times)
        self._bouts = [
            (start, end)
            for start, end in _runs(times, is_still)
            if end - start >= settings.min_bout
        ]
        self._unseen = _runs(times, np.diff(sightings["frame"]) > 1)
        self.seen = self.animal.end - self.animal.start - _length(self._unseen)
        self._visits = {z.name: [v for v in visits if v.zone == z.name] for z in settings.zones}

    def bouts(self, spans: Sequence[Span]) -> list[Bout]:
        return [Bout(self.animal.id, *span) for span in common_spans(self._bouts, spans)]

    def measures[Kind: Measure](self, kind: type[Kind], spans: Sequence[Span]) -> Iterator[Kind]:
        """Over these spans: anywhere, and then in each zone."""
        animal, start, end = self.animal, spans[0][0], spans[-1][1]
        places: dict[str | None, list[Span]] = {None: [(animal.start, animal.end)]}
        places |= {zone: [(v.start, v.end) for v in own] for zone, own in self._visits.items()}
        for zone, stays in places.items():
            there = common_spans(stays, spans)
            ends = np.interp(np.reshape(there, (-1, 2)), animal.times, self._travelled)
            seconds, distance = _length(there), float(np.diff(ends).sum())
            visits = [] if zone is None else self._visits[zone]
            yield kind(
                *(animal.id, zone, start, end, seconds, distance),
                speed=distance / seconds if seconds else None,
                immobile=_length(common_spans(self._bouts, there)),
                bouts=_count_within([bout[0] for bout in self._bouts], there),
                entries=_count_within([each.start for each in visits if each.entered], spans),
                latency=there[0][0] - start if there else None,
                unseen=_length(common_spans(self._unseen, there)),
                unit=animal.unit,
            )


def _runs(times: Rows, flags: Rows) -> list[Span]:
    """The spans of consecutive steps that are flagged."""
    edges = times[np.flatnonzero(np.diff(flags, prepend=False, append=False))].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _length(spans: Sequence[Span]) -> float:
    return float(sum(end - start for start, end in spans))


def _count_within(times: Sequence[float], spans: Sequence[Span]) -> int:
    return int((np.searchsorted(np.ravel(spans), times, side="right") % 2).sum())
