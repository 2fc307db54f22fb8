"""Reading a folder of results back."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np
from pydantic_core import from_json

from whatmoved.activity.lines import totals_per_interval
from whatmoved.errors import InputError
from whatmoved.records.activity import Crossing, IntervalCount, Track, ZoneVisit
from whatmoved.records.result import ScanResult
from whatmoved.results.folder import SUMMARY, is_result_folder
from whatmoved.results.rows import Row, Stored, from_row
from whatmoved.results.summary import FORMAT, from_stored
from whatmoved.results.tables import TABLES


def load_result(folder: str | PathLike[str], *, tables: bool = True) -> ScanResult:
    """The result that a scan left in `folder`.

    Args:
        tables: False leaves out the tracks, crossings and visits, which is much quicker.

    Raises:
        InputError: The folder holds no finished scan, is damaged, or is of a later format.
    """
    folder = Path(folder)
    with _reading(folder / SUMMARY) as path:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise InputError(
                f"{path} is of format {stored['format']}, and this version reads format {FORMAT}"
            )
        result = from_stored(stored, folder)
    if tables:
        result.tracks += read_table(folder, Track)
        result.crossings += read_table(folder, Crossing)
        result.visits += read_table(folder, ZoneVisit)
        result.sort()
    return result


def find_results(path: Path) -> list[Path]:
    """The folders of finished results that `path` is, or holds."""
    folders = [path] if is_result_folder(path) else sorted(path.glob("*"))
    return [each for each in folders if is_result_folder(each) and (each / SUMMARY).is_file()]


def read_table(folder: Path, kind: type[Stored]) -> Iterator[Stored]:
    """One table's records, read as they are asked for."""
    with _reading(table_path(folder, kind)) as path:
        for _, row in read_rows(path):
            yield from_row(kind, row)


def read_rows(
    path: Path, offset: int = 0, parse: Callable[[bytes], Row] = json.loads
) -> Generator[tuple[int, Row], None, None]:
    """The rows of a JSON Lines table from a byte offset, each with its own offset."""
    with _reading(path), path.open("rb") as lines:
        lines.seek(offset)
        for line in lines:
            yield offset, parse(line)
            offset += len(line)


def table_path(folder: Path, kind: type) -> Path:
    return folder / f"{TABLES[kind]}.jsonl"


class TrackIndex:
    """Finds stored tracks by time. It holds only spans and offsets, as paths would fill memory."""

    def __init__(self, folder: Path) -> None:
        self._path = table_path(folder, Track)
        # A row's columns precede its long lists, which are left unparsed.
        heads = read_rows(self._path, 0, lambda line: from_json(line[:256], allow_partial=True))
        with _reading(self._path):
            self._spans = np.fromiter(((r["start"], r["end"], at) for at, r in heads), (float, 3))

    def between(self, start: float, end: float) -> list[Track]:
        starts, ends, offsets = self._spans.T
        wanted = offsets[(starts <= end) & (ends >= start)]
        with _reading(self._path) as path:
            return [from_row(Track, next(read_rows(path, int(at)))[1]) for at in wanted]


def count_intervals(folder: Path, result: ScanResult, interval: float) -> list[IntervalCount]:
    """The crossings in `folder`, totalled over every `interval` seconds."""
    crossings = read_table(folder, Crossing)
    return totals_per_interval(
        crossings, result.counts, interval=interval, start=result.start, end=result.end
    )


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{path} is damaged: {error!r}") from None
