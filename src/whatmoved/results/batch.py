"""The list of the latest batch in an output folder, from which its table and report are made.

They are deleted before any of the batch's folders changes, so they never describe older results.
"""

import csv
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from whatmoved.atomic import write_error
from whatmoved.results.files import open_text
from whatmoved.results.layout import BATCH_HEADER, BATCH_TABLE, REPORT, STATE

REPORT_SIGNATURE = '<meta name="generator" content="whatmoved">'


class Member(NamedTuple):
    """An input as the user named it, the name of its folder, and why it failed if it did."""

    source: str
    folder: str
    error: str = ""


class Batch(NamedTuple):
    members: list[Member]
    report: bool


def overview_paths(output: Path) -> tuple[Path, Path]:
    """Where the batch's table and report go."""
    table = _ours(output / BATCH_TABLE, ",".join(BATCH_HEADER))
    return table, _ours(output / REPORT, REPORT_SIGNATURE)


def read_batch(output: Path) -> Batch:
    """The latest batch. Without its list, as in older output folders, its table serves."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads((output / STATE / "batch.json").read_bytes())
        return Batch([Member(*member) for member in stored["members"]], stored["report"])
    table, report = overview_paths(output)
    with suppress(OSError, ValueError, csv.Error), table.open(encoding="utf-8-sig") as file:
        cells = ([row.get(name) or "" for name in Member._fields] for row in csv.DictReader(file))
        members = [Member(*(cell.removeprefix("'") for cell in row)) for row in cells]
        return Batch(members, report.exists())
    return Batch([], False)


def write_batch(output: Path, batch: Batch) -> None:
    """Make this the latest batch, which has no table or report yet."""
    with open_text(output / STATE / "batch.json.new") as file:
        json.dump(batch._asdict(), file)
    for path in overview_paths(output):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise write_error(path, error) from error
    (output / STATE / "batch.json.new").replace(output / STATE / "batch.json")


def withdraw_overview(folder: Path) -> None:
    """Delete the table and the report if they cover this folder."""
    output = folder.parent
    if any(path.exists() for path in overview_paths(output)):
        batch = read_batch(output)
        if any(member.folder == folder.name for member in batch.members):
            write_batch(output, batch)


def _ours(path: Path, signature: str) -> Path:
    """`path`, or a longer name if a file that no scan wrote is there."""
    try:
        with path.open("rb") as file:
            if signature.encode() in file.read(512):
                return path
    except OSError:
        return path
    return _ours(path.with_name(f"whatmoved-{path.name}"), signature)
