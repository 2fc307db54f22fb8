"""A result as one JSON object: the line that `--json` prints, and `summary.json`."""

import json
from datetime import datetime
from pathlib import Path

from whatmoved.records.activity import Change, Event, IntervalCount, LabelCount, ZoneTotals
from whatmoved.records.animals import Measure
from whatmoved.records.clock import ClockChange
from whatmoved.records.result import Clip, Failure, Origin, ScanResult
from whatmoved.results.rows import Row, clock_rows, from_row, rounded, to_row, to_rows
from whatmoved.settings import Settings
from whatmoved.settings.activity import ActivitySettings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.labels import LabelSettings
from whatmoved.settings.scanning import OutputSettings, ReadingSettings

FORMAT = 1
"""Rises when a field changes meaning or goes away."""

# Live settings may hold passwords, and do not shape a scan.
_RECORDED = (DetectionSettings, ActivitySettings, LabelSettings, ReadingSettings, OutputSettings)


def summarise(result: ScanResult) -> Row:
    """Everything but the tracks, crossings and visits, which have their tables."""
    clock = result.clock
    return rounded(
        {
            "format": FORMAT,
            "source": result.source,
            "frames": result.frames,
            "duration": result.duration,
            "events": to_rows(result.events, clock),
            "changes": [to_row(change, clock) for change in result.changes],
            "set_aside": result.set_aside,
            "unscanned": [[round(time, 3) for time in span] for span in result.unscanned],
            "sure_of": result.sure_of,
            "counts": result.counts,
            "traffic": [to_row(total) for total in result.traffic],
            "label_counts": [to_row(total) for total in result.label_counts],
            "turn_counts": result.turn_counts,
            "measures": [to_row(measure) for measure in result.measures],
            "warnings": result.warnings,
            "left_out": [failure._asdict() for failure in result.left_out],
            "zones": {name: rounded(totals) for name, totals in result.zones.items()},
            "track_count": result.track_count,
            "clips": [rounded(clip) for clip in result.clips],
            "start": result.start,
            "end": result.end,
            "started_at": result.started_at and result.started_at.isoformat(),
            "clock_source": result.clock_source,
            "clock_changes": clock_rows(result.clock)[1:],
            "size": result.size,
            "fps": result.fps,
            "complete": result.complete,
            "folder": result.folder and str(result.folder),
        }
    )


def summarise_search(result: ScanResult) -> Row:
    """The summary of an input that was searched, with its matches."""
    clock, spans = result.clock, result.searched
    return summarise(result) | {
        "matches": to_rows(result.matches, clock),
        "searched": None if spans is None else [[round(t, 3) for t in span] for span in spans],
    }


def to_stored(result: ScanResult) -> Row:
    """The summary, with what it takes to tell how it was made."""
    names = {name for section in _RECORDED for name in section.model_fields}
    settings = json.loads(result.settings.model_dump_json(include=names))
    stored = summarise(result) | {"settings": settings, "fingerprint": result.fingerprint}
    stored["origin"] = result.origin and result.origin._asdict()
    del stored["folder"]
    return stored


def from_stored(stored: Row, folder: Path) -> ScanResult:
    plain = "source fps frames start end counts track_count warnings complete fingerprint"
    return ScanResult(
        **{name: stored[name] for name in plain.split()},
        size=tuple(stored["size"]),
        settings=_stored_settings(stored["settings"]),
        origin=stored_origin(stored),
        started_at=stored["started_at"] and datetime.fromisoformat(stored["started_at"]),
        clock_source=stored.get("clock_source"),
        clock_changes=[
            ClockChange(row["time"], datetime.fromisoformat(row["clock"]))
            for row in stored.get("clock_changes", ())
        ],
        events=[from_row(Event, row) for row in stored["events"]],
        changes=[from_row(Change, row) for row in stored.get("changes", ())],
        traffic=[from_row(IntervalCount, row) for row in stored.get("traffic", ())],
        label_counts=[from_row(LabelCount, row) for row in stored.get("label_counts", ())],
        turn_counts=stored.get("turn_counts", {}),
        measures=[from_row(Measure, row) for row in stored.get("measures", ())],
        set_aside=stored.get("set_aside", {}),
        unscanned=[(start, end) for start, end in stored.get("unscanned", ())],
        sure_of=stored.get("sure_of"),
        clips=[Clip(**row) for row in stored["clips"]],
        zones={name: ZoneTotals(**row) for name, row in stored["zones"].items()},
        left_out=[Failure(**row) for row in stored.get("left_out", ())],
        folder=folder,
    )


def stored_origin(stored: Row) -> Origin | None:
    """None for early summaries, which do not record it."""
    if not (row := stored.get("origin")):
        return None
    return Origin(str(row["path"]), str(row["signature"]), tuple(map(str, row["parts"])))


def _stored_settings(values: Row) -> Settings:
    """The settings that a scan ran with, even an interval that is too short for a new one."""
    interval = {"interval": float(values["interval"])}
    return Settings.checked(**values | {"interval": 60}).model_copy(update=interval)
