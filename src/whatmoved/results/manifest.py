"""The summary's list of a folder's files, by which a missing or cut one is noticed."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from whatmoved.results.layout import ORIGINAL_TABLES, SUMMARY, TABLE_ENDINGS
from whatmoved.results.rows import Row


def is_table(name: str) -> bool:
    return name.endswith((*TABLE_ENDINGS, ".txt"))


def list_files(folder: Path) -> dict[str, Row]:
    """Each file's `bytes`, and each table's `lines`. Folders are only named."""
    listed: dict[str, Row] = {}
    for path in sorted(folder.iterdir()):
        listed[path.name] = {"bytes": path.stat().st_size} if path.is_file() else {}
        if is_table(path.name):
            listed[path.name]["lines"] = _count_lines(path)
    return listed


def find_damage(folder: Path, stored: Row) -> Iterator[tuple[str, str]]:
    """The name of each file that is missing or cut, and a message.

    A table is whole while it has all its lines, so one saved from a spreadsheet still is.
    """
    for name, facts in (stored.get("files") or _implied_files(stored)).items():
        path = folder / Path(name).name
        if not path.exists():
            yield name, f"{path} is missing"
        elif facts and (size := path.stat().st_size) != facts.get("bytes"):
            if "lines" not in facts:
                if size < facts["bytes"]:
                    yield name, f"{path} is cut short: it has {size} of {facts['bytes']} bytes"
            elif (lines := _count_lines(path)) < facts["lines"]:
                yield name, f"{path} is cut short: it has {lines} of {facts['lines']} lines"


def peek_summary(folder: Path) -> Row:
    """The stored summary unchecked, or nothing if it is missing or no JSON object."""
    try:
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _implied_files(stored: Row) -> dict[str, Row]:
    """Early summaries list no files, but their totals say how many rows four tables have."""
    rows = {
        "events": len(stored["events"]),
        "tracks": stored["track_count"],
        "crossings": sum(sum(counts.values()) for counts in stored["counts"].values()),
        "visits": sum(zone["visits"] for zone in stored["zones"].values()),
    }
    return {
        table + ending: {"lines": rows[table] + (ending == ".csv")} if table in rows else {}
        for table in ORIGINAL_TABLES
        for ending in TABLE_ENDINGS
    }


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(chunk.count(b"\n") for chunk in iter(partial(file.read, 1 << 20), b""))
