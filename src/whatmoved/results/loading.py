"""Reading a folder of results back."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from pydantic_core import from_json

from whatmoved.activity.intervals import totals_per_interval
from whatmoved.errors import InputError, OutputError
from whatmoved.records.activity import Change, Crossing, IntervalCount, Track, Turn
from whatmoved.records.archive import Results
from whatmoved.records.result import Failure, ScanResult
from whatmoved.records.spans import common_spans
from whatmoved.results.batch import read_batch
from whatmoved.results.files import decode_image
from whatmoved.results.folder import input_of, is_result_folder
from whatmoved.results.layout import (
    FINDINGS,
    ORIGINAL_TABLES,
    STORE,
    STUDIES,
    SUMMARY,
    TABLES,
    change_picture,
)
from whatmoved.results.manifest import find_damage, is_table
from whatmoved.results.publishing import settle
from whatmoved.results.rows import Record, Row, from_row
from whatmoved.results.summary import FORMAT, from_stored


def load_result(
    folder: str | PathLike[str], *, tables: bool = True, partial: bool = False
) -> ScanResult | Results:
    """What a scan left in one input's folder, or in a batch's: then a list of its results.

    Args:
        tables: False leaves out the tracks, crossings and visits, which is much quicker.
        partial: A missing or cut table is named in `warnings` and left out, instead of raising.

    Raises:
        InputError: The folder holds no finished scan, is damaged, or is of a later format.
    """
    folder = Path(folder)
    inner = [each for each in sorted(folder.glob("[!.]*/")) if has_results(each)]
    if is_result_folder(folder) or has_results(folder) or not inner:
        return load_scan(folder, tables=tables, partial=partial)
    results = Results(load_scan(each, tables=tables, partial=partial) for each in inner)
    results.failures = unfinished_inputs(folder)
    return results


def unfinished_inputs(output: Path) -> list[Failure]:
    """The inputs that failed in the latest batch, or whose scan never ended."""
    failed = {m.folder: Failure(m.source, m.error) for m in read_batch(output).members if m.error}
    for folder in filter(is_result_folder, sorted(output.glob("*/"))):
        if has_results(folder):
            failed.pop(folder.name, None)
        else:
            source = str(input_of(folder))
            failed.setdefault(folder.name, Failure(source, f"{source}: its scan did not finish"))
    return list(failed.values())


def load_scan(
    folder: str | PathLike[str], *, tables: bool = True, partial: bool = False
) -> ScanResult:
    """`load_result` for the folder of one input."""
    folder = Path(folder)
    while True:
        content = _summary(folder)
        try:
            result = _load(folder, content, tables=tables, partial=partial)
        except InputError:
            if _summary(folder) == content:
                raise
        else:
            if _summary(folder) == content:  # Otherwise a scan replaced the results meanwhile.
                return result


def is_current(folder: Path, fingerprint: str) -> bool:
    """Whether the folder holds a complete scan with this fingerprint, and all of its files."""
    with suppress(InputError), reading(folder):
        stored = json.loads(_summary(folder))
        facts = stored["format"], stored["fingerprint"], stored["complete"]
        return facts == (FORMAT, fingerprint, True) and not any(find_damage(folder, stored))
    return False


def _summary(folder: Path) -> bytes:
    has_results(folder)
    with reading(folder / SUMMARY) as path:
        return path.read_bytes()


def _parsed(content: bytes, path: Path) -> Row:
    stored: Row = json.loads(content)
    if stored["format"] != FORMAT:
        raise InputError(
            f"{path} is of format {stored['format']}, and this version reads format {FORMAT}"
        )
    return stored


def load_outline(folder: Path) -> ScanResult:
    """What was scanned and how, without the events, for a search to fill in."""
    with reading(folder / SUMMARY) as path:
        stored = _parsed(_summary(folder), path)
        files = stored.get("files") or {}
        needed = STORE if STORE in files else "objects.jsonl"
        for _, cause in find_damage(folder, {"files": {needed: files.get(needed, {})}}):
            raise InputError(f"{cause}: scan its input again")
        return from_stored(stored | {"events": [], "clips": []}, folder)


def _load(folder: Path, content: bytes, *, tables: bool, partial: bool) -> ScanResult:
    with reading(folder / SUMMARY) as path:
        stored = _parsed(content, path)
        result = from_stored(stored, folder)
        damage = {name: cause for name, cause in find_damage(folder, stored) if is_table(name)}
    if damage and not partial:
        raise InputError(f"{next(iter(damage.values()))}: scan its input again")
    result.warnings += damage.values()
    for kind in (*FINDINGS, *STUDIES, Turn) if tables else ():
        name = TABLES[kind]
        # The summary holds some lists whole, such as the events.
        if not isinstance(stored.get(name), list) and f"{name}.jsonl" not in damage:
            getattr(result, name).extend(read_table(folder, kind))
    if tables:
        result.changes = [_with_pictures(change, folder) for change in result.changes]
        result.sort()
    return result


def _with_pictures(change: Change, folder: Path) -> Change:
    paths = (folder / change_picture(change.id, when) for when in ("before", "after"))
    before, after = (decode_image(path.read_bytes()) if path.is_file() else None for path in paths)
    return replace(change, before=before, after=after)


def find_results(path: Path) -> list[Path]:
    """The folders of finished results that `path` is, or holds."""
    folders = [path] if is_result_folder(path) else sorted(filter(is_result_folder, path.glob("*")))
    return [folder for folder in folders if has_results(folder)]


def has_results(folder: Path) -> bool:
    """Whether a scan finished in this folder. One that was killed while publishing is undone."""
    with suppress(OutputError, OSError):
        settle(folder)
    return (folder / SUMMARY).is_file()


def read_table[Stored: Record](folder: Path, kind: type[Stored]) -> Iterator[Stored]:
    """One table's records, read as they are asked for."""
    with reading(table_path(folder, kind)) as path:
        if TABLES[kind] in ORIGINAL_TABLES or path.exists():
            for _, row in read_rows(path):
                yield from_row(kind, row)


