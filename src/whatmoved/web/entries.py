"""The recordings that the page was given, with any results that they have."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from whatmoved.batch.inputs import Input, find_inputs
from whatmoved.errors import InputError
from whatmoved.results.folder import SUMMARY, input_of, is_result_folder, result_folders
from whatmoved.results.loading import find_results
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
    scanned = {_real(entry.input.path): entry for path in paths for entry in _scanned(path)}
    inputs = find_inputs([p for p in paths if not is_result_folder(p)], join=settings.join)
    entries = [
        scanned.pop(_real(each.path), Entry(each, settings.fps))
        for each in inputs
        if not (each.problem and find_results(each.path))
    ]
    entries += scanned.values()
    if not entries:
        raise InputError(f"{named[0]}: the scan that made this folder did not finish")
    folders = result_folders([entry.input.path for entry in entries], output) if output else []
    for entry, folder in zip(entries, folders, strict=False):
        if (folder / SUMMARY).is_file():
            entry.findings = Findings(folder)
    for number, (entry, name) in enumerate(zip(entries, _short_names(entries), strict=True)):
        entry.number, entry.name = number, name
    return entries


def _scanned(path: Path) -> Iterator[Entry]:
    for folder in find_results(path):
        findings, origin, fps = Findings(folder), input_of(folder) or folder, None
        with suppress(InputError):  # Review names a damaged one.
            fps = findings.result.settings.fps
            if not origin.exists() and Path(findings.result.source).exists():
                origin = Path(findings.result.source)
        yield Entry(_input_at(origin), fps, findings)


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
