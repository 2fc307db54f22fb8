"""The page's searches: a drawn shape and some filters, put to the stored results."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from whatmoved.errors import InputError, SettingsError
from whatmoved.geometry import Line, Zone
from whatmoved.records.archive import Matches
from whatmoved.records.result import ScanResult
from whatmoved.results.totals import total_tables
from whatmoved.results.wording import describe_gap
from whatmoved.searching.handover import hand_over, write_tables
from whatmoved.searching.request import Request
from whatmoved.searching.run import search_folders
from whatmoved.settings.base import refuse_unknown
from whatmoved.web.entries import Entry
from whatmoved.web.previews import Json
from whatmoved.web.reviewing import totals
from whatmoved.web.served_files import ServedFiles
from whatmoved.web.shapes import from_page

FILTERS = (
    *("direction", "label", "colour", "min_size", "max_size"),
    *("start", "end", "daily", "change"),
)
EXPORTS = ("table", "gallery", "clips")
_ROW = attrgetter("track", "start", "end", "label", "colours", "direction", "change", "speed")


class Search:
    """One question, over those of `entries` whose scans have ended.

    Args:
        shape: A line or a zone as the page has it, or None for the scans' own.
    """

    def __init__(self, entries: Sequence[Entry], shape: Any, filters: Any) -> None:
        if not isinstance(filters, dict):
            raise SettingsError("filters must be given by name")
        refuse_unknown(filters, FILTERS)
        self._keywords = filters | _as_keyword(shape)
        scanned = [(entry, entry.findings.folder) for entry in entries if entry.findings]
        self._entries = {folder: entry for entry, folder in scanned if folder}
        self._waiting = [entry.name for entry, folder in scanned if folder is None]
        if not self._entries:
            raise InputError("Objects can be searched once a scan has ended.")

    def answer(self) -> Json:
        found = self._run()
        problems = [failure.message for failure in found.failures]
        problems += [f"{name} can be searched once its scan has ended" for name in self._waiting]
        return totals(found.results) | {
            "inputs": [self._input(result) for result in found.results],
            "problems": problems,
            "gaps": [f"Not scanned: {describe_gap(gap)}" for gap in found.unscanned],
            "warnings": [
                f"{entry.name}: {warning}"
                for result in found.results
                if (entry := self._entry(result)).findings
                for warning in result.warnings
                if warning not in entry.findings.result.warnings
            ],
        }

    def tables(self) -> list[Json]:
        return [table._asdict() for table in total_tables(self._run().results)]

    def export(self, kind: Any, files: ServedFiles) -> Json:
        """The `url` of a table or a gallery, and the `problems` that left anything out."""
        if kind not in EXPORTS:
            raise SettingsError(f"an export is one of {', '.join(EXPORTS)}")
        found, path = (
            self._run(events=kind != "table"),
            files.new_path(".csv" if kind == "table" else ".zip"),
        )
        with TemporaryDirectory(dir=path.parent) as scratch:
            folder = Path(scratch, "matches")
            if kind == "table":
                folder.mkdir()
                write_tables(found, folder)
                (folder / "matches.csv").replace(path)
            else:
                request = Request.of(**self._keywords, clips=kind == "clips")
                videos = [e.input.path for e in self._entries.values() if not e.input.problem]
                hand_over(found, request, folder, videos)
                shutil.make_archive(str(path.with_suffix("")), "zip", scratch, folder.name)
        url = files.offer(path, download_as=f"matches{path.suffix}")
        return {"url": url, "problems": [failure.message for failure in found.failures]}

    def _run(self, *, events: bool = False) -> Matches:
        request = replace(Request.of(**self._keywords), events=events)
        return search_folders(list(self._entries), request=request)

    def _entry(self, result: ScanResult) -> Entry:
        assert result.folder is not None
        return self._entries[result.folder]

    def _input(self, result: ScanResult) -> Json:
        """Its matches are bare rows, as a day has thousands."""
        settings = result.settings
        unit, factor = settings.shown_speed
        return {
            "input": self._entry(result).number,
            "searched": result.searched,
            "speed_unit": unit if settings.is_calibrated and not settings.animals else None,
            "speed_factor": factor,
            "matches": list(map(_ROW, result.matches)),
        }


def _as_keyword(row: Any) -> Json:
    if row is None:
        return {}
    [shape] = from_page([row])
    if shape.kind == "line":
        return {"lines": [Line(shape.name, *shape.points)]}
    return {"zones": [Zone(shape.name, shape.points)]}
