"""Finding the frames that one file repeats from the end of the file before it."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise

import cv2

from whatmoved.records.picture import Image
from whatmoved.video.source import Recording

CLOCK_SLACK = 1.1
"""Seconds by which two start times, each a whole second, may misstate an overlap."""

SAME = 16
CHANGED = 2 * SAME
"""The most levels by which two encodings of a thumbnail differ, and the least that is movement."""

SNIPPET_FRAMES = 8
THUMBNAIL_WIDTH = 240

Thumbnail = tuple[float, Image]
"""A frame's time, and its small picture."""


def repeated_seconds(before: Recording, length: float, after: Recording, claimed: float) -> float:
    """How much of the start of `after` is also in `before`, which is `length` seconds long.

    Start times are rounded and often wrong, so they only say where to search: `claimed` is the
    overlap that they imply. The pictures decide. A still scene matches anywhere, so it counts only
    if its noise repeats exactly.
    """
    if before.size != after.size:
        return 0.0
    for snippet, tolerance in _snippets(after, claimed + CLOCK_SLACK):
        expected = length - claimed + snippet[0][0]
        found = _locate(snippet, before, expected, tolerance)
        if found is not None and (start := found - snippet[0][0]) > -0.5 / before.fps:
            return length - start if _all_same(before, start, after) else 0.0
    return 0.0


def _snippets(file: Recording, end: float) -> Iterator[tuple[Sequence[Thumbnail], int]]:
    """Runs of frames that would be recognised elsewhere, each with the difference allowed."""
    recent: deque[Thumbnail] = deque(maxlen=SNIPPET_FRAMES)
    for count, thumbnail in enumerate(_thumbnails(file, 0.0, end), 1):
        recent.append(thumbnail)
        if count == 1:
            first = thumbnail[1]
        if _difference(first, thumbnail[1]) > CHANGED:
            yield list(recent), SAME
            return
        if count == SNIPPET_FRAMES and all(_difference(a[1], b[1]) for a, b in pairwise(recent)):
            yield list(recent), 0


def _locate(
    snippet: Sequence[Thumbnail], file: Recording, near: float, tolerance: int
) -> float | None:
    """The time at which the snippet starts in the file, if it does so near the time given."""
    end = near + CLOCK_SLACK + snippet[-1][0] - snippet[0][0] + 1 / file.fps
    window = list(_thumbnails(file, max(near - CLOCK_SLACK, 0.0), end))
    matches = (
        (max(_difference(a[1], b[1]) for a, b in zip(snippet, window[i:], strict=False)), time)
        for i, (time, _) in enumerate(window[: max(len(window) - len(snippet) + 1, 0)])
    )
    error, time = min(matches, default=(tolerance + 1, 0.0))
    return time if error <= tolerance else None


def _all_same(before: Recording, start: float, after: Recording) -> bool:
    """Something that recurs, such as a blinking light, matches the snippet but not the rest."""
    tail = _thumbnails(before, max(start - 0.5 / before.fps, 0.0), None)
    pairs = zip(tail, _thumbnails(after, 0.0, None), strict=False)
    return all(_difference(a[1], b[1]) <= SAME for a, b in pairs)


def _thumbnails(file: Recording, start: float, end: float | None) -> Iterator[Thumbnail]:
    width, height = file.size
    shrink = max(width / THUMBNAIL_WIDTH, 4)
    size = max(round(width / shrink), 1), max(round(height / shrink), 1)
    with closing(file.decode(start, end)) as frames:
        for frame in frames:
            planes = frame.picture.planes()
            pixels = frame.picture.array() if planes is None else planes.y
            yield frame.time, cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _difference(a: Image, b: Image) -> float:
    return cv2.norm(a, b, cv2.NORM_INF) if (a.shape, a.dtype) == (b.shape, b.dtype) else 255
