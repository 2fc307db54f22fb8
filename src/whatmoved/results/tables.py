"""The tables of one input, written as the scan goes, and the one that sums up a batch."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from whatmoved.records.activity import Happening, SetAside
from whatmoved.records.moment import Moment
from whatmoved.records.result import ScanResult
from whatmoved.results.files import open_csv, open_text
from whatmoved.results.layout import FINDINGS, TABLES
from whatmoved.results.objects import ObjectTables
from whatmoved.results.rows import Record, columns, rounded, to_row

BATCH_HEADER = ("source", "folder", "started_at")

WriteRecord = Callable[[Record], None]


@contextmanager
def open_table(folder: Path, kind: type, result: ScanResult) -> Iterator[WriteRecord]:
    """Yield a function that adds a record to its kind's CSV and JSON Lines files."""
    clock = result.clock
    header = columns(kind, clocks=clock is not None)
    names = [line.name for line in result.settings.lines]
    names += [zone.name for zone in result.settings.zones]
    with (
        open_csv(folder / f"{TABLES[kind]}.csv", header, names=names) as write_row,
        open_text(folder / f"{TABLES[kind]}.jsonl") as lines,
    ):

        def write(record: Record) -> None:
            row = to_row(record, clock)
            write_row(row[name] for name in header)
            lines.write(json.dumps(row) + "\n")
            lines.flush()

        yield write


class Tables:
    """The sink for every table but the counts. Its files close with `stack`.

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
    rows = [_batch_row(result) for result in results]
    rows += [{"source": source, "error": cause} for source, cause in failures]
    header = list(dict.fromkeys([*BATCH_HEADER, *(key for row in rows for key in row), "error"]))
    names = [str(cell) for row in rows for cell in (*row, *row.values())]
    with open_csv(path, header, names=names) as write_row:
        for row in rows:
            write_row(row.get(name) for name in header)


def _batch_row(result: ScanResult) -> dict[str, object]:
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
            "warnings": "; ".join(result.warnings),
        }
    )
