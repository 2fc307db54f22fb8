"""A search whose answer is only printed.

Each input's is cut down to that at once, so a year fits in memory, and processes can share an
archive without sending every object back.
"""

import json
import os
import signal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread

from pydantic_core import PydanticSerializationError, to_json

from whatmoved.records.matches import Gap
from whatmoved.records.result import ScanResult
from whatmoved.results.layout import STORE
from whatmoved.results.rows import gap_row
from whatmoved.results.summary import summarise_search
from whatmoved.searching.inputs import Outcome, in_turn, without_collection
from whatmoved.searching.request import Request

MAX_PRINTED = 500
MAX_PROCESSES = 4
BYTES_A_PROCESS = 150e6
"""Of stores: about half a second's work, which is what starting a process can take."""

BYTES_A_FOLDER = 1e6
"""Opening a folder takes as long as searching this much."""


class Listing:
    """Searches for `run_search`, and keeps what is to be printed.

    Attributes:
        count: How many objects matched.
    """

    def __init__(self, *, as_json: bool) -> None:
        self.count = 0
        self._as_json = as_json
        self._lines: dict[Path | None, str] = {}

    def __call__(self, folders: Sequence[Path], request: Request) -> list[Outcome]:
        search = partial(_search, request=request, as_json=self._as_json)
        if request.output is not None or (processes := _processes_for(folders)) < 2:
            answers = list(map(search, folders))
        else:
            from concurrent.futures import ProcessPoolExecutor

            pool = ProcessPoolExecutor(processes, initializer=_serve_parent)
            try:
                answers = list(pool.map(search, folders, chunksize=1 + len(folders) // 200))
            finally:
                pool.shutdown(cancel_futures=True)
        outcomes, counts, lines = zip(*answers, strict=True)
        self.count, self._lines = sum(counts), dict(zip(folders, lines, strict=True))
        return list(outcomes)

    def json_line(self, result: ScanResult, gaps: Iterable[Gap]) -> str:
        """Its summary, with its share of the gaps, which are known only after all inputs."""
        own = [gap_row(gap) for gap in gaps if gap.source == result.source]
        return f'{self._lines[result.folder][:-1]},"gaps":{json.dumps(own)}}}'


def _search(folder: Path, request: Request, as_json: bool) -> tuple[Outcome, int, str]:
    with without_collection():
        (result,) = in_turn([folder], request)
        if not isinstance(result, ScanResult):
            return result, 0, ""
        count, line = len(result.matches), _as_line(result) if as_json else ""
        if request.output is None:
            crossings = result.crossings  # A percentile over inputs needs every speed.
            result.drop_long_lists()
            result.events, result.matches = [], [] if as_json else result.matches[:MAX_PRINTED]
            result.crossings = crossings if result.settings.is_calibrated and not as_json else []
        return result, count, line


def _as_line(result: ScanResult) -> str:
    summary = summarise_search(result)
    with suppress(PydanticSerializationError):  # A file's name may hold bytes that are no text.
        if (line := to_json(summary)).isascii():  # Six times as fast.
            return line.decode()
    return json.dumps(summary)


def _processes_for(folders: Sequence[Path]) -> int:
    size = BYTES_A_FOLDER * len(folders)
    for folder in folders:
        with suppress(OSError):
            size += (folder / STORE).stat().st_size
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_PROCESSES, len(folders), int(size / BYTES_A_PROCESS))


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=follow, daemon=True).start()
