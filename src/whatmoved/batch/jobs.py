"""One input's scan as a value that any process can run."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from whatmoved.batch.inputs import Input
from whatmoved.errors import InputError, WhatmovedError
from whatmoved.pipeline.job import scan_source
from whatmoved.records.result import Failure, ScanResult
from whatmoved.results.loading import load_result
from whatmoved.settings import Settings

NO_BEARING_ON_RESULTS = {"jobs", "scheduler", "resume", "output", "cameras", "mqtt", "webhook"}

Outcome = ScanResult | Failure


@dataclass(frozen=True)
class Job:
    """An input, its settings and its results folder.

    Attributes:
        fingerprint: Changes whenever the input or the settings do.
        weight: The input's bytes, as a guide to the work.
        directory: Where relative paths start from.
    """

    input: Input
    settings: Settings
    folder: Path | None
    fingerprint: str
    weight: int
    directory: Path

    @classmethod
    def plan(cls, input: Input, settings: Settings, folder: Path | None) -> "Job":
        files: list[Path] = []
        with suppress(InputError, OSError):
            files = input.files()
        stamps = [_stamp(file) for file in files]
        facts = (
            folder and _version(),
            settings.model_dump_json(exclude=NO_BEARING_ON_RESULTS),
            _stamp(settings.background.expanduser()) if settings.background else None,
            stamps,
        )
        fingerprint = hashlib.sha256(ascii(facts).encode()).hexdigest()
        weight = max(sum(size for _, size, _ in stamps), 1)
        return cls(input, settings, folder, fingerprint, weight, Path.cwd())

    def is_finished(self) -> bool:
        """Whether an earlier run left a result that is whole and up to date."""
        if self.folder is not None and self.settings.resume and not self.input.problem:
            with suppress(WhatmovedError, OSError):
                return load_result(self.folder, tables=False).fingerprint == self.fingerprint
        return False

    def earlier_result(self) -> list[Outcome]:
        assert self.folder is not None
        try:
            result = load_result(self.folder, tables=False)
        except WhatmovedError as error:
            return self.failure(error)
        result.source = str(self.input.path)
        return [result, *result.left_out]

    def run(
        self, progress: Callable[[float], None], cancel: Callable[[], bool] | None = None
    ) -> list[Outcome]:
        """Scan here and now. Files left out of a joined recording follow its result.

        Args:
            progress: Receives the share done, from 0 to 1.
        """
        with self.input.open(fps=self.settings.fps) as source:
            result = scan_source(
                source,
                self.settings,
                self.folder,
                progress=lambda done, total: progress(min(done / total, 1) if total else 0),
                cancel=cancel,
                keep=False,
                fingerprint=self.fingerprint,
            )
        return [result, *result.left_out]

    def failure(self, cause: object) -> list[Outcome]:
        name, message = str(self.input.path), str(cause)
        return [Failure(name, message if message.startswith(name) else f"{name}: {message}")]


def _stamp(file: Path) -> tuple[str, int, int]:
    try:
        status = file.stat()
    except OSError:
        return "", 0, 0
    return str(file.resolve()), status.st_size, status.st_mtime_ns


@cache
def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("whatmoved")
    except PackageNotFoundError:
        return ""
