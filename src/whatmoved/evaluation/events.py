"""Scoring a scan's events against spans in which something is known to move."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from whatmoved.errors import InputError
from whatmoved.pipeline import scan
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import Span, merge_spans
from whatmoved.results.folder import is_result_folder
from whatmoved.results.loading import load_scan
from whatmoved.settings import Settings
from whatmoved.settings.times import parse_seconds

SLACK = 1.0
"""Seconds by which a known span's ends may be off."""


@dataclass(frozen=True, slots=True)
class EventScore:
    """How a scan's events agree with known spans. Times are seconds.

    Attributes:
        duration: What was scanned. Spans outside it are not counted.
        known, events: How many spans and events there are.
        missed: The known spans that no event comes within a second of.
        false_alarms: The events that come within a second of no known span.
        covered: The share of the known spans' time that events cover.
        false_time: The time in events that is over a second from any known span. An endless
            event raises no false alarm, but shows here.
    """

    source: str
    duration: float
    known: int
    events: int
    missed: tuple[Span, ...]
    false_alarms: tuple[Span, ...]
    false_alarms_an_hour: float
    covered: float | None
    false_time: float


def evaluate_events(
    path: str | PathLike[str],
    spans: str | PathLike[str] | Sequence[Span],
    settings: Settings | str | PathLike[str] | None = None,
    **options: Any,
) -> EventScore:
    """Scan an input, or read its folder of results, and score the events.

    Args:
        spans: Pairs of start and end in seconds, or a CSV file of them.
        options: As for `scan`.
    """
    known = read_spans(Path(spans)) if isinstance(spans, str | PathLike) else spans
    if is_result_folder(Path(path)):
        return score_events(load_scan(path, tables=False), known)
    return score_events(scan(path, settings, **options), known)


def score_events(result: ScanResult, spans: Sequence[Span]) -> EventScore:
    scanned = [(result.start, result.end)]
    known = [
        (max(start, result.start), min(end, result.end))
        for start, end in sorted(spans)
        if start < result.end and end >= result.start
    ]
    events = [(event.start, event.end) for event in result.events]
    active, busy = merge_spans(events), merge_spans(known)
    near_busy = merge_spans((start - SLACK, end + SLACK) for start, end in busy)
    false_alarms = tuple(span for span in events if not _meets(span, busy))
    busy_time = _overlap(busy, scanned)
    return EventScore(
        result.source,
        result.duration,
        len(known),
        len(events),
        tuple(span for span in known if not _meets(span, active)),
        false_alarms,
        len(false_alarms) / result.duration * 3600,
        _overlap(busy, active) / busy_time if busy_time else None,
        max(result.active_time - _overlap(active, near_busy), 0.0),
    )


def read_spans(path: Path) -> list[Span]:
    """The columns headed `start` and `end`, or the first two of a table without a header."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip(" \t,;")[:1] not in "#"]
    # Where a comma is the decimal mark, spreadsheets part columns by semicolons.
    delimiter = next((mark for mark in "\t;" if numbered and mark in numbered[0][1]), ",")
    spans, columns = [], [0, 1]
    for number, line in numbered:
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
        cells = [cell.strip().lower() for cell in cells]
        if {"start", "end"} <= set(cells):
            columns = [cells.index("start"), cells.index("end")]
            continue
        try:
            texts = [
                cells[at] if delimiter == "," else cells[at].replace(",", ".") for at in columns
            ]
            start, end = map(parse_seconds, texts)
        except (IndexError, ValueError) as error:
            cause = error if isinstance(error, ValueError) else "expected a start and an end"
            raise InputError(f"{path}, line {number}: {cause}") from None
        if end < start:
            raise InputError(f"{path}, line {number}: the end comes before the start")
        spans.append((start, end))
    return spans


def _meets(span: Span, others: Sequence[Span]) -> bool:
    return any(span[0] <= end + SLACK and start - SLACK <= span[1] for start, end in others)


def _overlap(first: Sequence[Span], second: Sequence[Span]) -> float:
    return sum(max(min(a[1], b[1]) - max(a[0], b[0]), 0.0) for a in first for b in second)
