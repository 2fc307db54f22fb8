"""Holding a scan of the scene against what is known to happen in it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from whatmoved.demo import scene
from whatmoved.records.result import ScanResult

TOLERANCE = 0.5
"""Seconds by which an event's start or end may be off: objects come into view bit by bit."""


class Check(NamedTuple):
    name: str
    known: str
    found: str
    is_right: bool


def checks(result: ScanResult) -> Iterator[Check]:
    known, found = scene.true_events(), [(event.start, event.end) for event in result.events]
    on_time = len(known) == len(found) and all(
        abs(a - b) <= TOLERANCE
        for spans in zip(known, found, strict=True)
        for a, b in zip(*spans, strict=True)
    )
    yield Check("Events", _spans(known), _spans(found), on_time)
    for line, counts in scene.true_counts().items():
        words = "{forward} forward, {backward} backward".format
        yield _equal(f"Line {line}", words(**counts), words(**result.counts[line]))
    yield _equal("Objects", str(len(scene.TRAVELLERS)), str(result.track_count))


def _equal(name: str, known: str, found: str) -> Check:
    return Check(name, known, found, known == found)


def _spans(spans: Iterable[tuple[float, float]]) -> str:
    return ", ".join(f"{start:.1f}-{end:.1f} s" for start, end in spans) or "none"
