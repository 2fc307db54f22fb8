"""A store's tracks, measured under given settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from whatmoved.activity.linking import link_animals
from whatmoved.activity.paths import Samples
from whatmoved.activity.ruler import Ruler
from whatmoved.activity.sightings import Rows
from whatmoved.records.activity import Track
from whatmoved.records.result import ScanResult
from whatmoved.results.importing import add_whole
from whatmoved.results.store import Store, new_store


class Catalogue:
    """Columns with one entry a track, in the order of their ids.

    Attributes:
        store: Holds these tracks. In an animal study, they are the animals.
        scanned: The scan's own store.
        animals: In an animal study, the animal that each of the scan's tracks became part of.
            Each animal's longest track comes first.
        pixels: The longer side of the median box.
        sizes, distances: As `Track` has them.
    """

    def __init__(
        self, store: Store, ruler: Ruler, scanned: Store, animals: dict[int, int] | None
    ) -> None:
        self.store, self.ruler, self.scanned, self.animals = store, ruler, scanned, animals
        *columns, self.colours, self.labels = list(zip(*store.tracks(), strict=True)) or [()] * 11
        numbers = np.array(columns, float)
        self.ids, self.starts, self.ends = numbers[0].astype(np.int64), numbers[1], numbers[2]
        self.pixels = numbers[3:5].max(axis=0)
        self.sizes = (numbers[3:5] * ruler.scales(numbers[5:].T)).T

    @cached_property
    def distances(self) -> Rows:
        distances = np.zeros(len(self.ids))
        for tracks, lengths, boxes in self.store.waypoints():
            steps, ends = np.append(self.ruler.steps(boxes), 0), np.cumsum(lengths)
            steps[ends - 1] = 0  # From one piece to the next is no step.
            np.add.at(distances, self.rows(tracks), np.add.reduceat(steps, ends - lengths))
        return distances

    @property
    def speeds(self) -> Rows:
        durations = self.ends - self.starts
        return np.asarray(self.distances / np.where(durations > 0, durations, np.inf))

    def rows(self, tracks: Rows | list[int] | int) -> Rows:
        """Where these tracks are in the columns."""
        return np.asarray(np.searchsorted(self.ids, tracks))

    def track(self, identity: int) -> Track:
        """With its samples, which are read now."""
        row, samples = int(self.rows(identity)), Samples(thin=self.animals is None)
        for piece in self.store.pieces(identity):
            samples.add(piece)
        (times, boxes), (width, height) = samples.finish(), self.sizes[row].tolist()
        return Track(
            *(identity, times, boxes, (width, height), float(self.distances[row]), self.ruler.unit),
            colours=tuple(self.colours[row].split()),
            label=self.labels[row],
        )


def whole_track(store: Store, identity: int) -> Rows:
    """All of a track's sightings."""
    pieces = enumerate(store.pieces(identity))
    return np.concatenate([piece[1:] if number else piece for number, piece in pieces])


@contextmanager
def catalogue_of(store: Store, result: ScanResult) -> Iterator[Catalogue]:
    """The tracks under the result's settings, joined into its `animals` if it has any."""
    ruler, count = Ruler(result.settings, result.size), result.settings.animals
    if count is None:
        yield Catalogue(store, ruler, store, None)
        return
    rows = {row[0]: row for row in store.tracks()}
    found = link_animals({track: whole_track(store, track) for track in rows}, count)
    animals = {track: number for number, each in enumerate(found, 1) for track in each.tracks}
    with new_store() as joined:
        for number, animal in enumerate(found, 1):
            *_, colours, label = rows[animal.tracks[0]]
            add_whole(joined, number, animal.sightings, colours.split(), label)
        yield Catalogue(joined, ruler, store, animals)
