"""Connected regions of a mask, found from its runs so that empty space costs next to nothing."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.kernels.compiler import kernel

Table = NDArray[np.int64]

ROW, START, STOP, LABEL = range(4)
"""Columns of a table of runs."""


@kernel
def find_runs(pixels: NDArray[np.uint8], words: NDArray[np.int64], width: int, runs: Table) -> int:
    """List the runs of non-zero pixels. Returns how many there are, which may be more than fit.

    `pixels` is the flattened mask, and `words` the same memory read eight pixels at a time.
    """
    count = at = 0
    while at < len(pixels):
        if at & 7 == 0:
            word = at >> 3
            while word < len(words) and words[np.uint64(word)] == 0:
                word += 1
            at = word << 3
        if at == len(pixels) or pixels[at] == 0:
            at += 1
            continue
        row = at // width
        start, limit = at, (row + 1) * width
        while at < limit and pixels[at] != 0:
            at += 8 if at & 7 == 0 and at + 8 <= limit and words[at >> 3] == -1 else 1
        if count < len(runs):
            runs[count, ROW] = row
            runs[count, START] = start - row * width
            runs[count, STOP] = at - row * width
        count += 1
    return count


@kernel
def join_runs(runs: Table, count: int, min_width: float, min_height: float, blobs: Table) -> int:
    """Label 8-connected runs alike, and list the blobs that are wide enough or tall enough.

    A blob's row is x1, y1, x2, y2, area, twice the sums of x and of y, and its label.
    Returns the number of blobs.
    """
    above = 0
    for run in range(count):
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
    found = 0
    for run in range(count):
        y, x1, x2, parent = runs[run, ROW], runs[run, START], runs[run, STOP], runs[run, LABEL]
        if parent == run:
            blob = found
            found += 1
            blobs[blob, 0], blobs[blob, 1], blobs[blob, 7] = x1, y, blob
            for column in range(2, 7):
                blobs[blob, column] = 0
        else:
            blob = runs[parent, LABEL]  # Parents come first, so it holds a blob's number by now.
        runs[run, LABEL] = blob
        blobs[blob, 0] = min(blobs[blob, 0], x1)
        blobs[blob, 2] = max(blobs[blob, 2], x2)
        blobs[blob, 3] = y + 1
        blobs[blob, 4] += x2 - x1
        blobs[blob, 5] += (x2 - x1) * (x1 + x2 - 1)
        blobs[blob, 6] += (x2 - x1) * 2 * y
    kept = 0
    for blob in range(found):
        width, height = blobs[blob, 2] - blobs[blob, 0], blobs[blob, 3] - blobs[blob, 1]
        if width >= min_width or height >= min_height:
            for column in range(8):
                blobs[kept, column] = blobs[blob, column]
            kept += 1
    return kept
