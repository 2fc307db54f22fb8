"""Connected regions of a mask, found from its runs so that empty space costs next to nothing."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whatmoved.geometry import Bounds
from whatmoved.records.picture import Size
from whatmoved.simd.compiler import inlined, kernel
from whatmoved.simd.stretches import STRETCH, lowest_bit, nonzero_bits

Table = NDArray[np.int64]

ROW, START, STOP, LABEL = range(4)
"""Columns of a table of runs."""

BLOB = np.dtype(
    [(name, "f8") for name in ("x1", "y1", "x2", "y2", "area", "sum_x", "sum_y")]
    + [
        ("lowest", "f8"),  # The greatest y2 up to this row, which makes the table searchable.
        ("cost", "f8"),  # What its owner pays for it.
        ("number", "i8"),  # Its row once the small blobs are gone, or -1.
        ("owner", "i8"),  # The first target in it, or -1.
    ]
)
"""Rows are ordered by y1, and a blob's row is the label of its runs."""


class Part(NamedTuple):
    """Some of a blob's pixels: their box, their number and the sums of their centres."""

    box: Bounds
    area: float
    sum_x: float
    sum_y: float


MAX_BLOBS = 4000


class BlobFinder:
    """Finds the connected regions of masks.

    Args:
        size: The source's width and height. Masks may be smaller.
        min_size: The shortest that a blob's longer side may be, in source pixels.
        most: In a mask with more blobs than this, the largest are kept.
    """

    def __init__(self, size: Size, min_size: float, *, most: int = MAX_BLOBS) -> None:
        self._most = most
        self._least = min_size / size[0], min_size / size[1]
        self._make_room(1024)

    def find(self, mask: NDArray[np.uint8], *, of_zeros: bool = False) -> tuple[Table, Any]:
        """The tables of runs and of blobs, which are valid until the next call."""
        height, width = mask.shape
        pixels = mask.ravel()
        while (count := find_runs(pixels, width, -of_zeros, self._runs)) > len(self._runs):
            self._make_room(2 * count)
        runs = self._runs[:count]
        least = self._least[0] * width - 1e-9, self._least[1] * height - 1e-9
        found = join_runs(runs, self._blobs, *least, 0.0) if count else 0
        if found > self._most:
            areas = np.sort(self._blobs["area"][:found])
            area = min(areas[-self._most - 1] + 1, areas[-1])
            found = min(join_runs(runs, self._blobs, *least, area), self._most)
        return runs, self._blobs[:found]

    def _make_room(self, runs: int) -> None:
        self._runs: Table = np.empty((runs, 4), np.int64)
        self._blobs = np.empty(runs, BLOB)


@kernel
def find_runs(pixels: NDArray[np.uint8], width: int, flip: int, runs: Table) -> int:
    """List the runs in a flattened mask. Returns how many there are, which may be more than fit.

    They are of non-zero pixels if `flip` is 0, and of zeros if it is -1.
    """
    count = start = inside = row = 0
    for base in range(0, len(pixels) + 1, STRETCH):
        if base + STRETCH <= len(pixels):
            bits = nonzero_bits(pixels, base) ^ flip
        else:
            bits = 0
            for at in range(base, len(pixels)):
                bits |= ((pixels[at] != 0) != (flip != 0)) << (at - base)
        changes = bits ^ (bits << 1 | inside)
        while changes:
            stop = base + lowest_bit(changes)
            changes &= changes - 1
            while inside and start < stop:
                while start >= (row + 1) * width:
                    row += 1
                end = min(stop, (row + 1) * width)
                if count < len(runs):
                    runs[count, ROW] = row
                    runs[count, START], runs[count, STOP] = start - row * width, end - row * width
                count, start = count + 1, end
            start, inside = stop, 1 - inside
    return count


@kernel
def join_runs(runs: Table, blobs: Any, width: float, height: float, area: float) -> int:
    """Label 8-connected runs alike, and return the number of blobs.

    A blob is kept if it has this width or this height, and this area. Other runs get label -1.
    """
    _connect(runs)
    found = 0
    for run in range(len(runs)):
        y, x1, x2 = float(runs[run, ROW]), float(runs[run, START]), float(runs[run, STOP])
        parent = runs[run, LABEL]  # Parents come first, so one holds its blob's row by now.
        runs[run, LABEL] = found if parent == run else runs[parent, LABEL]
        blob = blobs[runs[run, LABEL]]
        if parent == run:
            found += 1
            blob.x1, blob.y1, blob.x2 = x1, y, x2
            blob.area = blob.sum_x = blob.sum_y = 0.0
        blob.x1, blob.x2, blob.y2 = min(blob.x1, x1), max(blob.x2, x2), y + 1
        blob.area += x2 - x1
        blob.sum_x += (x2 - x1) * (x1 + x2) / 2
        blob.sum_y += (x2 - x1) * (y + 0.5)
    kept, lowest = 0, 0.0
    for row in range(found):
        blob = blobs[row]
        blob.number = blob.owner = -1
        if (blob.x2 - blob.x1 >= width or blob.y2 - blob.y1 >= height) and blob.area >= area:
            blob.lowest = lowest = max(lowest, blob.y2)
            blob.number = kept
            kept += 1
    for run in range(len(runs)):
        runs[run, LABEL] = blobs[runs[run, LABEL]].number
    for row in range(found):
        if blobs[row].number >= 0:
            blobs[blobs[row].number] = blobs[row]
    return kept


