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
from whatmoved.records.result import Clip
from whatmoved.results.folder import input_of, is_result_folder, result_folders
from whatmoved.results.layout import UNFINISHED
from whatmoved.results.loading import has_results
from whatmoved.results.locating import Locator, is_source_of
from whatmoved.results.origin import parts_at
from whatmoved.settings import Settings
from whatmoved.video import Recording
from whatmoved.web.findings import Findings


@dataclass(eq=False)
class Entry:
    """One recording. `number` is how the page refers to it, and `name` what the user sees.

    Attributes:
        failure: Why the page's latest scan of it failed, if it did.
    """

    input: Input
    fps: float | None
    findings: Findings | None = None
    number: int = 0
    name: str = ""
    failure: str = ""

    @cached_property
    def source(self) -> Recording:
        return self.input.open(fps=self.fps)

    @property
    def duration(self) -> float:
        """A raw stream states no length, and is measured."""
        return self.source.duration or self.source.measure()[0]

    def footage_at(self, time: float) -> tuple[Recording, Clip | None]:
        """The recording or, if it is gone, a clip that shows this time, with its record."""
        try:
            return self.source, None
        except InputError:
            if self.findings and (found := self.findings.clip_at(time)):
                return found
            raise


def kept_results(path: Path) -> list[Path]:
    """The folders of results that `path` is or holds, of whole scans or else of cancelled ones."""
    folders = [path] if is_result_folder(path) else sorted(filter(is_result_folder, path.glob("*")))
    choices = (filter(has_results, (folder, folder / UNFINISHED)) for folder in folders)
    return [kept for choice in choices if (kept := next(choice, None))]


def find_entries(named: Sequence[str], settings: Settings, output: Path | None) -> list[Entry]:
    """The recordings in files and folders, and those behind folders of results."""
    paths = [Path(each) for each in named]
    inputs = find_inputs([p for p in paths if not is_result_folder(p)], join=settings.join)
    entries = {
        _real(each.path): Entry(each, settings.fps)
        for each in inputs
        if not (each.problem and kept_results(each.path))
    }
    locator = Locator([entry.input.path for entry in entries.values()])
    folders = {_real(folder): folder for path in paths for folder in kept_results(path)}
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
        for findings in map(Findings, kept_results(folder)):
            if _describes(findings, entry.input.path):
                entry.findings = findings
    for number, (entry, name) in enumerate(zip(entries, _short_names(entries), strict=True)):
        entry.number, entry.name = number, name
    return entries


def _describes(findings: Findings, path: Path) -> bool:
    with suppress(InputError):  # Review names damaged results.
        return is_source_of(findings.result, path)
    return True


def _scanned(folder: Path, locator: Locator) -> Entry:
    findings, last = Findings(folder), input_of(folder) or input_of(folder.parent) or folder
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
