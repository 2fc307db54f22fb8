"""What Review shows of all scanned inputs together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.intake import Intake
from whatmoved.records.activity import Event
from whatmoved.records.result import ScanResult
from whatmoved.render.drawing import Pen, colour_of, drawable
from whatmoved.render.report.thumbnails import WIDTH, thumbnail_path
from whatmoved.results.files import encode_image
from whatmoved.results.layout import TABLE_NAMES
from whatmoved.results.rows import clock_rows
from whatmoved.settings import Settings
from whatmoved.settings.times import timecode
from whatmoved.web.editing import editable
from whatmoved.web.entries import Entry
from whatmoved.web.failures import explain
from whatmoved.web.findings import Findings
from whatmoved.web.previews import Json


def overview(entries: Sequence[Entry], settings: Settings) -> Json:
    """Every scanned input with its events. One whose results are damaged costs only itself."""
    parts, results, warnings = [], [], []
    for entry in entries:
        if (findings := entry.findings) is None:
            continue
        try:
            parts.append(_part(entry, findings))
        except InputError as error:
            warnings.append(explain(error))
            continue
        results.append(findings.result)
        warnings += warnings_of(entry, findings.result)
    if parts and (left := sum(entry.findings is None for entry in entries)):
        warnings.append(f"{left} of the {len(entries)} inputs have no results")
    now = editable(settings)
    stale = any(part["settings"] | {"ignore_names": now["ignore_names"]} != now for part in parts)
    return {
        "parts": parts,
        "warnings": warnings,
        "stale": stale,
        "tables": TABLE_NAMES,
        **totals(results),
    }


def warnings_of(entry: Entry, result: ScanResult) -> list[str]:
    short = [] if result.complete else [f"scanned only up to {timecode(result.end)}"]
    return [f"{entry.name}: {warning}" for warning in (*short, *result.warnings)]


def totals(results: Iterable[ScanResult]) -> Json:
    """Counts and zone totals summed by name. Pairs, as JavaScript sorts numeric keys."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    zones: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for name, crossings in result.counts.items():
            counts[name].update(dict(crossings.items()))
        for name, visits in result.zones.items():
            zones[name].update(asdict(visits))
    return {"counts": list(counts.items()), "zones": list(zones.items())}


def card(entry: Entry, result: ScanResult, event: Event) -> Json:
    """What the page needs to list an event."""
    facts = {name: getattr(event, name) for name in ("id", "start", "end", "zone", "size")}
    return facts | {
        "input": entry.number,
        "objects": event.object_count,
        "best_time": event.best_time,
        "clock": result.clock and result.clock.iso(event.start),
    }


def thumbnail(entry: Entry, findings: Findings, number: int) -> bytes:
    """An event's best frame with its objects marked: the scan's own picture, if it kept one."""
    if kept := findings.file(thumbnail_path(Path(), number)):
        return kept.read_bytes()
    event = findings.event(number)
    picture = entry.source.frame_at(event.best_time - 0.001).picture  # Stored times are rounded.
    pen = Pen(drawable(picture, Intake(), width=WIDTH), findings.result.size)
    for box in event.best_boxes:
        pen.box(box, colour_of(0), width=4)
    return encode_image(pen.image, ".jpg")


def _part(entry: Entry, findings: Findings) -> Json:
    result = findings.result
    return {name: getattr(result, name) for name in ("start", "end", "size")} | {
        "input": entry.number,
        "clock": clock_rows(result.clock) or None,
        "settings": editable(result.settings),
        "events": [card(entry, result, e) for e in sorted(result.events, key=lambda e: e.start)],
        "crossings": findings.crossing_times,
        "busy": findings.busy,
    }
