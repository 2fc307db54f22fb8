"""What Review shows of all scanned inputs together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from whatmoved.errors import InputError
from whatmoved.intake import Intake
from whatmoved.records.activity import Event
from whatmoved.records.clock import ROUNDING
from whatmoved.records.result import ScanResult
from whatmoved.render.drawing import Pen, colour_of, drawable
from whatmoved.render.report.thumbnails import WIDTH, thumbnail_path
from whatmoved.results.files import encode_image
from whatmoved.results.layout import TABLE_NAMES
from whatmoved.results.lookup import read_crop
from whatmoved.results.rows import clock_rows
from whatmoved.searching.footage import crop_from_video
from whatmoved.searching.inputs import search_folder
from whatmoved.searching.request import Request
from whatmoved.settings import Settings
from whatmoved.settings.inputs import SHAPE_SETTINGS
from whatmoved.settings.query import Colour
from whatmoved.settings.times import timecode
from whatmoved.video.read.joined import JoinedRecording
from whatmoved.web.draft import DETECTION
from whatmoved.web.entries import Entry
from whatmoved.web.failures import explain
from whatmoved.web.findings import Findings
from whatmoved.web.previews import Json
from whatmoved.web.shapes import named_directions, shapes_of, to_page


def overview(entries: Sequence[Entry], settings: Settings, failures: Sequence[str]) -> Json:
    """Every scanned input with its events. One whose results are damaged costs only itself."""
    parts, shown, warnings, stale = [], [], [], False
    for entry in entries:
        if (findings := entry.findings) is None:
            continue
        try:
            parts.append(_part(entry, findings))
        except InputError as error:
            warnings.append(explain(error))
            continue
        shown.append(findings)
        warnings += warnings_of(entry, findings.result)
        then, now = findings.result.settings, settings.for_input(entry.input.path)
        stale |= any(
            getattr(then, name) != getattr(now, name)
            for name in (*DETECTION, "label_model", "only")
        )
        stale |= any({*getattr(then, name)} != {*getattr(now, name)} for name in SHAPE_SETTINGS)
    if parts and (left := sum(entry.findings is None for entry in entries)):
        warnings.append(f"{left} of the {len(entries)} inputs have no results")
    return {
        "parts": parts,
        "warnings": warnings,
        "failures": failures,
        "stale": stale,
        "tables": [name for name in TABLE_NAMES if any(f.has_table(name) for f in shown)],
        "colours": get_args(Colour),
        "labels": sorted({label for findings in shown for label in findings.labels}),
        **totals(findings.result for findings in shown),
    }


def warnings_of(entry: Entry, result: ScanResult) -> list[str]:
    short = [] if result.complete else [f"scanned only up to {timecode(result.end)}"]
    return [f"{entry.name}: {warning}" for warning in (*short, *result.warnings)]


def totals(results: Iterable[ScanResult]) -> Json:
    """Counts and zone totals summed by name. Pairs, as JavaScript sorts numeric keys."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    zones: dict[str, Counter[str]] = defaultdict(Counter)
    directions: dict[str, list[str]] = {}
    for result in results:
        directions |= named_directions(result.settings)
        for name, crossings in result.counts.items():
            counts[name].update(dict(crossings.items()))
        for name, visits in result.zones.items():
            zones[name].update(asdict(visits))
    tables: dict[str, Json] = {"counts": counts, "zones": zones, "directions": directions}
    return {name: list(table.items()) for name, table in tables.items()}


def card(entry: Entry, result: ScanResult, event: Event) -> Json:
    """What the page needs to list an event."""
    facts = {
        name: getattr(event, name) for name in ("id", "start", "end", "zone", "size", "labels")
    }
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
    source, clip = entry.footage_at(event.best_time)
    offset = clip.start if clip else 0.0
    picture = source.frame_at(max(event.best_time - offset - ROUNDING, 0)).picture
    pen = Pen(drawable(picture, Intake(), width=WIDTH), findings.result.size)
    for box in event.best_boxes:
        pen.box(box, colour_of(0), width=4)
    return encode_image(pen.image, ".jpg")


def crop(entry: Entry, findings: Findings, track: int) -> bytes:
    """An object's best picture. Results of 0.1.0 hold none, so theirs come from the video."""
    if findings.folder is None:
        raise InputError("pictures of objects are ready when the scan has ended")
    if not findings.result.settings.animals and (kept := read_crop(findings.folder, track)):
        return kept
    for match in search_folder(findings.folder, Request.of(track=track)).matches:
        return match.crop or crop_from_video(entry.source, findings.result, track)
    raise InputError(f"there is no object {track}")


def background(findings: Findings) -> bytes:
    """A picture of the scene to draw on when its video is gone."""
    kept = [findings.file("background.jpg"), findings.file(thumbnail_path(Path(), 1))]
    for path in filter(None, kept):
        return path.read_bytes()
    raise InputError("these results hold no picture of the scene")


def joined_files(entry: Entry) -> list[Json]:
    """The name and the start of each file of a joined recording."""
    with suppress(InputError):
        if isinstance(source := entry.source, JoinedRecording):
            return [{"name": p.recording.path.name, "start": p.start} for p in source.parts()]
    return []


def _length(entry: Entry, result: ScanResult) -> float:
    """The whole recording's length. It is opened only if the scan may have stopped short."""
    with suppress(InputError):
        if result.settings.end is not None or not result.complete:
            return max(entry.duration, result.end)
    return result.end


def _part(entry: Entry, findings: Findings) -> Json:
    result = findings.result
    return {name: getattr(result, name) for name in ("start", "end", "unscanned", "size")} | {
        "input": entry.number,
        "clock": clock_rows(result.clock) or None,
        "length": _length(entry, result),
        "joined": bool(entry.input.parts),
        "shapes": to_page(shapes_of(result.settings)),
        "events": [card(entry, result, e) for e in sorted(result.events, key=lambda e: e.start)],
        "crossings": findings.crossing_times,
        "busy": findings.busy,
    }
