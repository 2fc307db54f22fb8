"""Where to cut. It depends on the recording and the settings, never on the machine."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whatmoved.records.spans import Span, common_spans, merge_spans
from whatmoved.settings import Settings
from whatmoved.video import Recording
from whatmoved.video.read.file import VideoFile
from whatmoved.video.read.joined import JoinedRecording

WARM_UP = 30.0
"""Seconds in which a piece learns its background, restlessness and usual sizes,"""
WARM_UP_FRAMES = 100
"""and the fewest frames."""

OVERHEAD = 0.05
"""The share of processor time that warming up and starting workers may add."""

_START_PIXELS, _FRAME_PIXELS = 400e6, 120e3
"""What a worker's start and a frame's analysis cost, in pixels decoded."""

_HOLDS = 5
"""A piece may run on for `hold`, so it is at least this many times as long."""


class Piece(NamedTuple):
    """Seconds into the recording.

    Attributes:
        warm_from: Where reading begins.
        start, end: Its share. The last piece's end is infinite.
        next_from: Where the next piece begins reading.
        warm_up: The footage that this needs to have seen before it takes over.
        length: The footage in its share, without pauses between files.
    """

    warm_from: float
    start: float
    end: float
    next_from: float
    warm_up: float
    length: float


def plan_pieces(source: Recording, settings: Settings) -> list[Piece]:
    """Two or more pieces, or none if the recording is to be scanned whole."""
    # These write every frame in order, or remember for longer than any warm-up.
    if settings.video or settings.masks or settings.method != "auto" or not settings.learn:
        return []
    warm_up = max(WARM_UP, WARM_UP_FRAMES / source.fps)
    start_up = _START_PIXELS / (source.fps * (math.prod(source.size) + _FRAME_PIXELS))
    usual = max((warm_up + start_up) / OVERHEAD, _HOLDS * settings.hold_at(1 / source.fps))
    spans = _footage(source, settings, settings.piece_length or usual)
    reached = np.cumsum([0.0, *(end - start for start, end in spans)])
    if settings.piece_length:
        count = round(reached[-1] / settings.piece_length)
    else:  # Each seam is paid for by one `usual`. An even number keeps two cores busy to the end.
        count = int(reached[-1] / usual + 1) // 2 * 2
    if count < 2:
        return []

    def time_after(footage: float) -> float:
        span = int(np.searchsorted(reached, max(footage, 0), "right")) - 1
        return float(spans[span][0] + max(footage, 0) - reached[span])

    length = float(reached[-1]) / count
    cuts = [(time_after(n * length - warm_up), time_after(n * length)) for n in range(1, count)]
    cuts = [(settings.span[0], settings.span[0]), *cuts, (math.inf, math.inf)]
    return [
        Piece(warm_from, start, end, next_from, warm_up, length)
        for (warm_from, start), (next_from, end) in pairwise(cuts)
    ]


def _footage(source: Recording, settings: Settings, least: float) -> list[Span]:
    """The spans that are to be scanned, if they may come to `least` seconds."""
    start, end = settings.span
    wanted = start, math.inf if end is None else end
    if wanted[1] - start < least or math.isinf(least):
        return []
    if isinstance(source, JoinedRecording):
        parts = list(source.parts(start, end))
        if not all(isinstance(part.recording, VideoFile) for part in parts):
            return []
        return common_spans(merge_spans((part.start, part.end) for part in parts), [wanted])
    if not isinstance(source, VideoFile) or not source.path.is_file():
        return []
    if (source.duration or 0) - start < least:
        return []
    # Headers may overstate. For a file without an index, this also finds where to enter it.
    return common_spans([(0, source.measure()[0])], [wanted])
