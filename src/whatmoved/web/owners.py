"""The groups of inputs that a shape drawn on one of them may belong to."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.picture import Size
from whatmoved.settings.inputs import matches
from whatmoved.web.entries import Entry
from whatmoved.web.previews import Json

_COUNTER = re.compile(r"\d{4,}(?:[-_T:. ]?\d)*")
"""A date, a time or a serial number in a file's name. A camera's number is shorter."""

_SIZES_COMPARED = 8


def owners_for(entry: Entry, entries: Sequence[Entry]) -> list[Json]:
    """Each group's pattern and size. The first is the likeliest to be the entry's camera."""
    groups = {len(entries): ""}  # Each holds the one before, so its size tells it from the rest.
    for pattern in _patterns(entry, entries):
        groups.setdefault(len(members(pattern, entries)), pattern)
    series = members(_series(entry, entries), entries)
    sample = [entry, *series[:: -(-len(series) // _SIZES_COMPARED)]]
    is_one_camera = len(set(filter(None, map(_size, sample)))) == 1
    first = len(series) if is_one_camera else min(groups)
    return [{"match": groups[n], "inputs": n} for n in dict.fromkeys([first, *sorted(groups)])]


def members(pattern: str, entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not pattern or matches(pattern, entry.input.path)]


def own_pattern(entry: Entry, entries: Sequence[Entry]) -> str:
    return _narrowed(_path(entry), entries)


def _patterns(entry: Entry, entries: Sequence[Entry]) -> Iterator[str]:
    yield own_pattern(entry, entries)
    yield _series(entry, entries)
    for folder in _path(entry).parents[: entry.name.count("/")]:
        yield _narrowed(folder, entries)


def _series(entry: Entry, entries: Sequence[Entry]) -> str:
    """The pattern for the files beside this one whose names differ only in their time."""
    path = _path(entry)
    return _narrowed(path.with_name(_COUNTER.sub("*", path.stem) + path.suffix), entries)


def _narrowed(path: Path, entries: Sequence[Entry]) -> str:
    """The shortest end of a path that matches no more inputs than all of it does."""
    wanted = members(path.as_posix(), entries)
    ends = ("/".join(path.parts[-count:]) for count in range(1, len(path.parts)))
    return next((end for end in ends if members(end, entries) == wanted), path.as_posix())


def _path(entry: Entry) -> Path:
    return Path(os.path.abspath(entry.input.path))  # noqa: PTH100 - keeps links' names


def _size(entry: Entry) -> Size | None:
    try:
        return entry.findings.result.size if entry.findings else entry.source.size
    except InputError:
        return None
