"""Following objects from frame to frame."""

from functools import cache

import numpy as np

from whatmoved.records.moment import MovingObject, Segmentation
from whatmoved.records.picture import Size, State
from whatmoved.regions.components import BlobFinder
from whatmoved.tracking.association import (
    choose_homes,
    join_pieces,
    locate_crowded,
    predict,
    regain,
)
from whatmoved.tracking.merges import settle_groups
from whatmoved.tracking.objects import make_objects
from whatmoved.tracking.splitting import COLUMNS
from whatmoved.tracking.targets import TARGET
from whatmoved.tracking.updates import SIGHTING, list_sightings, settle_singles

_MAX_RIVALS = 8


class Tracker:
    """Turns masks into objects whose ids stay the same from frame to frame.

    Blobs are not objects: one object may show as several, and several as one. So each followed
    object, a target, has a predicted box and a look, by which it claims its share of the blobs.

    Args:
        size: The source's width and height. Masks may be smaller.
        min_size: The shortest that an object's longer side may be, in source pixels.
        prepare: Get the kernels ready now, and not when each is first needed.
    """

    def __init__(self, size: Size, min_size: float, *, prepare: bool = True) -> None:
        if prepare:
            _prepare_kernels()
        self._size = int(size[0]), int(size[1])
        self._finder = BlobFinder(size, min_size)
        self._targets = np.zeros(0, TARGET)
        self._count, self._next_id, self._time = 0, 1, np.nan
        self._rivals = np.empty((_MAX_RIVALS, 4))
        self._profile = np.empty((2, COLUMNS))

    def update(self, segmentation: Segmentation, time: float) -> list[MovingObject]:
        """The objects in the next frame, in source pixels. `time` is in seconds."""
        time = float(time)
        elapsed = time - self._time if time > self._time else 0.0
        self._time = time
        if segmentation.scene_changed:
            self.reset()
        mask = np.ascontiguousarray(segmentation.mask)
        runs, blobs = self._finder.find(mask)
        count = self._count
        if not count and not len(blobs):
            return []
        planes = np.ascontiguousarray(segmentation.planes[:3])
        # A target may be cut in two, and two that share a blob may find four newcomers in it.
        self._make_room(3 * count + len(blobs))
        table, rivals = self._targets, self._rivals
        targets = table[:count]

        crowded = predict(targets, blobs, elapsed)
        if crowded:
            locate_crowded(targets, blobs, mask, planes, rivals, time)
        housed, taken = choose_homes(targets, blobs, runs)
        free = join_pieces(targets, blobs, runs) if len(blobs) > 1 else len(blobs) - taken
        while free and taken < count and regain(targets, blobs, mask, planes, rivals, time):
            pass
        if housed > taken:
            count = settle_groups(table, count, blobs, runs, mask, time, elapsed)
        count = settle_singles(table, count, blobs, runs, mask, planes, self._profile, time)

        self._count, shown, self._next_id = list_sightings(
            table[:count], self._sightings, mask, self._size, time, elapsed, self._next_id
        )
        scale = self._size[0] / mask.shape[1], self._size[1] / mask.shape[0]
        return make_objects(self._sightings[:shown], runs, scale)

    def reset(self) -> None:
        """Forget every object. Ids are never used again."""
        self._count = 0

    def state(self) -> State:
        """All that `restore` needs to carry on exactly."""
        return {
            "next_id": np.array(self._next_id),
            "time": np.array(self._time),
            "targets": self._targets[: self._count].copy().view(np.uint8),
        }

    def restore(self, state: State) -> None:
        """Carry on from a `state`."""
        targets = np.ascontiguousarray(state["targets"]).view(TARGET)
        self._make_room(len(targets))
        self._targets[: len(targets)], self._count = targets, len(targets)
        self._next_id, self._time = int(state["next_id"]), float(state["time"])

    def _make_room(self, count: int) -> None:
        if count > len(self._targets):
            old, self._targets = self._targets[: self._count], np.zeros(2 * count, TARGET)
            self._targets[: len(old)] = old
            self._sightings = np.empty(2 * count, SIGHTING)


@cache
def _prepare_kernels() -> None:
    """Compile or load every kernel at the start, so that none stalls a live stream later."""
    tracker = Tracker((9, 1), 1, prepare=False)
    for time, row in enumerate(["101000000", "111000001"]):  # Two merge as a third appears.
        mask = np.array([[*map(int, row)]], np.uint8)
        tracker.update(Segmentation(mask, mask[None]), time)
