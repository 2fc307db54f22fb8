"""Findings as flat records for tables and messages, and back again."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from whatmoved.records.activity import (
    Change,
    Crossing,
    Event,
    EventStarted,
    Happening,
    IntervalCount,
    LabelCount,
    SetAside,
    Track,
    Turn,
    ZoneVisit,
)
from whatmoved.records.animals import Animal, Bout, IntervalMeasure, Measure
from whatmoved.records.clock import WallClock
from whatmoved.records.matches import Gap, Match

Row = dict[str, Any]
Record = Happening | IntervalCount | SetAside | Turn | Animal | Bout | Measure | Match

_SIDES = ("x1", "y1", "x2", "y2")

COLUMNS: dict[type, tuple[str, ...]] = {
    EventStarted: ("id", "start", "zone", "labels"),
    Event: (
        *("id", "start", "end", "duration", "zone"),
        *("object_count", "size", "best_time", "best_index", "labels"),
    ),
    Track: (
        *("id", "start", "end", "duration", "width", "height", "distance", "speed", "unit"),
        *("colours", "label"),
    ),
    Crossing: (
        "time",
        "line",
        "direction",
        "track",
        "x",
        "y",
        "crossing_speed",
        "heading",
        "label",
    ),
    ZoneVisit: ("zone", "track", "start", "end", "dwell", "entered", "exited", "label"),
    Change: ("id", "kind", "time", "track", *_SIDES, "label"),
    SetAside: ("id", "start", "end", "reason", *_SIDES),
    Animal: ("id", "start", "end", "length", "distance", "unit"),
    Bout: ("animal", "start", "end", "duration"),
    Match: (
        *("track", "start", "end", "line", "direction", "zone", "dwell", "change"),
        *("width", "height", "speed", "unit", "colours", "label", "clip"),
    ),
    **{
        kind: tuple(field.name for field in fields(kind))
        for kind in (IntervalCount, LabelCount, Turn, Measure, IntervalMeasure)
    },
}
"""The fields of each kind that hold one plain value."""

FRACTIONAL = {
    *("start", "end", "duration", "time", "best_time", "dwell", "seconds", "immobile", "latency"),
    *("unseen", "x", "y", "width", "height", "length", "distance", "speed", "crossing_speed"),
    *("forward_mean", "forward_p85", "backward_mean", "backward_p85"),
}
"""The columns that hold floats."""

_CLOCKS = {"start": "start_clock", "end": "end_clock", "time": "clock"}


def columns(kind: type, *, clocks: bool) -> list[str]:
    """A table's header, with wall-clock columns if the recording's start is known."""
    names = COLUMNS[kind]
    return [*names, *(_CLOCKS[name] for name in names if clocks and name in _CLOCKS)]


def to_row(record: Record, clock: WallClock | None = None) -> Row:
    """A record as JSON values: its `columns`, then the lists that only JSON can hold."""
    kind: type = type(record)
    names, read, timed = _layout(kind)
    values = [round(value, 3) if isinstance(value, float) else value for value in read(record)]
    row = dict(zip(names, values, strict=True))
    if clock is not None:
        for name in timed:
            row[_CLOCKS[name]] = clock.iso(row[name])
    if isinstance(record, Event):
        row["objects"], row["best_boxes"] = record.objects, record.best_boxes
    elif isinstance(record, Track):
        row["times"], row["boxes"] = record.times.round(3).tolist(), record.boxes.tolist()
    elif isinstance(record, Animal):
        row["times"], row["path"] = record.times.round(3).tolist(), record.path.round(3).tolist()
    return row


def to_rows(records: Sequence[Record], clock: WallClock | None) -> list[Row]:
    """`to_row` without paths, for many records of one kind. Going by columns is much faster."""
    if not records:
        return []
    table: dict[str, list[Any]] = {}
    for name in COLUMNS[type(records[0])]:
        cells = list(map(_PARTS.get(name) or attrgetter(name), records))
        table[name] = _rounded_cells(cells) if name in FRACTIONAL else cells
    if clock is not None:
        table |= {_CLOCKS[name]: clock.isos(table[name]) for name in table if name in _CLOCKS}
    for name in ("objects", "best_boxes") if isinstance(records[0], Event) else ():
        table[name] = list(map(attrgetter(name), records))
    return list(map(dict, map(zip, repeat(list(table)), zip(*table.values(), strict=True))))


def _rounded_cells(cells: list[Any]) -> list[Any]:
    """As `round` gives them. NumPy's rounding can differ only next to a tie."""
    scaled = np.array(cells, float) * 1000
    found: list[Any] = (np.rint(scaled) / 1000).tolist()
    for row in np.flatnonzero(~(abs(scaled % 1 - 0.5) > 1e-4)).tolist():
        found[row] = cells[row] and round(cells[row], 3)
    return found


