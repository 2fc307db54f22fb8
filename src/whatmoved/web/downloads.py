"""Clips and tables to take away."""

import csv
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.spans import Span
from whatmoved.results.files import open_csv
from whatmoved.results.layout import ORIGINAL_TABLES, TABLE_NAMES
from whatmoved.settings.times import timecode
from whatmoved.video.clips import cut_clip
from whatmoved.web.entries import Entry
from whatmoved.web.findings import Findings
from whatmoved.web.served_files import ServedFiles


def clip(entry: Entry, findings: Findings, number: int, files: ServedFiles) -> str:
    """The URL of an event's clip: the one that the scan cut, or else one cut in the same way."""
    event, clips = findings.event(number), findings.result.clips
    if path := next((findings.file(each.file) for each in clips if each.event == number), None):
        return _offer_clip(entry, event.start, path, files)
    return clip_between(entry, findings, (event.start, event.end), files)


def clip_between(entry: Entry, findings: Findings, span: Span, files: ServedFiles) -> str:
    """The URL of a clip of this span, with the scan's margins before and after it."""
    settings, (source, kept) = findings.result.settings, entry.footage_at(span[0])
    start, end = (time - (kept.start if kept else 0) for time in span)
    start, end = max(start - settings.before, 0), end + max(settings.after, 1 / source.fps)
    path = cut_clip(source, start, end, files.new_path(".mp4")).path
    return _offer_clip(entry, span[0], path, files)


def _offer_clip(entry: Entry, start: float, path: Path, files: ServedFiles) -> str:
    at = timecode(int(start), decimals=0).replace(":", "-")
    return files.offer(path, download_as=f"{entry.input.path.stem}-{at}{path.suffix}")


def table(entries: Sequence[Entry], name: str, files: ServedFiles) -> str:
    """The URL of a table. Those of several inputs become one, with a column `source`."""
    if name not in TABLE_NAMES:
        raise InputError(f"there is no table {name!r}")
    paths, names = {}, []
    for entry in entries:
        if findings := entry.findings:
            if findings.folder is None:
                raise InputError("The tables are ready when the scan has finished.")
            if path := findings.file(f"{name}.csv"):
                paths[entry.name] = path
            elif name in ORIGINAL_TABLES:
                raise InputError(f"{findings.folder} holds no {name}.csv")
            names += [*findings.result.counts, *findings.result.zones]
    if not paths:
        raise InputError(f"no results hold {name}.csv")
    if len(entries) == 1:
        return files.offer(*paths.values(), download_as=f"{entries[0].input.path.stem}-{name}.csv")
    return files.offer(_merge(paths, names, files.new_path(".csv")), download_as=f"{name}.csv")


def _merge(paths: dict[str, Path], names: list[str], target: Path) -> Path:
    # Only inputs whose start is known have wall-clock columns.
    columns = ["source"]
    for path in paths.values():
        with path.open(encoding="utf-8-sig", newline="") as file:
            columns += [name for name in next(csv.reader(file), []) if name not in columns]
    with open_csv(target, columns, names=[*paths, *names]) as write_row:
        for source, path in paths.items():
            with path.open(encoding="utf-8-sig", newline="") as file:
                for row in csv.DictReader(file):
                    write_row([source, *(_cell(row.get(name, "")) for name in columns[1:])])
    return target


def _cell(text: str) -> object:
    """A negative number stays a number; as text it would be marked as a possible formula."""
    return Decimal(text) if re.fullmatch(r"-[0-9]+(\.[0-9]+)?", text) else text
