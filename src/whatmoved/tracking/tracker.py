"""Following objects from frame to frame."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.moment import MovingObject, Segmentation
from whatmoved.records.picture import Image, Size, State
from whatmoved.regions.components import BlobFinder, join_across
from whatmoved.saving import nest, pick, refill
from whatmoved.tracking.association import associate
from whatmoved.tracking.confirmation import confirm
from whatmoved.tracking.merges import place_merged
from whatmoved.tracking.motion import MotionMap
from whatmoved.tracking.objects import make_objects
from whatmoved.tracking.pieces import join_pieces
from whatmoved.tracking.sizes import new_sizes
from whatmoved.tracking.splitting import new_profile
from whatmoved.tracking.targets import TARGET
from whatmoved.tracking.update import SIGHTING, list_sightings, update_lone


class Tracker:
    """Turns masks into objects whose ids stay the same from frame to frame.

    Blobs are not objects: one object may show as several, and several as one. So each followed
    object, a target, has a predicted box and an appearance, by which it claims its share of them.

    Args:
        size: The source's width and height. Masks may be smaller.
        min_size: The shortest that an object's longer side may be, in source pixels.
        prepare: Get the kernels ready now, and not when each is first needed.
    """

    def __init__(self, size: Size, min_size: float, *, prepare: bool = True) -> None:
        if prepare:
            _prepare_kernels()
        self._size = int(size[0]), int(size[1])
        self._finder, self._uncut_finder = BlobFinder(size, min_size), BlobFinder(size, min_size)
        self._targets = np.zeros(0, TARGET)
        self._count, self._next_id, self._time = 0, 1, np.nan
        self._profile = new_profile()
        self._shape: tuple[int, ...] = ()

    def update(
        self, segmentation: Segmentation, time: float, uncut: Image | None = None
    ) -> list[MovingObject]:
        """The objects in the next frame, in source pixels. `time` is in seconds.

        Args:
            uncut: The mask before ignored areas were blanked, across which blobs stay joined.
        """
        time = float(time)
        elapsed = time - self._time if time > self._time else 0.0
        self._time = time
        mask = np.ascontiguousarray(segmentation.mask)
        if segmentation.scene_changed or segmentation.camera_moving:
            self.reset()
            self._shape = ()
        if not self._shape:
            self._learn_anew(mask.shape)
        planes, motion = np.ascontiguousarray(segmentation.planes[:3]), self._motion
        step = motion.compare(planes[0], time)
        runs, blobs = self._finder.find(mask)
        if uncut is not None and len(blobs) > 1:
            join_across(runs, blobs, *self._uncut_finder.find(np.ascontiguousarray(uncut)))
        count, shown, packed = self._count, 0, p.packed
        if count or len(blobs):
            # A target may be cut in two, and two that share a blob may find four newcomers in it.
            self._make_room(3 * count + len(blobs))
            table, sizes = self._targets, self._sizes
            associate(table[:count], blobs, runs, mask, planes, time, elapsed, packed)
            join_pieces(table[:count], blobs, runs, sizes, packed)
            found = blobs, runs, mask, planes
            count = place_merged(table, count, *found, sizes, time, elapsed, packed)
            targets = table[: update_lone(table, count, *found, sizes, self._profile, time, packed)]
            cells = motion.stirs, motion.restlessness, motion.cell, motion.age
            confirm(targets, mask, sizes, *cells, step, time, packed)
            self._count, shown, self._next_id = list_sightings(
                targets, self._sightings, mask, self._size, time, elapsed, self._next_id, packed
            )
        if step:
            motion.learn(step, self._travellers())
        if not shown:
            return []
        scale = self._size[0] / mask.shape[1], self._size[1] / mask.shape[0]
        return make_objects(self._sightings[:shown], runs, scale)

    def reset(self) -> None:
        """Forget every object. Ids are never used again."""
        self._count = 0

    def calm(self, box: Iterable[float], share: float) -> None:
        """Forget a share of the restlessness in a box of source pixels."""
        cells = self._motion.restlessness
        scale = np.tile(np.divide(cells.shape[::-1], self._size), 2)
        x1, y1, x2, y2 = np.rint([*box] * scale).clip(0).astype(int).tolist()
        cells[y1:y2, x1:x2] *= 1 - share

    def state(self) -> State:
        """All that `restore` needs to carry on exactly."""
        state = {
            "next_id": np.array(self._next_id),
            "count": np.array(self._count),
            "time": np.array(self._time),
            "shape": np.array(self._shape, np.int64),
            "targets": self._targets[: self._count].copy(),
        }
        if self._shape:
            state |= {"sizes": self._sizes} | nest("motion", self._motion.state())
        return state

    def restore(self, state: State) -> None:
        """Carry on from a `state`."""
        targets = state["targets"]
        is_whole = len(targets) == state["count"] and len(state["shape"]) in (0, 2)
        if targets.dtype != TARGET or not is_whole:
            raise ValueError("its tracks are of another form")
        self._make_room(len(targets))
        self._targets[: len(targets)], self._count = targets, len(targets)
        self._next_id, self._time = int(state["next_id"]), float(state["time"])
        if shape := tuple(state["shape"].tolist()):
            self._learn_anew(shape)
            refill({"sizes": self._sizes}, state)
            self._motion.restore(pick("motion", state))

    def _learn_anew(self, shape: tuple[int, ...]) -> None:
        self._shape, self._motion, self._sizes = shape, MotionMap(shape), new_sizes(shape[0])

    def _travellers(self) -> Image:
        """The boxes of the targets that have travelled."""
        targets = self._targets[: self._count]
        boxes = np.array([targets[side] for side in ("x1", "y1", "x2", "y2")]).T
        return np.asarray(boxes[targets["travelled_at"] > -np.inf])

    def _make_room(self, count: int) -> None:
        if count > len(self._targets):
            old, self._targets = self._targets[: self._count], np.zeros(2 * count, TARGET)
            self._targets[: len(old)] = old
            self._sightings = np.empty(2 * count, SIGHTING)


@cache
def _prepare_kernels() -> None:
    """Compile or load every kernel at the start, so that none stalls a live stream later."""
    mask = np.array([[1, 0, 1]], np.uint8)
    Tracker((3, 1), 1, prepare=False).update(Segmentation(mask, mask[None]), 0, mask)