@inlined
def _connect(runs: Table) -> None:
    """Point each run's label at an earlier run of its blob, or at itself if it is the first."""
    above = 0
    for run in range(len(runs)):
        runs[run, LABEL] = root = run
        row = runs[run, ROW] - 1
        while runs[above, ROW] < row or (
            runs[above, ROW] == row and runs[above, STOP] < runs[run, START]
        ):
            above += 1
        other = above
        while runs[other, ROW] == row and runs[other, START] <= runs[run, STOP]:
            top = other
            while runs[top, LABEL] != top:
                top = runs[top, LABEL]
            lowest = min(root, top)
            runs[root, LABEL] = runs[top, LABEL] = runs[other, LABEL] = lowest
            root = lowest
            other += 1


@inlined
def blobs_near(blobs: Any, box: Bounds) -> tuple[int, int]:
    """A range of rows that holds every blob that overlaps the box."""
    first, last = 0, len(blobs)
    while first < last:
        middle = (first + last) >> 1
        first, last = (middle + 1, last) if blobs[middle].lowest <= box[1] else (first, middle)
    while last < len(blobs) and blobs[last].y1 < box[3]:
        last += 1
    return first, last


@inlined
def first_run(runs: Table, y: float) -> int:
    """The first run whose middle is at or below this height."""
    first, last = 0, len(runs)
    while first < last:
        middle = (first + last) >> 1
        first, last = (middle + 1, last) if runs[middle, ROW] + 0.5 < y else (first, middle)
    return first


@inlined
def part_within(runs: Table, label: int, box: Bounds) -> Part:
    """The pixels of a blob whose centres are in the box."""
    left, right = np.ceil(box[0] - 0.5), np.ceil(box[2] - 0.5)
    x1, y1, x2, y2 = right, box[3], left, box[1]
    area = sum_x = sum_y = 0.0
    run = first_run(runs, box[1])
    while run < len(runs) and runs[run, ROW] + 0.5 < box[3]:
        if runs[run, LABEL] == label:
            start, stop = max(float(runs[run, START]), left), min(float(runs[run, STOP]), right)
            if start < stop:
                y2 = runs[run, ROW] + 1.0
                x1, y1, x2 = min(x1, start), y1 if area else y2 - 1, max(x2, stop)
                area += stop - start
                sum_x += (stop - start) * (start + stop) / 2
                sum_y += (stop - start) * (y2 - 0.5)
        run += 1
    return Part((x1, y1, x2, y2), area, sum_x, sum_y)


@inlined
def whole(blob: Any) -> Part:
    return Part((blob.x1, blob.y1, blob.x2, blob.y2), blob.area, blob.sum_x, blob.sum_y)


@inlined
def absorb(runs: Table, blobs: Any, label: int, piece_label: int) -> None:
    """Make one blob a piece of another, and leave its row empty."""
    blob, piece = blobs[label], blobs[piece_label]
    run = first_run(runs, piece.y1)
    while run < len(runs) and runs[run, ROW] < piece.y2:
        if runs[run, LABEL] == piece_label:
            runs[run, LABEL] = label
        run += 1
    blob.x1, blob.y1 = min(blob.x1, piece.x1), min(blob.y1, piece.y1)
    blob.x2, blob.y2 = max(blob.x2, piece.x2), max(blob.y2, piece.y2)
    blob.area += piece.area
    blob.sum_x += piece.sum_x
    blob.sum_y += piece.sum_y
    piece.area, piece.owner = 0.0, -1
    for row in range(label, len(blobs)):
        blobs[row].lowest = max(blobs[row].lowest, blob.y2)


@kernel
def join_across(runs: Table, blobs: Any, uncut_runs: Table, uncut_blobs: Any) -> None:
    """Join the blobs that are one in `uncut_runs`, a mask from which theirs was cut."""
    outer = 0
    for run in range(len(runs)):
        while uncut_runs[outer, ROW] < runs[run, ROW] or uncut_runs[outer, STOP] < runs[run, STOP]:
            outer += 1
        label = runs[run, LABEL]
        if label >= 0 and uncut_runs[outer, LABEL] >= 0:
            uncut = uncut_blobs[uncut_runs[outer, LABEL]]
            if uncut.owner < 0:
                uncut.owner = label
            elif uncut.owner != label:
                absorb(runs, blobs, uncut.owner, label)
