"""Analysing a short stretch, to show what the settings do."""

from collections.abc import Generator
from contextlib import closing
from math import inf

from whatmoved.errors import InputError
from whatmoved.pipeline.loop import Analysis
from whatmoved.settings import Settings
from whatmoved.settings.times import timecode
from whatmoved.video import Recording
from whatmoved.web.previews import Json, preview

MAX_LENGTH = 60.0
SHOWN_A_SECOND = 10
WARM_UP = 1.0
"""Seconds analysed unseen before the stretch, so that objects are being followed when it starts."""

PUBLISHED_WARM_UP = 4.0
"""The published methods cannot look ahead, and learn the whole background in this time."""


def analyse(source: Recording, settings: Settings, start: float, length: float) -> Generator[Json]:
    """Previews of a stretch. Every frame is analysed, as in a scan, and some are shown."""
    first = max(start - (WARM_UP if settings.method == "auto" else PUBLISHED_WARM_UP), 0)
    # The end stays open: looking ahead within a few seconds would learn slow objects as background.
    bare = settings.changed(lines=(), zones=(), directions=(), labels=False, only=())
    analysis = Analysis(source, bare.changed(start=first, end=None, fast=False))
    shown = learned = -inf
    with closing(iter(analysis)) as steps:
        for moment, _ in steps:
            if moment.time >= start + min(length, MAX_LENGTH) and shown > -inf:
                break
            if moment.time < max(start, shown + 0.75 / SHOWN_A_SECOND):
                continue
            shown, background = moment.time, None
            if shown >= learned + 1:
                learned, background = shown, analysis.detector.background
            yield preview(moment, mask=True, background=background)
    if shown == -inf:
        raise InputError(f"{source.name}: no frames from {timecode(start)}")
