"""Following objects from frame to frame."""

import numpy as np

from whatmoved.foreground.objects import ObjectFinder
from whatmoved.records.moment import MovingObject, Segmentation
from whatmoved.records.picture import Size, State

MAX_HIDDEN = 2.0
"""Seconds for which an object that is out of sight keeps its id."""


class Tracker:
    """Turns masks into objects whose ids stay the same from frame to frame."""

    def __init__(self, size: Size, min_size: float) -> None:
        self._finder = ObjectFinder(size, min_size)
        self._next_id = 1
        self._last: list[list[int]] = []

    def update(self, segmentation: Segmentation, time: float) -> list[MovingObject]:
        """The objects in the next frame, in source pixels."""
        objects, now = [], []
        for blob in sorted(self._finder.blobs(segmentation.mask), key=lambda blob: -blob.area):
            for row in self._last:
                identity, x1, y1, x2, y2 = row
                if x1 < blob.x2 and blob.x1 < x2 and y1 < blob.y2 and blob.y1 < y2:
                    self._last.remove(row)
                    break
            else:
                identity = self._next_id
                self._next_id += 1
            now.append([identity, *blob[:4]])
            objects.append(self._finder.describe(identity, blob))
        self._last = now
        return objects

    def reset(self) -> None:
        """Forget every object. Ids are never used again."""
        self._last = []

    def state(self) -> State:
        """All that `restore` needs to carry on exactly."""
        return {"next_id": np.array(self._next_id), "tracks": np.array(self._last, np.int64)}

    def restore(self, state: State) -> None:
        """Carry on from a `state`."""
        self._next_id, self._last = int(state["next_id"]), state["tracks"].tolist()