_PARTS: dict[str, Callable[[Any], Any]] = {
    "width": lambda record: record.size[0],
    "height": lambda record: record.size[1],
    "x": lambda record: record.point[0],
    "y": lambda record: record.point[1],
    "crossing_speed": attrgetter("speed"),  # Users merge this table with that of the tracks.
    "colours": lambda record: " ".join(record.colours),
    "labels": lambda record: " ".join(record.labels) or None,
    **{side: lambda record, at=at: record.box[at] for at, side in enumerate(_SIDES)},
}
"""The columns that are not an attribute as it stands."""


@cache
def _layout(kind: type) -> tuple[tuple[str, ...], Callable[[Any], Any], list[str]]:
    """A kind's columns, a function that reads them, and those that are times."""
    names = COLUMNS[kind]
    getters = [_PARTS.get(name) or attrgetter(name) for name in names]
    timed = [name for name in names if name in _CLOCKS]
    if _PARTS.keys().isdisjoint(names):
        return names, attrgetter(*names), timed
    return names, lambda record: [get(record) for get in getters], timed


def gap_row(gap: Gap) -> Row:
    clocks = {"start_clock": gap.start_clock, "end_clock": gap.end_clock}
    texts = {name: at and at.isoformat(timespec="milliseconds") for name, at in clocks.items()}
    return rounded(gap._asdict() | texts)


def clock_rows(clock: WallClock | None) -> list[Row]:
    """The readings from which a clock counts: at the first frame, and after each change."""
    if clock is None:
        return []
    times = [0.0, *(change.time for change in clock.changes)]
    return [{"time": round(time, 3), "clock": clock.iso(time)} for time in times]


def from_row[Stored: Record](kind: type[Stored], row: Row) -> Stored:
    """The record that `to_row` was given, with times to the millisecond."""
    if kind is Event:
        boxes = tuple(map(tuple, row["best_boxes"]))
        row = row | {"objects": tuple(row["objects"]), "best_boxes": boxes}
        row["labels"] = tuple((row.get("labels") or "").split())
    elif kind is Track:
        arrays = {"times": np.array(row["times"], float), "boxes": np.array(row["boxes"], np.int32)}
        row = row | arrays | {"size": (row["width"], row["height"])}
        row["colours"] = tuple(row.get("colours", "").split())
    elif kind is Animal:
        row = row | {"times": np.array(row["times"], float), "path": np.array(row["path"], float)}
    elif kind is Crossing:
        row = {"heading": row["direction"]} | row | {"point": (row["x"], row["y"])}
        row["speed"] = row.get("crossing_speed")
    elif kind is Change:
        row = row | {"box": tuple(row[side] for side in _SIDES), "before": None, "after": None}
    values = {field.name: row[field.name] for field in fields(kind) if field.name in row}
    return kind(**values)


def rounded(record: Any) -> Row:
    """A dict's or a dataclass's fields, with floats to three decimals."""
    items = (record if isinstance(record, dict) else asdict(record)).items()
    return {key: round(value, 3) if isinstance(value, float) else value for key, value in items}
