"""The tables of one input, written as the scan goes, and the one that sums up a batch."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from whatmoved.records.activity import Happening, IntervalCount
from whatmoved.records.moment import Moment
from whatmoved.records.result import ScanResult
from whatmoved.results.files import open_csv, open_text
from whatmoved.results.layout import FINDINGS, TABLES
from whatmoved.results.rows import columns, rounded, to_row

BATCH_HEADER = ("source", "folder", "started_at")
OBJECT_COLUMNS = ("frame", "time", "id", "x1", "y1", "x2", "y2", "area", "x", "y")

# Objects outnumber all else and hold only numbers, so their lines are plain format strings.
_OBJECT_FIELDS = ("%d", "%.3f", *["%d"] * 6, "%.1f", "%.1f")
_OBJECT_CSV = ",".join(_OBJECT_FIELDS) + "\r\n"
_OBJECT_JSON = "{" + ", ".join(map('"{}": {}'.format, OBJECT_COLUMNS, _OBJECT_FIELDS)) + "}\n"

WriteRecord = Callable[[Happening | IntervalCount], None]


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

        def write(record: Happening | IntervalCount) -> None:
            row = to_row(record, clock)
            write_row(row[name] for name in header)
            lines.write(json.dumps(row) + "\n")
            lines.flush()

        yield write


class Tables:
    """The sink for every table but the counts. Its files close with `stack`."""

    def __init__(self, folder: Path, result: ScanResult, stack: ExitStack) -> None:
        self._writers: dict[type, WriteRecord] = {
            kind: stack.enter_context(open_table(folder, kind, result)) for kind in FINDINGS
        }
        self._csv, self._json, self._mot = (
            stack.enter_context(open_text(folder / name))
            for name in ("objects.csv", "objects.jsonl", "mot.txt")
        )
        self._csv.write(",".join(OBJECT_COLUMNS) + "\r\n")

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        for found in moment.objects:
            x1, y1, x2, y2 = found.box
            row = (moment.index, moment.time, found.id, *found.box, found.area, *found.centroid)
            self._csv.write(_OBJECT_CSV % row)
            self._json.write(_OBJECT_JSON % row)
            # MOTChallenge counts frames and pixels from 1.
            box = f"{x1 + 1},{y1 + 1},{x2 - x1},{y2 - y1}"
            self._mot.write(f"{moment.index + 1},{found.id},{box},1,-1,-1,-1\n")
        self.finish(happenings)

    def finish(self, happenings: Sequence[Happening]) -> None:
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
            **{
                f"{line} {direction}": count
                for line, counts in result.counts.items()
                for direction, count in counts.items()
            },
            "warnings": "; ".join(result.warnings),
        }
    )
