"""Reading a folder of results back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from whatmoved.activity.lines import totals_per_interval
from whatmoved.errors import InputError
from whatmoved.records.activity import Crossing, IntervalCount, Track, ZoneVisit
from whatmoved.records.result import ScanResult
from whatmoved.results.folder import SUMMARY, is_result_folder
from whatmoved.results.rows import Stored, from_row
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
    with _reading(folder / f"{TABLES[kind]}.jsonl") as path, path.open("rb") as lines:
        for line in lines:
            yield from_row(kind, json.loads(line))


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
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {error!r}") from None