def read_rows(
    path: Path, offset: int = 0, parse: Callable[[bytes], Row] = json.loads
) -> Generator[tuple[int, Row]]:
    """The rows of a JSON Lines table from a byte offset, each with its own offset."""
    with reading(path), path.open("rb") as lines:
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
        with reading(self._path):
            self._spans = np.fromiter(((r["start"], r["end"], at) for at, r in heads), (float, 3))

    def between(self, start: float, end: float) -> list[Track]:
        starts, ends, offsets = self._spans.T
        wanted = offsets[(starts <= end) & (ends >= start)]
        with reading(self._path) as path:
            return [from_row(Track, next(read_rows(path, int(at)))[1]) for at in wanted]


def read_activity(folder: Path) -> Row:
    """The `objects` in view every `step` seconds. Only a scan with a report records them."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads((folder / "activity.json").read_bytes())
        levels = {name: stored[name] for name in ("step", "objects", "hottest")}
        return levels | {"cuts": stored.get("cuts", [])}
    return {"step": 1, "objects": [], "hottest": 0}


def count_intervals(folder: Path, result: ScanResult, interval: float) -> list[IntervalCount]:
    """The crossings in `folder`, totalled over every `interval` seconds."""
    return count_crossings(read_table(folder, Crossing), result, interval)


def count_crossings(
    crossings: Iterable[Crossing], result: ScanResult, interval: float
) -> list[IntervalCount]:
    totals = totals_per_interval(
        crossings,
        result.counts,
        interval=interval,
        start=result.start,
        end=result.end,
        clock=result.clock,
        settings=result.settings,
    )
    if result.searched is None:
        return totals
    return [each for each in totals if common_spans([(each.start, each.end)], result.searched)]


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{path} is damaged: {error!r}") from None
