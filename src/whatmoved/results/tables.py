"""The tables of one input, and the one that sums up a batch."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from operator import attrgetter
from pathlib import Path

from whatmoved.activity.intervals import totals_by_label
from whatmoved.records.activity import (
    Event,
    Happening,
    IntervalCount,
    LabelCount,
    SetAside,
    Track,
    Turn,
    ZoneVisit,
)
from whatmoved.records.moment import Moment
from whatmoved.records.result import ScanResult
from whatmoved.results.files import open_csv, open_text
from whatmoved.results.layout import BATCH_HEADER, FINDINGS, STUDIES, TABLES
from whatmoved.results.loading import count_crossings
from whatmoved.results.objects import ObjectTables
from whatmoved.results.rows import Record, Row, columns, rounded, to_row

POSITION_COLUMNS = ("animal", "time", "x", "y", "unit")

WriteRecord = Callable[[Record], None]


@contextmanager
def open_table(
    folder: Path, kind: type, result: ScanResult, *, flush: bool = True
) -> Iterator[WriteRecord]:
    """Yield a function that adds a record to its kind's CSV and JSON Lines files."""
    clock = result.clock
    header = columns(kind, clocks=clock is not None)
    with (
        open_csv(
            folder / f"{TABLES[kind]}.csv", header, names=user_names(result), flush=flush
        ) as write_row,
        open_text(folder / f"{TABLES[kind]}.jsonl") as lines,
    ):

        def write(record: Record) -> None:
            row = to_row(record, clock)
            write_row(row[name] for name in header)
            lines.write(json.dumps(row) + "\n")
            if flush:
                lines.flush()

        yield write


def user_names(result: ScanResult) -> list[str]:
    """The names that the user chose, which may appear in its tables."""
    settings = result.settings
    names = [line.name for line in settings.lines] + [zone.name for zone in settings.zones]
    return [*names, *settings.directions]


def records_of(result: ScanResult, kind: type) -> Sequence[Record]:
    """The rows of one of a result's tables."""
    count = partial(count_crossings, result=result, interval=result.settings.interval)
    if kind is IntervalCount:
        return count(result.crossings)
    if kind is LabelCount:
        return totals_by_label(result.crossings, count)
    return list(getattr(result, TABLES[kind]))


def kinds_of(result: ScanResult) -> list[type]:
    """Those of the tables that a result has."""
    kinds = [*FINDINGS, Turn, IntervalCount, *[LabelCount] * bool(result.label_counts)]
    return [*kinds, *STUDIES] if result.settings.animals else kinds


def write_tables(folder: Path, result: ScanResult, tracks: Iterable[Track]) -> None:
    """Write the final tables. `tracks` and the other spans are in the order of their ends."""
    for kind in kinds_of(result):
        records: Iterable[Record] = tracks if kind is Track else records_of(result, kind)
        if kind in (Event, ZoneVisit):
            records = sorted(records, key=attrgetter("end"))
        with open_table(folder, kind, result, flush=False) as write:
            for record in records:
                write(record)
    if result.settings.animals:
        with open_csv(folder / "positions.csv", POSITION_COLUMNS) as write_row:
            for row in position_rows(result):
                write_row(row.values())


def position_rows(result: ScanResult) -> Iterator[Row]:
    """Each animal's place in each frame."""
    for animal in result.animals:
        samples = zip(animal.times.round(3).tolist(), animal.path.round(3).tolist(), strict=True)
        for time, (x, y) in samples:
            yield dict(zip(POSITION_COLUMNS, (animal.id, time, x, y, animal.unit), strict=True))


class Tables:
    """The sink that writes rows as the scan goes, until `write_tables` replaces its findings.

    Its files close with `stack`.

    Attributes:
        set_aside: Writes a candidate that was never confirmed.
    """

    def __init__(self, folder: Path, result: ScanResult, stack: ExitStack) -> None:
        self._writers: dict[type, WriteRecord] = {
            kind: stack.enter_context(open_table(folder, kind, result)) for kind in FINDINGS
        }
        self.set_aside = stack.enter_context(open_table(folder, SetAside, result))
        self._objects = ObjectTables(folder, stack)

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self._objects.add(moment)
        self._write(happenings)

    def finish(self, happenings: Sequence[Happening]) -> None:
        self._objects.finish()
        self._write(happenings)

    def _write(self, happenings: Sequence[Happening]) -> None:
        for happening in happenings:
            if write := self._writers.get(type(happening)):
                write(happening)


def write_batch_table(
    path: Path, results: Sequence[ScanResult], failures: Sequence[tuple[str, str]]
) -> None:
    """One row an input, those that failed included. `failures` holds sources and causes."""
    rows = batch_rows(results)
    rows += [{"source": source, "error": cause} for source, cause in failures]
    header = list(dict.fromkeys([*BATCH_HEADER, *(key for row in rows for key in row), "error"]))
    names = [str(cell) for row in rows for cell in (*row, *row.values())]
    with open_csv(path, header, names=names) as write_row:
        for row in rows:
            write_row(row.get(name) for name in header)


def batch_rows(results: Sequence[ScanResult]) -> list[dict[str, object]]:
    labels = sorted({each.label for result in results for each in result.label_counts})
    return [_batch_row(result, labels) for result in results]


def _batch_row(result: ScanResult, labels: Sequence[str]) -> dict[str, object]:
    return rounded(
        {
            "source": result.source,
            "folder": result.folder and result.folder.name,
            "started_at": result.started_at and result.started_at.isoformat(),
            "frames": result.frames,
            "duration": result.duration,
            "events": len(result.events),
            "active_time": result.active_time,
            "tracks": result.track_count,
            "changes": len(result.changes),
            "set_aside": sum(result.set_aside.values()),
            **{
                f"{line} {direction}": count
                for line, counts in result.counts.items()
                for direction, count in counts.items()
            },
            **_label_columns(result, labels),
            **study_columns(result),
            "warnings": "; ".join(result.warnings),
        }
    )


def _label_columns(result: ScanResult, labels: Sequence[str]) -> dict[str, int | None]:
    """A label that did not cross counts 0. Only crossings that were never named leave blanks."""
    totals = {(each.line, each.label): each for each in result.label_counts}
    has_crossings = any(any(counts.values()) for counts in result.counts.values())
    absent = None if has_crossings and not totals else 0
    return {
        f"{line} {label} {way}": getattr(totals.get((line, label)), way, absent)
        for line, label, way in product(result.counts, labels, ("forward", "backward"))
    }


def study_columns(result: ScanResult) -> dict[str, object]:
    """Speeds and the animals' measures, so that one row holds a whole trial."""
    row: dict[str, object] = {}
    for total in result.traffic if result.settings.is_calibrated else ():
        for name in "forward_mean", "forward_p85", "backward_mean", "backward_p85":
            row[f"{total.line} {name.replace('_', ' ')} {total.speed_unit}"] = getattr(total, name)
    for measure in result.measures:
        who = f"animal {measure.animal} " * (result.settings.animals != 1)
        if measure.zone is None:
            row["unit"] = measure.unit
            names = ["distance", "speed", "immobile", "bouts", "unseen"]
        else:
            who, names = f"{who}{measure.zone} ", ["seconds", "entries", "latency", "distance"]
        row |= {who + name: getattr(measure, name) for name in names}
    return row
