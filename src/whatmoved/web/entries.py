"""The recordings that the page was given, with any results that they have."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from whatmoved.batch.inputs import Input, find_inputs
from whatmoved.errors import InputError
from whatmoved.results.folder import input_of, is_result_folder, result_folders
from whatmoved.results.loading import find_results, has_results
from whatmoved.results.locating import Locator, is_source_of
from whatmoved.results.origin import parts_at
from whatmoved.settings import Settings
from whatmoved.video import Recording
from whatmoved.web.findings import Findings


@dataclass(eq=False)
class Entry:
    """One recording. `number` is how the page refers to it, and `name` what the user sees."""

    input: Input
    fps: float | None
    findings: Findings | None = None
    number: int = 0
    name: str = ""

    @cached_property
    def source(self) -> Recording:
        return self.input.open(fps=self.fps)


def find_entries(named: Sequence[str], settings: Settings, output: Path | None) -> list[Entry]:
    """The recordings in files and folders, and those behind folders of results."""
    paths = [Path(each) for each in named]
    inputs = find_inputs([p for p in paths if not is_result_folder(p)], join=settings.join)
    entries = {
        _real(each.path): Entry(each, settings.fps)
        for each in inputs
        if not (each.problem and find_results(each.path))
    }
    locator = Locator([entry.input.path for entry in entries.values()])
    folders = {_real(folder): folder for path in paths for folder in find_results(path)}
    for key, folder in folders.items():
        entry = _scanned(folder, locator)
        earlier = entries.get(place := _real(entry.input.path))
        is_its_video = not (entry.input.problem or (earlier and earlier.findings))
        entries[place if is_its_video else key] = entry
    if not entries:
        raise InputError(f"{named[0]}: the scan that made this folder did not finish")
    return _numbered(list(entries.values()), output)


def _numbered(entries: list[Entry], output: Path | None) -> list[Entry]:
    folders = result_folders([entry.input.path for entry in entries], output) if output else []
    for entry, folder in zip(entries, folders, strict=False):
        if has_results(folder) and _describes(findings := Findings(folder), entry.input.path):
            entry.findings = findings
    for number, (entry, name) in enumerate(zip(entries, _short_names(entries), strict=True)):
        entry.number, entry.name = number, name
    return entries


def _describes(findings: Findings, path: Path) -> bool:
    with suppress(InputError):  # Review names damaged results.
        return is_source_of(findings.result, path)
    return True


def _scanned(folder: Path, locator: Locator) -> Entry:
    findings, last = Findings(folder), input_of(folder) or folder
    try:
        result = findings.result
    except InputError:  # Review names damaged results.
        return Entry(_input_at(last), None, findings)
    try:
        path = locator.find(result)
    except InputError as error:
        return Entry(Input(last, problem=str(error)), result.settings.fps, findings)
    found = Input(path, parts_at(result.origin, path)) if result.origin else _input_at(path)
    return Entry(found, result.settings.fps, findings)


def _input_at(path: Path) -> Input:
    if not path.exists():
        return Input(path, problem=f"The video is no longer at {path}.")
    # A folder is one input only as a sequence of images, or when its videos were joined.
    return next((each for each in find_inputs([path], join=True) if each.path == path), Input(path))


def _real(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _short_names(entries: Sequence[Entry]) -> list[str]:
    """Each path from the folder that they all share."""
    parts = [Path(os.path.abspath(entry.input.path)).parts for entry in entries]  # noqa: PTH100
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["/".join(each[shared:]) for each in parts]
