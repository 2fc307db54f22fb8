"""One input's scan as a value that any process can run."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from whatmoved.batch.inputs import Input
from whatmoved.errors import InputError, WhatmovedError
from whatmoved.pipeline.job import scan_source
from whatmoved.pipeline.pieces.sharing import HandOut, Sharing
from whatmoved.pipeline.reuse import stamp, version
from whatmoved.records.result import Failure, ScanResult
from whatmoved.results.batch import Member
from whatmoved.results.folder import assign, input_of
from whatmoved.results.layout import UNFINISHED
from whatmoved.results.loading import is_current, load_scan
from whatmoved.results.locks import locked_folder
from whatmoved.results.origin import real_path, signature
from whatmoved.results.publishing import claiming, publish
from whatmoved.settings import Settings

NO_BEARING_ON_RESULTS = {"jobs", "scheduler", "resume", "output", "cameras", "mqtt", "webhook"}

Outcome = ScanResult | Failure
Answer = list[Outcome] | HandOut
"""Only a job whose `sharing` asks for it hands out pieces."""


@dataclass(frozen=True)
class Job:
    """An input, its settings and its results folder.

    Attributes:
        fingerprint: Changes whenever the input or the settings do, but not when the input moves.
        weight: The input's bytes, as a guide to the work.
        directory: Where relative paths start from.
        sharing: What becomes of a long input's pieces. None lets its scan start workers for them.
    """

    input: Input
    settings: Settings
    folder: Path | None
    fingerprint: str
    weight: int
    directory: Path
    sharing: Sharing | None = None

    @classmethod
    def plan(cls, input: Input, settings: Settings, folder: Path | None) -> Job:
        settings = settings.for_input(input.path)
        files: list[Path] = []
        with suppress(InputError, OSError):
            files = input.files()
        stamps = [stamp(file) for file in files]
        facts = (
            folder and version(),
            settings.model_dump_json(exclude={*NO_BEARING_ON_RESULTS, "inputs"}),
            settings.label_stamp(),
            settings.background and stamp(settings.background.expanduser()),
            stamps,
            folder and signature(files),
        )
        fingerprint = hashlib.sha256(ascii(facts).encode()).hexdigest()
        weight = max(sum(size for _, size, _ in stamps), 1)
        return cls(input, settings, folder, fingerprint, weight, Path.cwd())

    def is_finished(self) -> bool:
        """Whether an earlier run left a result that is whole and up to date."""
        return self.folder is not None and self._can_reuse(self.folder)

    def publish_draft(self) -> bool:
        """Publish what an earlier run finished but could not put in place, if there is that."""
        if self.folder is None or not self._can_reuse(draft := self.folder / UNFINISHED):
            return False
        with claiming(self.folder, self.input.path):
            if is_whole := self._can_reuse(draft):
                publish(self.folder)
        return is_whole

    def _can_reuse(self, folder: Path) -> bool:
        wanted = self.settings.resume and not self.input.problem
        return wanted and is_current(folder, self.fingerprint)

    def earlier_result(self) -> list[Outcome]:
        assert self.folder is not None
        try:
            result = load_scan(self.folder, tables=False)
            if result.fingerprint != self.fingerprint:
                return self.failure(f"another scan has replaced its results in {self.folder}")
            if input_of(self.folder) != real_path(self.input.path):  # One of them has moved.
                with locked_folder(self.folder):
                    assign(self.folder, self.input.path)
        except WhatmovedError as error:
            return self.failure(error)
        result.source = str(self.input.path)
        return [result, *result.left_out]

    def run(
        self, progress: Callable[[float], None], cancel: Callable[[], bool] | None = None
    ) -> Answer:
        """Scan here and now. Files left out of a joined recording follow its result.

        Args:
            progress: Receives the share done, from 0 to 1.
        """
        if self.publish_draft():
            return self.earlier_result()
        try:
            with self.input.open(fps=self.settings.fps) as source:
                result = scan_source(
                    source,
                    self.settings,
                    self.folder,
                    progress=lambda done, total: progress(min(done / total, 1) if total else 0),
                    cancel=cancel,
                    keep=False,
                    fingerprint=self.fingerprint,
                    sharing=self.sharing,
                )
        except HandOut as pieces:
            return pieces
        return [result, *result.left_out]

    def member(self, error: str = "") -> Member:
        """The input as its batch lists it."""
        assert self.folder is not None
        return Member(str(self.input.path), self.folder.name, error)

    def failure(self, cause: object) -> list[Outcome]:
        name, message = str(self.input.path), str(cause)
        return [Failure(name, message if message.startswith(name) else f"{name}: {message}")]
