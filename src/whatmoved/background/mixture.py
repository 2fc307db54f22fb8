"""How a mixture lies in memory, and the steps that every mixture model shares.

Pixels are taken in groups of 16. Components are kept in rank order, each rank in its own stretch
of memory, so that a group reads only the ranks that it uses.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whatmoved.records.picture import State
from whatmoved.saving import refill
from whatmoved.simd.compiler import inlined
from whatmoved.simd.lanes import Flags, Lanes, any_of, where
from whatmoved.simd.memory import (
    WIDTH,
    Bytes,
    Channels,
    Floats,
    aligned_zeros,
    load,
    load_planes,
    prefetch,
    store,
)

AHEAD = 6
"""How many groups ahead memory is asked for."""


class Components(NamedTuple):
    """Every pixel's Gaussians.

    Attributes:
        weights: Ranks × groups × 16. An unused component has weight 0.
        shapes: Ranks × groups × (1 + channels) × 16: the variance, then the mean.
        counts: For each group, how many ranks any of its pixels uses.
    """

    weights: Floats
    shapes: Floats
    counts: Bytes

    @classmethod
    def empty(cls, ranks: int, pixels: int, channels: int) -> Components:
        groups = -(-pixels // WIDTH)
        if groups % 16 == 0 and groups > 1000:
            groups += 5  # Ranks a multiple of 4 KiB apart would fight over the same cache sets.
        shapes = aligned_zeros((ranks, groups, 1 + channels, WIDTH))
        return cls(aligned_zeros((ranks, groups, WIDTH)), shapes, np.zeros(groups, np.uint8))

    @contextmanager
    def sparing(self, pixels: NDArray[np.intp]) -> Iterator[None]:
        """Undo what the block does to the components of these pixels."""
        group, lane = np.divmod(pixels, WIDTH)
        saved = self.weights[:, group, lane], self.shapes[:, group, :, lane], self.counts[group]
        yield
        self.weights[:, group, lane], self.shapes[:, group, :, lane] = saved[:2]
        self.counts[group] = np.maximum(self.counts[group], saved[2])

    def fill(self, state: State) -> None:
        """Copy saved arrays in, refusing any that would lead a kernel outside its memory."""
        refill(self._asdict(), state)
        if self.counts.max() > len(self.weights):
            raise ValueError("it counts more components than it holds")


def whole_groups(image: NDArray[Any]) -> NDArray[Any]:
    """The image's numbers in one read-only row, padded to a whole number of groups."""
    spare = -(image.shape[0] * image.shape[1]) % WIDTH
    row = image.ravel()
    if spare:
        row = np.concatenate([row, np.zeros(spare * image[0, 0].size, row.dtype)])
    row.flags.writeable = False  # One type, and so one compilation, for every caller's array.
    return row


@inlined
def load_shape(shapes: Floats, slot: int, channels: Channels) -> tuple[Lanes, Lanes]:
    """The variance and mean in a slot, which is rank × groups + group."""
    at = slot * (1 + len(channels)) * WIDTH
    return load(shapes, at), load_planes(shapes, at + WIDTH, channels)


@inlined
def store_shape(
    shapes: Floats, slot: int, channels: Channels, variance: Lanes, mean: Lanes
) -> None:
    at = slot * (1 + len(channels)) * WIDTH
    store(shapes, at, variance)
    store(shapes, at + WIDTH, mean)


@inlined
def fetch_shape(shapes: Floats, slot: int, channels: Channels) -> None:
    for field in range(1 + len(channels)):
        prefetch(shapes, (slot * (1 + len(channels)) + field) * WIDTH)


@inlined
def fetch_ahead(
    weights: Floats, shapes: Floats, counts: Bytes, group: int, channels: Channels, means: int
) -> None:
    """Ask for a later group's weights and variances, and for the means of `means` ranks."""
    groups, fields = len(counts), 1 + len(channels)
    group = min(group + AHEAD, groups - 1)
    for rank in range(int(np.int64(counts[group]))):
        slot = rank * groups + group
        prefetch(weights, slot * WIDTH)
        prefetch(shapes, slot * fields * WIDTH)
        if rank < means:
            for field in range(1, fields):
                prefetch(shapes, (slot * fields + field) * WIDTH)


@inlined
def put_last(
    weights: Floats,
    shapes: Floats,
    group: int,
    count: int,
    channels: Channels,
    waiting: Flags,
    new_weight: Lanes,
    new_variance: float,
    new_mean: Lanes,
) -> None:
    """Put a new component in the last rank in use, over the lightest if there is no room."""
    slot = (count - 1) * weights.shape[1] + group
    store(weights, slot * WIDTH, where(waiting, new_weight, load(weights, slot * WIDTH)))
    variance, mean = load_shape(shapes, slot, channels)
    variance, mean = where(waiting, new_variance, variance), where(waiting, new_mean, mean)
    store_shape(shapes, slot, channels, variance, mean)


@inlined
def scale_weights(weights: Floats, group: int, count: int, factor: Lanes) -> None:
    for rank in range(count):
        at = (rank * weights.shape[1] + group) * WIDTH
        store(weights, at, load(weights, at) * factor)


@inlined
def restore_order(
    weights: Floats, shapes: Floats, group: int, count: int, channels: Channels
) -> None:
    """Restore rank order. Only one component a pixel has gained, so one pass upwards is enough."""
    groups = weights.shape[1]
    for rank in range(count - 1, 0, -1):
        lower = rank * groups + group
        rises = load(weights, lower * WIDTH) > load(weights, (lower - groups) * WIDTH)
        if any_of(rises):
            swap(weights, shapes, lower - groups, lower, channels, rises)


@inlined
def ranks_in_use(weights: Floats, group: int, count: int) -> int:
    """`count`, less the last ranks if they have emptied."""
    groups = weights.shape[1]
    while count > 1 and not any_of(load(weights, ((count - 1) * groups + group) * WIDTH) > 0):
        count -= 1
    return count


@inlined
def swap(
    weights: Floats, shapes: Floats, upper: int, lower: int, channels: Channels, lanes: Flags
) -> None:
    """Exchange two slots' components in the given lanes."""
    _exchange(weights, upper * WIDTH, lower * WIDTH, lanes)
    fields = 1 + len(channels)
    for field in range(fields):
        _exchange(shapes, (upper * fields + field) * WIDTH, (lower * fields + field) * WIDTH, lanes)


@inlined
def _exchange(array: Floats, here: int, there: int, lanes: Flags) -> None:
    mine, theirs = load(array, here), load(array, there)
    store(array, here, where(lanes, theirs, mine))
    store(array, there, where(lanes, mine, theirs))
