"""Tracks as arrays with one row a frame: what the store holds, and all that the rules read.

A long track comes in pieces. Each begins with the last row of the one before.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from whatmoved.records.moment import Box

Rows = NDArray[Any]

SIGHTING = np.dtype(
    [
        ("time", "<f8"),
        ("frame", "<u4"),
        ("step", "<f4"),  # Seconds for which the frame shows.
        ("box", "<u2", 4),
        ("centroid", "<f4", 2),
        ("area", "<u4"),
        ("flags", "<u4"),
    ]
)
MOVING, EARLY, INTERPOLATED = 1, 2, 4
"""Flags. An early sighting is from before the object was confirmed."""

FIELDS = 11
"""Numbers in a sighting, in the order above."""

_TAIL = 0.25
"""A tail pulls the box's centre away from the body about five times as far as the centroid."""


def as_sightings(numbers: Any) -> Rows:
    """Sightings from `FIELDS` numbers each."""
    table = np.reshape(numbers, (-1, FIELDS))
    rows = np.empty(len(table), SIGHTING)
    rows["time"], rows["frame"], rows["step"] = table[:, :3].T
    rows["box"], rows["centroid"] = table[:, 3:7].clip(0, 0xFFFF), table[:, 7:9]
    rows["area"], rows["flags"] = table[:, 9:].T
    return rows


def anchor_of(anchor: str, box: Any, centroid: Any) -> tuple[Any, Any]:
    """The point that crosses lines and enters zones, from numbers or from arrays of them."""
    across, down = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    if anchor in ("centre", "bottom"):
        return across, box[3] - 0.5 if anchor == "bottom" else down
    x, y = centroid[0] + 0.5, centroid[1] + 0.5  # From a pixel's number to its middle.
    return (x + _TAIL * (x - across), y + _TAIL * (y - down)) if anchor == "body" else (x, y)


class Batch:
    """Pieces of several tracks, end to end.

    Attributes:
        pieces: Each piece's key in its source.
        tracks: Each piece's track.
        firsts, lasts: Each piece's first and last row.
    """

    def __init__(
        self, rows: Rows, pieces: Sequence[int], tracks: Sequence[int], lengths: Sequence[int]
    ) -> None:
        self.rows, self.pieces, self.tracks = rows, np.array(pieces), np.array(tracks)
        self.lasts = np.cumsum(lengths) - 1
        self.firsts = self.lasts + 1 - np.array(lengths)

    @cached_property
    def times(self) -> Rows:
        return np.ascontiguousarray(self.rows["time"])

    @cached_property
    def box(self) -> Rows:
        """4 × N: x1, y1, x2, y2."""
        return self.rows["box"].T.astype(np.float32, order="C")

    def anchors(self, anchor: str) -> tuple[Rows, Rows]:
        x, y = anchor_of(anchor, self.box, self.rows["centroid"].T)
        return x.astype(float), y.astype(float)  # As precise as in a live count.

    def piece_of(self, rows: Rows) -> Rows:
        return np.searchsorted(self.lasts, rows)

    def changes(self, values: Rows) -> Rows:
        """True where a value differs from the one before it in the same piece."""
        changed = np.empty(len(values), bool)
        np.not_equal(values[1:], values[:-1], out=changed[1:])
        changed[self.firsts] = False
        return changed


class Tracks(Protocol):
    """Where `survey` reads tracks from."""

    def batches(self) -> Iterator[Batch]:
        """Every piece, with those of one track in a row and in order."""

    def box(self, piece: int, row: int) -> Box: ...
