"""`search`: one question, over one input's results or a whole archive's."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

from whatmoved.errors import InputError, WhatmovedError
from whatmoved.records.archive import Matches
from whatmoved.records.clock import seconds_between
from whatmoved.records.matches import Match
from whatmoved.records.result import Failure, ScanResult
from whatmoved.results.folder import input_of, is_result_folder
from whatmoved.results.layout import STATE
from whatmoved.results.loading import has_results, unfinished_inputs
from whatmoved.searching.coverage import find_gaps
from whatmoved.searching.inputs import Outcome, in_turn
from whatmoved.searching.request import Request
from whatmoved.settings import Settings
from whatmoved.settings.inputs import matches
from whatmoved.settings.keywords import SearchKeywords

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
SearchAll = Callable[[Sequence[Path], Request], list[Outcome]]


def search(
    results: Paths | ScanResult,
    config: Settings | str | PathLike[str] | None = None,
    *,
    videos: Paths = (),
    **options: Unpack[SearchKeywords],
) -> Matches:
    """Find objects in what earlier scans stored. The videos are needed only for clips.

    Args:
        results: One input's results, a folder that holds any number of those, or several folders.
        config: `Settings`, or the path of a settings file.
        videos: The videos or their folders, if they have moved and clips are wanted.
        options: Lines, zones, event rules, calibration, times, outputs, and the tests of `Query`.

    Returns:
        The matching objects in the order of time. An input that cannot be searched is logged and
        listed in their `failures`, unless none can.

    Raises:
        SettingsError: An option is wrong, or fits none of the inputs.
        InputError: There are no results, or none can be read.
        OutputError: The answer cannot be written.

    Example:
        >>> for match in search("out", zones={"door": (400, 150, 600, 340)}, daily="22:00-06:00"):
        ...     print(match.start_clock, match.colours)
    """
    found = run_search(results, Request.of(config, **options), videos)
    for failure in found.failures:
        logging.getLogger("whatmoved").warning("%s", failure.message)
    return found


def run_search(
    named: Paths | ScanResult, request: Request, videos: Paths = (), search_all: SearchAll = in_turn
) -> Matches:
    folders, failures = find_folders(named)
    for match in (table.match for table in request.settings.inputs):
        if not any(matches(match, input_of(folder) or folder) for folder in folders):
            logging.getLogger("whatmoved").warning("no input matches the shapes for %r", match)
    found = search_folders(folders, failures, request=request, search_all=search_all)
    if (output := request.output) is not None:
        from whatmoved.searching.handover import hand_over

        hand_over(found, request, output, _as_paths(videos))
    return found


def search_folders(
    folders: Sequence[Path],
    failed: Sequence[Failure] = (),
    *,
    request: Request,
    search_all: SearchAll = in_turn,
) -> Matches:
    """Search these inputs' results, and write nothing. `failed` are inputs that have none."""
    outcomes = dict(zip(folders, search_all(folders, request), strict=True))
    results = [each for each in outcomes.values() if isinstance(each, ScanResult)]
    errors = {key: each for key, each in outcomes.items() if isinstance(each, WhatmovedError)}
    if not results:
        raise errors[folders[0]]
    found = Matches(_in_time_order(results), results)
    found.failures = [*failed, *(Failure(str(input_of(key)), str(errors[key])) for key in errors)]
    found.unscanned = find_gaps(results, request)
    return found


def _as_paths(named: Paths) -> list[Path]:
    given = [named] if isinstance(named, str | PathLike) else named
    return [Path(each).expanduser() for each in given]


def find_folders(named: Paths | ScanResult) -> tuple[list[Path], list[Failure]]:
    """The folders of finished results at any depth, and the inputs that have none."""
    if isinstance(named, ScanResult):
        if named.folder is None:
            raise InputError("only results that were written can be searched: scan with `output`")
        named = named.folder
    folders: dict[str, Path] = {}
    failures: list[Failure] = []
    for path in _as_paths(named):
        own = []
        for root, inner, _ in os.walk(path):
            if is_result_folder(folder := Path(root)):
                own += [folder] * has_results(folder)
                inner.clear()
                continue
            links = [folder / name for name in inner if (folder / name).is_symlink()]
            own += [link for link in links if is_result_folder(link) and has_results(link)]
            failures += unfinished_inputs(folder)
            inner[:] = sorted(set(inner) - {STATE})
        if not own:
            cause = "holds no finished results" if path.exists() else "does not exist"
            raise InputError(f"{path} {cause}: make some with whatmoved scan VIDEO -o FOLDER")
        folders |= {os.path.realpath(each): each for each in own}
    if not folders:
        raise InputError("name a folder of results to search")
    return list(folders.values()), list(dict.fromkeys(failures))


def _in_time_order(results: Sequence[ScanResult]) -> list[Match]:
    """By the clock. Those of inputs without one follow, input by input."""
    starts = [result.started_at for result in results if result.started_at]
    zero = next((start for start in starts if start.tzinfo), starts[0] if starts else None)
    timed: list[Match] = []
    times: list[float] = []
    for result in results:
        if zero and (clock := result.clock):
            timed += result.matches
            if clock.changes:
                times += [seconds_between(zero, clock.at(each.start)) for each in result.matches]
            else:
                offset = seconds_between(zero, clock.at(0))
                times += [offset + each.start for each in result.matches]
    ordered = [timed[number] for number in sorted(range(len(times)), key=times.__getitem__)]
    return ordered + [each for result in results if not result.clock for each in result.matches]
