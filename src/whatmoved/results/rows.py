"""Findings as flat records for tables and messages, and back again."""

from dataclasses import asdict, fields
from typing import Any, TypeVar

import numpy as np

from whatmoved.records.activity import (
    Change,
    Crossing,
    Event,
    EventStarted,
    Happening,
    IntervalCount,
    SetAside,
    Track,
    ZoneVisit,
)
from whatmoved.records.clock import WallClock

Row = dict[str, Any]
Record = Happening | IntervalCount | SetAside
Stored = TypeVar("Stored", Event, Track, Crossing, ZoneVisit, Change)

_SIDES = ("x1", "y1", "x2", "y2")

COLUMNS: dict[type, tuple[str, ...]] = {
    EventStarted: ("id", "start", "zone"),
    Event: (
        *("id", "start", "end", "duration", "zone"),
        *("object_count", "size", "best_time", "best_index"),
    ),
    Track: ("id", "start", "end", "duration", "width", "height", "distance", "speed", "unit"),
    Crossing: ("time", "line", "direction", "track", "x", "y"),
    ZoneVisit: ("zone", "track", "start", "end", "dwell", "entered", "exited"),
    Change: ("id", "kind", "time", "track", *_SIDES),
    SetAside: ("id", "start", "end", "reason", *_SIDES),
    IntervalCount: ("line", "start", "end", "forward", "backward"),
}
"""The fields of each kind that hold one plain value."""

_CLOCKS = {"start": "start_clock", "end": "end_clock", "time": "clock"}


def columns(kind: type, *, clocks: bool) -> list[str]:
    """A table's header, with wall-clock columns if the recording's start is known."""
    names = COLUMNS[kind]
    return [*names, *(_CLOCKS[name] for name in names if clocks and name in _CLOCKS)]


def to_row(record: Record, clock: WallClock | None = None) -> Row:
    """A record as JSON values: its `columns`, then the lists that only JSON can hold."""
    plain: Row = {}
    lists: Row = {}
    match record:
        case Event():
            lists = {"objects": record.objects, "best_boxes": record.best_boxes}
        case Track():
            plain = {"width": record.size[0], "height": record.size[1]}
            lists = {"times": record.times.round(3).tolist(), "boxes": record.boxes.tolist()}
        case Crossing():
            plain = {"x": record.point[0], "y": record.point[1]}
        case Change() | SetAside():
            plain = dict(zip(_SIDES, record.box, strict=True))
    row = rounded(
        {
            name: plain[name] if name in plain else getattr(record, name)
            for name in COLUMNS[type(record)]
        }
    )
    if clock is not None:
        row |= {_CLOCKS[key]: clock.iso(row[key]) for key in row if key in _CLOCKS}
    return row | lists


def clock_rows(clock: WallClock | None) -> list[Row]:
    """The readings from which a clock counts: at the first frame, and after each change."""
    if clock is None:
        return []
    times = [0.0, *(change.time for change in clock.changes)]
    return [{"time": round(time, 3), "clock": clock.iso(time)} for time in times]


def from_row(kind: type[Stored], row: Row) -> Stored:
    """The record that `to_row` was given, with times to the millisecond."""
    if kind is Event:
        boxes = tuple(map(tuple, row["best_boxes"]))
        row = row | {"objects": tuple(row["objects"]), "best_boxes": boxes}
    elif kind is Track:
        arrays = {"times": np.array(row["times"], float), "boxes": np.array(row["boxes"], np.int32)}
        row = row | arrays | {"size": (row["width"], row["height"])}
    elif kind is Crossing:
        row = row | {"point": (row["x"], row["y"])}
    elif kind is Change:
        row = row | {"box": tuple(row[side] for side in _SIDES), "before": None, "after": None}
    return kind(**{field.name: row[field.name] for field in fields(kind)})


def rounded(record: Any) -> Row:
    """A dict's or a dataclass's fields, with floats to three decimals."""
    items = (record if isinstance(record, dict) else asdict(record)).items()
    return {key: round(value, 3) if isinstance(value, float) else value for key, value in items}
